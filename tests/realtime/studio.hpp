#pragma once

// A program with a real-time scheduler beside an ordinary one, and a stand-in for an audio driver.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <takt/takt.hpp>
#include <thread>
#include <vector>

#include "support/counting_resource.hpp"
#include "support/gate.hpp"
#include "support/log_collector.hpp"

namespace takt::test {

/// A thread that takt does not know, and that runs callbacks on request. Under RealtimeSanitizer
/// each callback is checked.
class Driver {
 public:
  Driver();
  ~Driver();
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  /// Returns once `callback` has. It allocates nothing.
  void call(const std::function<void()>& callback);

 private:
  Counter requests_;
  Counter replies_;
  const std::function<void()>* callback_ = nullptr;  // null tells the thread to end
  std::thread thread_;
};

/// A prepared graph in layers. Each node needs two of the layer before.
class Mix {
 public:
  /// Each node calls `also`.
  Mix(Scheduler& dsp, std::size_t layers, std::size_t width, std::function<void()> also = [] {});

  /// Launches it and waits. False if some node did not run once, after those that it needs.
  [[nodiscard]] bool play();

 private:
  std::function<void()> also_;
  std::vector<int> runs_;
  int plays_ = 0;
  Graph graph_;
};

/// Everything that docs/realtime.md asks for before the first callback.
class Studio {
 public:
  explicit Studio(int workers, std::pmr::memory_resource* dsp_memory = nullptr);

  /// Makes every call that is safe in a callback, `attach` included if the thread is new.
  void callback();
  /// Serves `meter` and `game`, to both of which the calling thread must be attached.
  void pump();

  /// From the next task that each worker runs, RealtimeSanitizer checks all that the worker does.
  void check_workers();

  CountingResource memory;
  CountingResource game_memory;
  LogCollector log;
  Scheduler ordinary;
  NamedThread game{ordinary, "Game"};
  Counter workers_started;
  Scheduler dsp;
  NamedThread audio{dsp, "Audio"};
  NamedThread meter{dsp, "Meter"};

  std::atomic<int> callbacks = 0;
  std::atomic<int> wrong_results = 0;
  std::atomic<int> posts_served = 0;
  static constexpr int posts_per_callback = 2;

 private:
  void in_task() const;
  void expect(bool holds) { wrong_results += holds ? 0 : 1; }
  void run_loops();
  [[nodiscard]] int count_leaves(int depth);

  std::atomic<bool> checks_workers_ = false;
  Mix mix_;
  Graph nested_{dsp};
  std::array<std::uint32_t, 64> left_{};
  std::array<std::uint32_t, 64> right_{};
};

}  // namespace takt::test
