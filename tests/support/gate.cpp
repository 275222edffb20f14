#include "support/gate.hpp"

#include <chrono>

namespace takt::test {

void Counter::add() {
  // Notifies under the lock, since a waiter may destroy the counter as soon as it sees the value.
  const std::scoped_lock lock{mutex_};
  ++value_;
  changed_.notify_all();
}

void Counter::await(int count) const {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [&] { return value_ >= count; });
}

int Counter::value() const {
  const std::scoped_lock lock{mutex_};
  return value_;
}

void let_others_run() { std::this_thread::sleep_for(std::chrono::milliseconds{2}); }

}  // namespace takt::test
