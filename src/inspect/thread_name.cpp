#include "inspect/thread_name.hpp"

#include <cstdint>

namespace takt::detail {

std::string thread_name(const Context& context) {
  if (const ThreadInfo* const identity = context.identity.info.load(seq_cst)) return identity->name;
  const std::uint64_t id = context.identity.os_id.load(seq_cst);
  return id != 0 ? "thread " + std::to_string(id) : "a thread that has ended";
}

}  // namespace takt::detail
