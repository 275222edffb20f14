// os/migration.hpp where threads have no masks.

#include "os/migration.hpp"

namespace takt::detail::os {

bool can_move_threads() noexcept { return false; }

MoveResult move_thread(std::uint64_t /*thread*/, Move /*move*/, std::span<const int> /*cpus*/,
                       FunctionRef<void()> meanwhile) noexcept {
  meanwhile();
  return MoveResult::refused;
}

MoveResult pull_thread(std::uint64_t /*thread*/) noexcept { return MoveResult::refused; }

std::optional<std::uint64_t> cpu_clock(std::uint64_t /*thread*/) noexcept { return std::nullopt; }

}  // namespace takt::detail::os
