#include "machine/fiber_linux.hpp"

#include <algorithm>
#include <cstdlib>

#include "support/thread_locals_linux.hpp"

namespace takt::simulation {
namespace {

const test::ThreadLocals program_locals = test::find_thread_locals();

}  // namespace

Fiber::Fiber() noexcept : has_started_(true) {
  if (program_locals.live.size() > thread_locals_.size()) std::abort();
}

Fiber::Fiber(std::span<std::byte> stack, void (*main)()) noexcept {
  std::ranges::copy(program_locals.initial, thread_locals_.begin());
  getcontext(&start_);
  start_.uc_stack.ss_sp = stack.data();
  start_.uc_stack.ss_size = stack.size();
  makecontext(&start_, main, 0);
}

// `swapcontext` would make a system call each time, and most of a simulation is switching.
// NOLINTBEGIN(cert-err52-cpp, *-array-to-pointer-decay)
void Fiber::switch_to(Fiber& next) noexcept {
  const std::span<std::byte> live = program_locals.live;
  std::ranges::copy(live, thread_locals_.begin());
  std::copy_n(next.thread_locals_.begin(), live.size(), live.begin());
  if (_setjmp(registers_) != 0) return;
  if (next.has_started_) _longjmp(next.registers_, 1);
  next.has_started_ = true;
  setcontext(&next.start_);
}
// NOLINTEND(cert-err52-cpp, *-array-to-pointer-decay)

}  // namespace takt::simulation
