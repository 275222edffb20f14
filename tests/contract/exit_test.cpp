// A task may call `exit` while takt's objects are static. Each test runs in a process of its own.

#include <cstdlib>
#include <iostream>

#include "contract.hpp"

// These processes exit without joining their threads, which ThreadSanitizer would report.
// NOLINTNEXTLINE(*-reserved-identifier, cert-dcl*, readability-identifier-naming)
extern "C" const char* __tsan_default_options() {
  return "report_thread_leaks=0:atexit_sleep_ms=0";
}

namespace takt::test {
namespace {

TAKT_SUITE(Exit, testing::TestWithParam<int>, 0, 2);
TAKT_SUITE(ExitWithWorkers, testing::TestWithParam<int>, 1, 2);

constexpr int exit_code = 7;

void quit() { std::exit(exit_code); }  // NOLINT(concurrency-mt-unsafe): this is what is tested

struct Engine {
  explicit Engine(int workers) : scheduler({.workers = workers}) {}

  Scheduler scheduler;
  NamedThread game{scheduler, "Game"};
  NamedThread render{scheduler, "Render", {.fallback = &game}};
  Event never{scheduler};
  TaskGroup group{scheduler};
  Pipe pipe{scheduler};
  Graph graph{scheduler};
};

// Gives `program` a static engine. The process ends with another code unless a task calls `quit`.
void run_static(int workers, void (*program)(Engine&)) {
  // The watchdog ends only the parent process, which would leave a hung child behind.
  std::thread{[] {
    std::this_thread::sleep_for(60s);
    std::_Exit(2);
  }}.detach();
  static Engine engine{workers};
  engine.game.attach();
  engine.render.start();
  program(engine);
  engine.never.wait();
  std::_Exit(1);
}

// NOLINTNEXTLINE(readability-function-cognitive-complexity): that of GoogleTest's macro
void expect_exit(int workers, void (*program)(Engine&), const char* output = "") {
  EXPECT_EXIT(run_static(workers, program), testing::ExitedWithCode(exit_code), output);
}

TEST_P(Exit, FromACommand) {
  expect_exit(GetParam(), [](Engine& engine) { engine.game.post(quit); });
  expect_exit(GetParam(), [](Engine& engine) { engine.render.post(quit); });
}

TEST_P(Exit, FromAnyKindOfPoolTask) {
  expect_exit(GetParam(), [](Engine& engine) { engine.scheduler.post(quit); });
  expect_exit(GetParam(), [](Engine& engine) { engine.group.post(quit); });
  expect_exit(GetParam(), [](Engine& engine) { engine.pipe.post(quit); });
  expect_exit(GetParam(), [](Engine& engine) {
    engine.graph.add(quit);
    engine.graph.launch().wait();
  });
}

TEST_P(Exit, FromACommandThatOtherThreadsAreWaitingFor) {
  expect_exit(GetParam(), [](Engine& engine) {
    engine.render.post([&engine] { engine.game.launch(quit).wait(); });
    engine.pipe.post([&engine] { engine.never.wait(); });
  });
}

TEST_P(Exit, FromACoroutine) {
  expect_exit(GetParam(), [](Engine& engine) {
    [](NamedThread& thread) -> Task<> {
      co_await resume_on(thread);
      quit();
    }(engine.render);
  });
}

// These two need `exit` to destroy thread-local objects before static ones, which musl's does not.
#if defined(__GLIBC__) || !defined(TAKT_TEST_LINUX_BACK_END)
TEST_P(Exit, AStaticDestructorMayStillTakeTheEngineDown) {
  struct Teardown {  // NOLINT(*-special-member-functions): one static object
    Engine& engine;
    ~Teardown() {
      engine.group.wait();
      engine.render.stop();
      engine.game.detach();
      engine.scheduler.shutdown();
    }
  };
  const auto program = [](Engine& engine) {
    static const Teardown teardown{engine};
    engine.render.post([&engine] {
      engine.group.post([&engine] { engine.render.local().launch(quit).wait(); });
      engine.group.wait();
    });
  };
  expect_exit(GetParam(), program);
}

#if defined(TAKT_TEST_LINUX_BACK_END)
TEST_P(Exit, WithStaticObjectsThatAreYoungerThanTheAttachment) {
  expect_exit(GetParam(), [](Engine& engine) {
    static NamedThread audio{engine.scheduler, "Audio"};
    static TaskGroup level{engine.scheduler};
    audio.start();
    audio.post([&engine] { engine.never.wait(); });
    level.post(after(engine.never), must_not_run);
    engine.game.post(quit);
  });
}
#endif
#endif

TEST_P(ExitWithWorkers, LetsTheOtherThreadsFinishWhatIsQueued) {
  const auto program = [](Engine& engine) {
    engine.game.post([&engine] {
      engine.pipe.post(let_others_run);
      engine.pipe.post([&engine] { engine.render.post([] { std::cerr << "saved\n"; }); });
      quit();
    });
  };
  expect_exit(GetParam(), program, "saved");
}

}  // namespace
}  // namespace takt::test
