// The part of os/migration.hpp that all back ends share.

#include "os/migration.hpp"

#include <atomic>

#include "os/os.hpp"

namespace takt::detail::os {
namespace {

// Each side counts itself and then reads the other's count, so at least one sees the other.
// NOLINTBEGIN(*-avoid-non-const-global-variables): masks belong to the process
constinit std::atomic<int> moves{0};
constinit std::atomic<int> pauses{0};
// NOLINTEND(*-avoid-non-const-global-variables)

bool begin_move() noexcept {
  ++moves;
  return pauses == 0;
}

}  // namespace

MoveScope::MoveScope() noexcept : may_move_(begin_move()) {}

MoveScope::~MoveScope() { --moves; }

void pause_moves() noexcept {
  ++pauses;
  while (moves != 0) yield_to_any_priority();
}

void resume_moves() noexcept { --pauses; }

void forget_moves() noexcept {
  moves = 0;
  pauses = 0;
}

}  // namespace takt::detail::os
