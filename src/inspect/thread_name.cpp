#include "inspect/thread_name.hpp"

#include <cstdint>

#include "core/runtime.hpp"

namespace takt::detail {

std::string thread_name(const Context& context) {
  if (const auto identity = context.runtime.thread_registry().info_of(context))
    return identity->name;
  const std::uint64_t id = context.identity.os_id.load(seq_cst);
  return id != 0 ? "thread " + std::to_string(id) : "a thread that has ended";
}

}  // namespace takt::detail
