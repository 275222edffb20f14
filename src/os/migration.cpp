// The part of os/migration.hpp that all back ends share.

#include "os/migration.hpp"

#include <array>
#include <atomic>

#include "os/os.hpp"

namespace takt::detail::os {
namespace {

// Each side counts itself and then reads the other's count, so at least one sees the other.
// NOLINTBEGIN(*-avoid-non-const-global-variables): masks belong to the process
constinit std::atomic<int> moves{0};
constinit std::atomic<int> pauses{0};
// By a hash of the thread. Two that share an entry only lose a move now and then.
constinit std::array<std::atomic<bool>, 251> is_being_moved{};
// NOLINTEND(*-avoid-non-const-global-variables)

std::atomic<bool>& entry_of(std::uint64_t thread) noexcept {
  return is_being_moved[thread % is_being_moved.size()];
}

bool begin_move(std::uint64_t thread) noexcept {
  ++moves;
  return pauses == 0 && !entry_of(thread).exchange(true);
}

}  // namespace

MoveScope::MoveScope(std::uint64_t thread) noexcept
    : thread_(thread), may_move_(begin_move(thread)) {}

MoveScope::~MoveScope() {
  if (may_move_) entry_of(thread_) = false;
  --moves;
}

void pause_moves() noexcept {
  ++pauses;
  while (moves != 0) yield_to_any_priority();
}

void resume_moves() noexcept { --pauses; }

void forget_moves() noexcept {
  moves = 0;
  pauses = 0;
  for (std::atomic<bool>& entry : is_being_moved) entry = false;
}

}  // namespace takt::detail::os
