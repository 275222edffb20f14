#pragma once

// Ways for a test's threads to wait for each other without takt's knowledge.

#include <concepts>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace takt::test {

/// A count that threads raise and wait for.
class Counter {
 public:
  void add();
  /// Blocks until the count is at least `count`.
  void await(int count) const;
  [[nodiscard]] int value() const;

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  int value_ = 0;
};

/// Holds threads until the test opens it, and then stays open.
class Gate {
 public:
  void open() { opened_.add(); }
  /// Blocks until the gate is open.
  void wait() {
    arrivals_.add();
    opened_.await(1);
  }
  /// Blocks until `wait` has been called `count` times.
  void await_arrivals(int count = 1) const { arrivals_.await(count); }

  [[nodiscard]] bool is_open() const { return opened_.value() > 0; }
  [[nodiscard]] int arrivals() const { return arrivals_.value(); }

 private:
  Counter arrivals_;
  Counter opened_;
};

/// Polls a condition that nothing signals. The watchdog reports one that never comes true.
void await(std::predicate auto&& condition) {
  while (!condition()) std::this_thread::yield();
}

/// Gives other threads a moment to fall asleep, or to do something that they must not. A test may
/// use it to catch more faults, but has to pass however long or short the moment is.
void let_others_run();

}  // namespace takt::test
