#pragma once

#include <cstdint>

#include "core/runtime.hpp"
#include "core/spin.hpp"
#include "os/os.hpp"
#include "pool/steal_backoff.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// The loop of one thread of the pool: find a job, run it, and sleep when there is none.
class Worker {
 public:
  /// Whether a worker that has nothing to do gives up its thread.
  enum class WhenIdle : std::uint8_t { sleeps, times_out };
  /// Why `run` has returned.
  enum class Exit : std::uint8_t {
    closed,     ///< The scheduler has closed.
    timed_out,  ///< It has slept for `tuning::standby_idle_time`.
    woken,      ///< It was unparked after `rouse`.
  };

  explicit Worker(Context& context) noexcept;

  /// The worker counts as awake, and not as searching, before and after.
  Exit run(WhenIdle when_idle) noexcept;
  /// Any thread. Makes `run` return when the worker next has nothing to do.
  void rouse() noexcept;

 private:
  using Reach = StealRing::Reach;

  void make_way() noexcept;
  void show(Location::Doing doing) noexcept;
  Job* find(Reach reach) noexcept;
  Job* steal(Reach reach) noexcept;
  Job* find_background() noexcept;
  Job* search() noexcept;

  struct SearchEnd {
    Job* job = nullptr;
    bool is_surplus = false;  // it stopped because too many workers are awake
  };
  SearchEnd search_for_a_while() noexcept;
  void take_role() noexcept;
  Reach plan_search(const Spin& spin) noexcept;
  [[nodiscard]] bool await_call(Spin& spin) noexcept;
  void pass_search_on() noexcept;
  bool hand_over(RunQueues& victim, int count) noexcept;

  void park(os::Deadline deadline) noexcept;
  [[nodiscard]] bool sleep(bool is_surplus) noexcept;

  Context* context_;
  Runtime* runtime_;
  Workers* workers_;
  bool is_realtime_;
  WhenIdle when_idle_ = WhenIdle::sleeps;
  Exit exit_ = Exit::closed;
  bool is_counted_ = false;         // as searching, in the `IdleState`
  RunQueues* called_to_ = nullptr;  // whose deques a call has named, until it looks there
  StealRing::Stolen last_stolen_;
  Atomic<bool> is_roused_{false};
  alignas(cache_line) StealBackoff backoff_;
};

}  // namespace takt::detail
