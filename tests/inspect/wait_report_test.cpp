// Each kind of hang, and what is said about it. The test's own thread is the one that asks.

#include <string_view>

#include "inspect.hpp"

namespace takt::test {
namespace {

/// The report, once it contains `text`.
std::string report_with(const Scheduler& scheduler, std::string_view text) {
  std::string report;
  await([&] { return (report = scheduler.explain_waits()).find(text) != std::string::npos; });
  return report;
}

class WaitReportTest : public SchedulerTest {
 protected:
  WaitReportTest() { render.start(); }

  /// Render and Audio each wait for the other's task, the latter with a time-out.
  void wait_in_a_cycle() {
    audio.start();
    draw = render.launch({.name = "draw"}, [this] {
      both_running.wait();
      mix.wait();
    });
    mix = audio.launch({.name = "mix"}, [this] {
      both_running.wait();
      draw.wait_for(1h);
    });
    both_running.await_arrivals(2);
    both_running.open();
  }

  Gate both_running;
  Task<> draw;
  Task<> mix;
  NamedThread render{scheduler, "Render"};
  NamedThread audio{scheduler, "Audio"};
};

TAKT_SUITE(WaitReport, WaitReportTest, 0);
TAKT_SUITE(WaitReportOnWorkers, ConfigTest, 1, 2);
TAKT_SUITE(WaitReportOnThePool, WaitReportTest, 1);
TAKT_SUITE(Watchdog, ConfigTest, 0, 2);

TEST_P(WaitReport, SaysSoWhenNothingIsWrong) {
  EXPECT_EQ(scheduler.explain_waits(), "No thread is held up in a wait.");
}

TEST_P(WaitReport, NamesAnEventThatNobodyTriggeredAndTheWayToIt) {
  const Event loaded{scheduler, {.name = "level loaded"}};
  const Task<> cull = scheduler.launch({.name = "cull"}, after(loaded), nothing);
  draw = render.launch({.name = "draw"}, [&] { cull.wait(); });
  EXPECT_THAT(report_with(scheduler, "Cause"),
              AllOf(testing::StartsWith("Render has waited"),
                    HasSubstr("inside task \"draw\", for task \"cull\",\n"
                              "  which starts after event \"level loaded\".\n"
                              "  Cause: nobody has triggered it.")));
  loaded.trigger();
  draw.wait();
}

TEST_P(WaitReport, IdentifiesWhatHasNoNameByItsSite) {
  const int line = __LINE__;
  const Event event{scheduler};
  const Task<> task = render.launch([&] { event.wait(); });
  EXPECT_THAT(report_with(scheduler, "Cause"),
              AllOf(HasSubstr("the event from wait_report_test.cpp:" + std::to_string(line + 1)),
                    HasSubstr("the task from wait_report_test.cpp:" + std::to_string(line + 2))));
  event.trigger();
  task.wait();
}

TEST_P(WaitReport, NamesANamedThreadWhoseWaitLeavesItsCommandsQueued) {
  Gate gate;
  const Task<> held = render.launch([&] { gate.wait(); });
  gate.await_arrivals();
  const std::jthread waiter{[&] {
    audio.attach();
    audio.post(nothing);
    held.wait();
  }};
  EXPECT_THAT(report_with(scheduler, "does not need them"),
              AllOf(HasSubstr("\"Audio\""), HasSubstr("run_until")));
  gate.open();
}

TEST_P(WaitReport, NamesACycleThatATimeOutWillBreak) {
  wait_in_a_cycle();
  EXPECT_THAT(report_with(scheduler, "cycle"),
              AllOf(HasSubstr("task \"mix\",\n  which is running on Audio"),
                    HasSubstr("task \"draw\",\n  which is running on Render"),
                    HasSubstr("unless a time-out"), Not(HasSubstr("deadlock"))));
  scheduler.shutdown();
}

TEST_P(WaitReport, NamesAThreadThatNobodyServes) {
  const Task<> task = render.launch([&] { audio.launch({.name = "mix"}, nothing).wait(); });
  EXPECT_THAT(report_with(scheduler, "Cause"),
              AllOf(HasSubstr("task \"mix\""), HasSubstr("\"Audio\", which nobody serves:")));
  audio.attach();
  EXPECT_THAT(report_with(scheduler, "Cause"), HasSubstr("Audio is attached, but is not pumping"));
  task.wait();
}

TEST_P(WaitReport, NamesACrashedThread) {
  render.fail("the device was lost");
  EXPECT_THAT(scheduler.explain_waits(),
              HasSubstr("\"Render\", which has crashed: the device was lost"));
}

TEST_P(WaitReport, NamesTheCommandInWhichANamedThreadIsBlocked) {
  Gate gate;
  audio.start();
  audio.post({.name = "decode"}, [&] { gate.wait(); });
  gate.await_arrivals();
  const Task<> task = render.launch([&] { audio.fence().wait(); });
  EXPECT_THAT(report_with(scheduler, "Render has waited"),
              HasSubstr("blocked outside takt, in task \"decode\""));
  gate.open();
  task.wait();
}

TEST_P(WaitReportOnThePool, FollowsAGroupAndAPipeToATaskThatIsBlockedOutside) {
  Gate gate;
  Pipe pipe{scheduler};
  pipe.post([&] { gate.wait(); });
  gate.await_arrivals();
  const Task<> task = render.launch([&] {
    TaskGroup group{scheduler};
    group.launch({.name = "reload"}, after(pipe.launch({.name = "load"}, nothing)), nothing);
    group.wait();
  });
  EXPECT_THAT(report_with(scheduler, "Render has waited"),
              AllOf(HasSubstr("includes task \"reload\""), HasSubstr("starts after task \"load\""),
                    HasSubstr("blocked outside takt")));
  gate.open();
  task.wait();
}

TEST_P(WaitReport, StaysShortForALongChain) {
  const Event first{scheduler};
  Task<> last = first;
  for (int i = 0; i < 2000; ++i) last = scheduler.launch(after(last), nothing);
  const Task<> task = render.launch([&] { last.wait(); });
  const std::string report = report_with(scheduler, "Cause");
  EXPECT_THAT(report, AllOf(HasSubstr("more steps"), HasSubstr("nobody has triggered it")));
  EXPECT_LT(report.size(), 2000U);
  first.trigger();
  task.wait();
}

TEST_P(WaitReport, CanBeMadeWhileWaitsComeAndGo) {
  scheduler.set_spin(0ms);
  audio.start();
  const Task<> load = render.launch([&] {
    for (int i = 0; i < 300; ++i) {
      TaskGroup group{scheduler};
      group.post(after(audio.fence()), [&] { join(scheduler, nothing, nothing); });
      when_all(scheduler, audio.fence(), launch_for(scheduler, 8, [](Chunk) {})).wait();
    }
  });
  await([&] {
    EXPECT_FALSE(scheduler.explain_waits().empty());
    return load.status() != Status::pending;
  });
}

TEST_P(WaitReportOnWorkers, NamesTheCapOnStandbyThreads) {
  Config settings = config();
  settings.max_standby = 2;
  Scheduler scheduler{settings};
  const Event event{scheduler};
  for (int i = 0; i < workers() + 3; ++i) scheduler.post([event] { event.wait(); });
  EXPECT_THAT(report_with(scheduler, "max_standby"), HasSubstr("the cap of 2 standby threads"));
  event.trigger();
}

TEST_P(WaitReportOnWorkers, NamesALoopThatWaitsForAHelper) {
  Scheduler scheduler{config()};
  const Event event{scheduler, {.name = "stuck"}};
  Counter started;
  const std::jthread caller{[&] {
    parallel_for(scheduler, {.name = "tiles", .grain = 1}, 2, [&, own = here()](std::size_t) {
      started.add();
      started.await(2);
      if (here() != own) event.wait();
    });
  }};
  EXPECT_THAT(report_with(scheduler, "of which a part is on takt-worker"), HasSubstr("\"tiles\""));
  event.trigger();
}

TEST_P(Watchdog, LogsTheReportOnceForAWaitThatCouldHang) {
  Config settings = config();
  settings.watchdog = 1ms;
  Scheduler scheduler{settings};
  const Event event{scheduler, {.name = "stuck"}};
  event.wait_for(5ms);
  EXPECT_EQ(log.count(LogLevel::warning), 0);
  const std::jthread waiter{[&] { event.wait(); }};
  await([&] { return log.count(LogLevel::warning, "event \"stuck\"") != 0; });
  work_for(5ms);
  EXPECT_EQ(log.count(LogLevel::warning, "Config::watchdog"), 1);
  event.trigger();
}

}  // namespace
}  // namespace takt::test
