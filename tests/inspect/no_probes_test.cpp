#include "console/console_fixture.hpp"
#include "inspect.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

using WithoutProbes = ConsoleTest;

TEST_F(WithoutProbes, WhatNeedsThemIsRefusedByName) {
  TAKT_EXPECT_MISUSE(Recorder{scheduler}, "TAKT_PROBES");
  TAKT_EXPECT_MISUSE(scheduler.set_timing(true), "TAKT_PROBES");
  TAKT_EXPECT_MISUSE((Scheduler{{.shuffle_seed = 1}}), "TAKT_PROBES");
  EXPECT_THAT(console.execute("Trace On"), fails("TAKT_PROBES"));
  EXPECT_THAT(console.execute("Stats On"), fails("TAKT_PROBES"));
}

TEST_F(WithoutProbes, TaskCountsStayZero) {
  NamedThread host{scheduler, "Host"};
  host.attach();
  host.launch([] {}).wait();
  const Stats stats = scheduler.stats();
  ASSERT_FALSE(stats.threads.empty());
  for (const ThreadStats& thread : stats.threads) EXPECT_EQ(thread.tasks, 0U) << thread.name;
}

TEST_F(WithoutProbes, FramesAreStillCounted) {
  {
    const Frame frame{scheduler};
  }
  EXPECT_THAT(console.execute("Stats"), says("1 frame"));
}

}  // namespace
}  // namespace takt::test
