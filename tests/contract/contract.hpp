#pragma once

// What the contract tests share. They use takt through its public interface alone.

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <takt/takt.hpp>
#include <thread>
#include <vector>

#include "support/fixture.hpp"
#include "support/gate.hpp"
#include "support/journal.hpp"
#include "support/lifetime.hpp"

namespace takt::test {

using namespace std::chrono_literals;  // NOLINT(*-using-namespace, *-names-in-headers)

inline constexpr TaskOptions high{.priority = Priority::high};
inline constexpr TaskOptions normal{.priority = Priority::normal};
inline constexpr TaskOptions background{.priority = Priority::background};
inline constexpr std::array every_priority{high, normal, background};

inline void nothing() {}
void must_not_run();
inline std::thread::id here() { return std::this_thread::get_id(); }

/// Calls `body(0)` to `body(count - 1)` together, each on a thread that takt does not know.
void on_foreign_threads(int count, const std::function<void(int)>& body);
/// Calls each of `sides` together, likewise.
void race(const std::vector<std::function<void()>>& sides);
/// Burns a little time, more in some rounds than in others, to move a race across its window.
void jitter(int round);

/// Polls, so that the caller neither runs `task` nor is known to wait for it.
Status watch(const Task<>& task);

/// Holds workers inside tasks, where takt cannot tell that they are blocked.
class BusyWorkers {
 public:
  /// Holds all but `spare` of them.
  explicit BusyWorkers(Scheduler& scheduler, int spare = 0);
  ~BusyWorkers() { release(); }
  BusyWorkers(const BusyWorkers&) = delete;
  BusyWorkers& operator=(const BusyWorkers&) = delete;

  void release() { gate_->open(); }

 private:
  std::shared_ptr<Gate> gate_ = std::make_shared<Gate>();
};

/// Unrelated pool tasks of every priority, for a wait to leave alone.
class Bystanders {
 public:
  explicit Bystanders(Scheduler& scheduler) : scheduler_(scheduler) { add(); }

  /// Queues some more, from the calling thread.
  void add();
  [[nodiscard]] int ran() const { return *ran_; }

 private:
  Scheduler& scheduler_;
  std::shared_ptr<std::atomic<int>> ran_ = std::make_shared<std::atomic<int>>();
};

/// Counts how often each of a number of items is visited.
class Tally {
 public:
  explicit Tally(std::size_t items) : visits_(items) {}

  void visit(std::size_t item) { visits_.at(item).fetch_add(1, std::memory_order_relaxed); }
  void visit(Chunk chunk);
  [[nodiscard]] testing::AssertionResult each_once() const;

 private:
  std::vector<std::atomic<int>> visits_;
};

/// A scheduler with Game attached to the test's thread, and Render falling back on it.
class GameTest : public SchedulerTest {
 protected:
  GameTest() { game.attach(); }

  NamedThread game{scheduler, "Game"};
  NamedThread render{scheduler, "Render", {.fallback = &game}};
};

}  // namespace takt::test
