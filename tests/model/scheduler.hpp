#pragma once

// For the models that run a whole scheduler.

#include <chrono>
#include <takt/takt.hpp>

#include "model.hpp"

namespace takt::model {

/// Threads sleep at once, or after the shortest spin.
inline Config with_workers(unsigned count) {
  return {.workers = static_cast<int>(count),
          .max_workers = 3,
          .spin = std::chrono::nanoseconds{choose(4) == 0 ? 1 : 0},
          .max_standby = 1,
          .log = [](LogLevel, std::string_view) {}};
}

/// No thread takes a lent core, and so makes up for work that a waiter has missed.
inline Config without_standby(unsigned workers) {
  Config config = with_workers(workers);
  config.max_standby = 0;
  return config;
}

/// Making and ending a scheduler takes more steps than most races, so one serves for several.
inline constexpr int rounds = 6;

inline void repeat(const auto& race) {
  for (int round = 0; round < rounds; ++round) {
    dawdle();
    race();
  }
}

inline TaskOptions any_priority() { return {.priority = static_cast<Priority>(choose(3))}; }

/// Keeps the only worker from helping, so that a waiter who misses its work sleeps for ever. The
/// scheduler must be `without_standby`.
class BusyWorker {
 public:
  explicit BusyWorker(Scheduler& scheduler, std::function<void()> first) {
    scheduler.post([this, run = std::move(first)] {
      started_.count_down();
      run();
      released_.wait();
      ended_.count_down();
    });
    started_.wait();
  }
  ~BusyWorker() {
    released_.count_down();
    ended_.wait();
  }

 private:
  Latch started_;
  Latch released_;
  Latch ended_;
};

}  // namespace takt::model
