#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>

#include "harness/work.hpp"

namespace bench {

/// How a contestant runs work of its lowest priority.
struct Background {
  std::function<void(std::function<void()>)> post;
  /// Whether a running job should make way. Few schedulers can say.
  std::function<bool()> should_yield = [] { return false; };
};

/// Keeps every worker supplied with 200 µs background jobs for as long as it lives. A job asks
/// every 10 µs whether to make way, and posts its successor as it ends.
class Flood {
 public:
  /// Returns once a job is running.
  Flood(int threads, Background background);
  Flood(const Flood&) = delete;
  Flood& operator=(const Flood&) = delete;
  /// Returns once the last job has ended.
  ~Flood();

  /// How much background work has been done.
  [[nodiscard]] std::chrono::nanoseconds work_done() const { return slice * slices_done_.load(); }

 private:
  static constexpr std::chrono::microseconds slice{10};
  static constexpr int slices_a_job = 20;

  void post_job();
  void run_job();

  Background background_;
  Work work_{slice};
  std::atomic<std::int64_t> slices_done_{0};
  std::atomic<bool> ebbing_{false};
  std::atomic<int> jobs_{0};
};

}  // namespace bench
