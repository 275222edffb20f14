#include "contract.hpp"

namespace takt::test {

void must_not_run() { ADD_FAILURE() << "a task ran that must not"; }

void on_foreign_threads(int count, const std::function<void(int)>& body) {
  std::atomic<int> ready = 0;
  std::vector<std::jthread> threads(static_cast<std::size_t>(count));
  for (int index = 0; std::jthread & thread : threads) {
    thread = std::jthread{[&, own = index++] {
      ++ready;
      await([&] { return ready == count; });
      body(own);
    }};
  }
}

void race(const std::vector<std::function<void()>>& sides) {
  on_foreign_threads(static_cast<int>(sides.size()),
                     [&](int side) { sides[static_cast<std::size_t>(side)](); });
}

void jitter(int round) {
  const auto until = std::chrono::steady_clock::now() + (round % 97) * (round % 7) * 30ns;
  while (std::chrono::steady_clock::now() < until) {
  }
}

Status watch(const Task<>& task) {
  await([&] { return task.status() != Status::pending; });
  return task.status();
}

BusyWorkers::BusyWorkers(Scheduler& scheduler, int spare) {
  const int count = scheduler.workers() - spare;
  for (int i = 0; i < count; ++i) scheduler.post([gate = gate_] { gate->wait(); });
  gate_->await_arrivals(count);
}

void Bystanders::add() {
  for (const TaskOptions options : every_priority) {
    scheduler_.post(options, [ran = ran_] { ++*ran; });
    scheduler_.launch(options, [ran = ran_] { ++*ran; });
  }
}

void Tally::visit(Chunk chunk) {
  for (std::size_t item = chunk.begin; item < chunk.end; ++item) visit(item);
}

testing::AssertionResult Tally::each_once() const {
  for (std::size_t item = 0; item < visits_.size(); ++item) {
    if (const int visits = visits_[item]; visits != 1) {
      return testing::AssertionFailure() << "item " << item << " ran " << visits << " times";
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace takt::test
