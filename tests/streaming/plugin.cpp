// Leaves behind, in the host's scheduler, everything that a module's ended tasks can.

#include "streaming/plugin.hpp"

#include <atomic>
#include <string>

namespace takt::test {
namespace {

struct Result {
  std::string text = std::string(100, 'x');
};

struct Failure {
  std::string text = std::string(100, 'x');
};

Task<Result> load(Scheduler& scheduler, Executor& executor, std::atomic<int>& ran) {
  const auto read = [&ran] { return ++ran, Result{}; };
  Result result = co_await executor.launch({.name = "plug-in read"}, read);
  co_await resume_on(scheduler, {.name = "plug-in decode"});
  co_return result;
}

void leave_cancelled_tasks(const Host& host, std::atomic<int>& ran) {
  const auto body = [&ran] { return ++ran, Result{}; };
  host.scheduler.launch(after(host.later), body).cancel();
  host.render.launch({.name = "plug-in command"}, after(host.later), body).cancel();
  host.disk.launch(after(host.later), body).cancel();
  launch_for(host.scheduler, after(host.later), 10, [&ran](Chunk) { ++ran; }).cancel();

  TaskGroup level{host.scheduler};
  for (int count = 0; count < 10; ++count)
    level.add(load(host.scheduler, host.disk, ran)).set_priority(Priority::high);
  level.cancel();
}

void leave_failures([[maybe_unused]] const Host& host) {
#if defined(__cpp_exceptions)
  const Event go{host.scheduler};
  const Task<> failing = host.scheduler.launch(after(go), [] { throw Failure{}; });
  const Task<> cancelled_before = host.scheduler.launch(after(failing, host.later), [] {});
  const Task<> cancelled_after = host.scheduler.launch(after(failing, host.later), [] {});
  const Task<> linked_before = when_any(host.scheduler, failing, host.later);
  cancelled_before.cancel();
  go.trigger();
  linked_before.wait();
  cancelled_after.cancel();
  when_any(host.scheduler, failing, host.later).wait();
#endif
}

void leave_records(const Host& host, std::atomic<int>& ran) {
  const Frame frame{host.scheduler, {.name = "plug-in frame"}};
  const Task<Result> hurried =
      host.scheduler.launch({.priority = Priority::background}, [&ran] { return ++ran, Result{}; });
  hurried.set_priority(Priority::high);
  host.render.post({.name = "plug-in post"}, [&ran] { ++ran; });
  host.render.post([&ran] { ++ran; });
  parallel_for(host.scheduler, {.name = "plug-in loop"}, 100, [&ran](std::size_t) { ++ran; });
  Graph graph{host.scheduler};
  graph.add({.name = "plug-in node"}, [&ran] { ++ran; });
  Pipe pipe{host.scheduler, {.name = "plug-in pipe"}};
  const Promise<Result> promise{host.scheduler, {.name = "plug-in promise"}};
  const auto settle = [&ran, promise] { ++ran, promise.set_value({}); };
  for (const Task<>& task :
       {Task<>{hurried}, graph.launch(), Task<>{load(host.scheduler, pipe, ran)},
        launch_blocking(host.scheduler, settle), host.render.fence()}) {
    host.group.add(task).wait();
  }
}

// The host's threads and objects outlast the module that has made data for them.
void leave_per_thread_data(const Host& host) {
  PerThread<Result> own{host.scheduler};
  parallel_for(host.scheduler, {.grain = 1}, 100, [&](std::size_t) {
    own.local().text += 'x';
    host.texts.local() += 'x';
  });
}

}  // namespace
}  // namespace takt::test

extern "C" [[gnu::visibility("default")]] int run(const takt::test::Host& host) {
  std::atomic<int> ran = 0;
  takt::test::leave_cancelled_tasks(host, ran);
  takt::test::leave_failures(host);
  takt::test::leave_records(host, ran);
  takt::test::leave_per_thread_data(host);
  return ran;
}
