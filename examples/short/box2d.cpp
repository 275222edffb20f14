// Box2D 3.1's task callbacks on takt. For the real thing, include <box2d/box2d.h> and pass the
// definition to b2CreateWorld.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <takt/takt.hpp>
#include <thread>
#include <vector>

#include "box2d_model.hpp"

namespace {

/// Gives a world's tasks to a scheduler. It must outlive the world.
class Box2dTasks {
 public:
  Box2dTasks(takt::Scheduler& scheduler, b2WorldDef& def)
      : scheduler_(scheduler),
        taken_(static_cast<std::size_t>(std::min(scheduler.workers() + 1, box2d_max_workers))) {
    def.workerCount = static_cast<int>(taken_.size());
    def.enqueueTask = enqueue;
    def.finishTask = finish;
    def.userTaskContext = this;
  }

 private:
  static constexpr int box2d_max_workers = 64;

  static void* enqueue(b2TaskCallback* task, int count, int min_range, void* context, void* user) {
    Box2dTasks& self = *static_cast<Box2dTasks*>(user);
    const takt::LoopOptions options{.name = "box2d",
                                    .grain = static_cast<std::size_t>(min_range),
                                    .max_slots = self.taken_.size()};
    const auto body = [&self, task, context](takt::Chunk chunk) {
      const std::uint32_t worker = self.take_index();
      task(static_cast<int>(chunk.begin), static_cast<int>(chunk.end), worker, context);
      self.taken_[worker] = false;
    };
    return new takt::Task<>(takt::launch_for(self.scheduler_, options, count, body));
  }

  // The wait runs this task if no worker has begun it, and never one of the solver's spinners.
  static void finish(void* handle, void* /*user*/) {
    const std::unique_ptr<takt::Task<>> task{static_cast<takt::Task<>*>(handle)};
    task->wait();
  }

  // A chunk's slot will not do: it is unique within one loop, and Box2D runs several at once.
  std::uint32_t take_index() {
    for (;; std::this_thread::yield()) {
      for (std::uint32_t index = 0; index < taken_.size(); ++index) {
        if (!taken_[index].exchange(true)) return index;
      }
    }
  }

  takt::Scheduler& scheduler_;
  std::vector<std::atomic<bool>> taken_;
};

}  // namespace

int main() {
  takt::Scheduler scheduler{{.workers = 3}};
  b2WorldDef def;
  Box2dTasks tasks{scheduler, def};
  Box2dModel world{def};

  // The world's worker count is fixed, but the scheduler's is not.
  for (const int workers : {3, 0, 1, 8}) {
    scheduler.set_workers(workers);
    for (int step = 0; step < 50; ++step) {
      if (!world.step()) return 1;
    }
    std::printf("the contract held with %d workers\n", workers);
  }
}
