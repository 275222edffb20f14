#include "console/console_fixture.hpp"
#include "inspect.hpp"
#include "support/scratch_file.hpp"

namespace takt::test {
namespace {

class InspectCommands : public ConsoleTest {
 protected:
  void run_frame() {
    const Frame frame{scheduler, {.budget = 1ms, .name = "tick"}};
    game.launch({.name = "physics"}, [] { work_for(2ms); }).wait();
  }
  void SetUp() override { game.attach(); }

  NamedThread game{scheduler, "Game"};
};

TEST_F(InspectCommands, StatsShowsThreadsAndFramesAndSwitchesTiming) {
  run_frame();
  EXPECT_THAT(console.execute("stats"),
              says("takt-worker-0", "1 frame, 1 late", "tick", "Stats On"));
  EXPECT_THAT(console.execute("Stats ON"), says("is measured"));
  EXPECT_THAT(console.execute("Stats of"), fails("'of' is neither On nor Off"));
  EXPECT_TRUE(scheduler.timing());
  EXPECT_THAT(console.execute("Stats off"), says("not measured"));
  EXPECT_FALSE(scheduler.timing());
}

TEST_F(InspectCommands, TraceRecordsBetweenOnAndOffAndSavesEitherForm) {
  const ScratchFile file{""};
  EXPECT_THAT(console.execute("Trace \"" + file.path() + '"'), fails("Trace On"));
  EXPECT_THAT(console.execute("trace on"), says("is on"));
  run_frame();
  EXPECT_THAT(console.execute("Trace Off"), says("is off"));
  EXPECT_THAT(console.execute("Trace 1"), fails("neither On, Off nor a file"));
  game.launch({.name = "unseen"}, nothing).wait();
  EXPECT_THAT(console.execute("Trace no/such/folder.json"), fails("cannot write", "is kept"));
  EXPECT_THAT(console.execute("Trace \"" + file.path() + '"'), says("Wrote"));
  EXPECT_THAT(contents_of(file.path()), AllOf(HasSubstr("physics"), Not(HasSubstr("unseen"))));

  const std::string picture = file.path() + ".SVG";
  EXPECT_THAT(console.execute("Trace \"" + picture + '"'), says("Wrote"));
  EXPECT_THAT(contents_of(picture), testing::StartsWith("<svg"));
  EXPECT_EQ(std::remove(picture.c_str()), 0);
}

TEST_F(InspectCommands, CriticalPathReadsTheProgramsOwnRecorder) {
  EXPECT_THAT(console.execute("CriticalPath"), fails("Trace On"));
  const Recorder recorder{scheduler};
  EXPECT_THAT(console.execute("CriticalPath"), fails("no whole frame"));
  EXPECT_THAT(console.execute("Trace Off"), says("goes on"));
  run_frame();
  EXPECT_THAT(console.execute("criticalpath LATEST"), says("tick on Game", "late", "physics"));
  EXPECT_THAT(console.execute("CriticalPath 3"), fails("neither Slowest nor Latest"));
}

TEST_F(InspectCommands, CriticalPathChoosesALateFrameByNameAndShowsWhatWasInTheWay) {
  const Recorder recorder{scheduler};
  EXPECT_THAT(console.execute("CriticalPath Late"), fails("no late frame"));
  {
    const Frame frame{scheduler, {.budget = 1ms, .name = "tick"}};
    game.post({.name = "compile pso"}, [] { work_for(2ms); });
    game.launch({.name = "draw"}, nothing).wait();
  }
  {
    const Frame frame{scheduler, {.budget = 1h, .name = "audio"}};
  }
  EXPECT_THAT(console.execute("CriticalPath late"),
              says("tick on Game", "compile pso (in the way)", "Off CPU"));
  EXPECT_THAT(console.execute("CriticalPath Latest tick"), says("tick on Game"));
  EXPECT_THAT(console.execute("CriticalPath Slowest audio"), says("audio on Game"));
  EXPECT_THAT(console.execute("CriticalPath Late audio"), fails("no late frame named 'audio'"));
}

TEST_F(InspectCommands, ExplainWaitsGivesTheReport) {
  EXPECT_THAT(console.execute("ExplainWaits"), says("No thread is held up"));
}

}  // namespace
}  // namespace takt::test
