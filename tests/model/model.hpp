#pragma once

// What models are written with. Besides `expect`, an execution fails on a data race, a use after
// free, a leak, a deadlock or an endless spin. So a plain variable checks an ordering, and a latch
// that is never opened shows a lost wake-up.

#include <cstdint>
#include <functional>
#include <utility>

#include "base/atomic.hpp"
#include "checker/checker.hpp"
#include "checker/registry.hpp"
#include "os/os.hpp"

namespace takt::model {

using detail::Atomic;

inline bool maybe() noexcept { return choose(2) == 0; }

/// Lets the other threads get ahead by any distance, or none. More `times` favour a long one.
inline void dawdle(unsigned times = 1) noexcept {
  for (; times != 0; --times) {
    for (unsigned yields = choose(1U << choose(6)); yields != 0; --yields) yield();
  }
}

/// Joins as it is destroyed.
class Thread {
 public:
  explicit Thread(std::function<void()> main) { expect(!thread_.start(0, std::move(main))); }
  void join() const noexcept { thread_.join(); }

 private:
  mutable detail::os::Thread thread_;
};

/// Blocks outside takt, so that the waiter does none of the work that it waits for.
class Latch {
 public:
  explicit Latch(std::uint32_t count = 1) noexcept : left_(count) {}

  void count_down() noexcept {
    const std::uint32_t before = left_.fetch_sub(1, detail::release);
    expect(before != 0);
    if (before == 1) wake_all(&left_);
  }

  void wait() const noexcept {
    while (const std::uint32_t left = left_.load(detail::acquire)) {
      detail::os::wait_on(left_, left, detail::os::never);
    }
  }

 private:
  Atomic<std::uint32_t> left_;
};

}  // namespace takt::model
