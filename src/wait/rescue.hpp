#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "os/os.hpp"
#include "takt/detail/function_ref.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// During a frame, gives a waiter's idle CPU to a thread that has been preempted with work in hand.
/// The OS would leave that thread waiting for its own CPU, for up to a time slice.
class Rescue {
 public:
  explicit Rescue(Context& waiter) noexcept : waiter_(&waiter) {}
  ~Rescue() { end(); }
  Rescue(const Rescue&) = delete;
  Rescue& operator=(const Rescue&) = delete;

  /// For a waiter that has nothing to run. True if another thread now has its CPU, so it must
  /// sleep. It asks `has_news` between its system calls, and stops if that is true.
  bool poll(os::Deadline now, FunctionRef<bool()> has_news) noexcept;
  /// Whether a waiter that sleeps should wake now and then to `poll`.
  [[nodiscard]] bool is_worth_polling(os::Deadline now) const noexcept;
  /// The waiter has woken, or has found work.
  void end() noexcept;

 private:
  struct Reading {
    Context* thread = nullptr;
    std::uint64_t cpu_clock = 0;
  };

  [[nodiscard]] bool is_on(os::Deadline now) const noexcept;
  [[nodiscard]] bool has_work_in_hand(const Context& other) const noexcept;
  bool pull_one_that_stood_still(FunctionRef<bool()> has_news) noexcept;
  void read_clocks(FunctionRef<bool()> has_news) noexcept;

  // A waiter is idle when little work is left, so this is usually all the threads that have some.
  static constexpr std::size_t most_readings = 8;

  Context* waiter_;
  os::Deadline next_poll_{};
  std::size_t count_ = 0;
  std::size_t skipped_ = 0;  // threads that the next readings pass over, as they had the last
  std::array<Reading, most_readings> readings_{};
};

}  // namespace takt::detail
