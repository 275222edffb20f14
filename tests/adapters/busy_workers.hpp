#pragma once

#include <takt/scheduler.hpp>
#include <takt/task_group.hpp>

#include "support/gate.hpp"

namespace takt::test {

/// Keeps every worker in a task for as long as it lives.
class BusyWorkers {
 public:
  explicit BusyWorkers(Scheduler& scheduler) : tasks_(scheduler) {
    for (int i = 0; i < scheduler.workers(); ++i) tasks_.post([this] { gate_.wait(); });
    gate_.await_arrivals(scheduler.workers());
  }
  ~BusyWorkers() { gate_.open(); }
  BusyWorkers(const BusyWorkers&) = delete;
  BusyWorkers& operator=(const BusyWorkers&) = delete;

 private:
  Gate gate_;
  TaskGroup tasks_;
};

}  // namespace takt::test
