// flecs on takt: a library whose tasks must all run at once. flecs has no package, so `main` calls
// the two hooks in the way that `ecs_progress` does.

#include <array>
#include <cstdint>
#include <cstdio>
#include <latch>
#include <memory>
#include <takt/takt.hpp>

namespace {

takt::Scheduler* flecs_scheduler = nullptr;  // flecs passes its hooks no context.

std::uintptr_t task_new(void* (*run)(void*), void* stage) {
  const takt::Task<void*> task =
      takt::launch_blocking(*flecs_scheduler, {.name = "flecs"}, [=] { return run(stage); });
  return reinterpret_cast<std::uintptr_t>(new takt::Task<void*>(task));
}

void* task_join(std::uintptr_t handle) {
  const std::unique_ptr<takt::Task<void*>> task{reinterpret_cast<takt::Task<void*>*>(handle)};
  return task->get();
}

/// No stage goes on until all have begun, the caller's among them.
bool progress() {
  std::array<std::uintptr_t, 3> tasks{};
  std::latch stages{tasks.size() + 1};
  const auto run_stage = [](void* latch) {
    static_cast<std::latch*>(latch)->arrive_and_wait();
    return latch;
  };
  for (std::uintptr_t& task : tasks) task = task_new(run_stage, &stages);
  run_stage(&stages);
  std::size_t joined = 0;
  for (const std::uintptr_t task : tasks) joined += task_join(task) == &stages ? 1U : 0U;
  return joined == tasks.size();
}

}  // namespace

int main() {
  for (const int workers : {0, 1, 3}) {
    takt::Scheduler scheduler{{.workers = workers}};
    flecs_scheduler = &scheduler;
    if (!progress() || !scheduler.launch(progress).get()) return 1;
    std::printf("four stages met with %d workers\n", workers);
  }
}
