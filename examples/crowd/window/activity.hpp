#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <takt/observer.hpp>
#include <thread>
#include <vector>

namespace crowd {

/// What each thread has been doing, gathered as a host's profiler would.
class Activity final : public takt::Observer {
 public:
  using Clock = std::chrono::steady_clock;

  struct Bar {
    takt::Span span;
    Clock::time_point begin;
    Clock::time_point end = Clock::time_point::max();  // until it has ended
  };

  struct Row {
    takt::ThreadInfo thread;
    std::vector<Bar> bars;  // in the order in which they began
  };

  /// The rows in order of thread index, with the bars that had not ended at the last call.
  [[nodiscard]] std::vector<Row> take();

  void on_thread_join(const takt::ThreadInfo& thread) noexcept override;
  void on_thread_leave(const takt::ThreadInfo& thread) noexcept override;
  void on_span_begin(const takt::Span& span) noexcept override;
  void on_span_end(const takt::Span& span) noexcept override;

 private:
  // One lock is enough for the few dozen spans of this frame.
  std::mutex mutex_;
  std::map<std::thread::id, Row> rows_;
};

}  // namespace crowd
