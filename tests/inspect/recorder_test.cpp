#include "inspect.hpp"
#include "support/misuse.hpp"
#include "support/scratch_file.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Recording, GameTest, 0);
TAKT_SUITE(RecordingAlone, RecorderTest, 0, 0);

void be_late(Scheduler& scheduler, const char* task) {
  const Frame frame{scheduler, {.budget = 1us}};
  scheduler.launch({.name = task}, [] { work_for(10us); }).wait();
}

TEST_P(Recording, KeepsOnlyTheLatestEvents) {
  scheduler.launch({.name = "before"}, nothing).wait();
  const Recorder recorder{scheduler, {.events_per_thread = 64}};
  game.launch({.name = "oldest"}, nothing).wait();
  EXPECT_THAT(recorder.to_trace(), AllOf(HasSubstr("oldest"), Not(HasSubstr("before"))));
  for (int i = 0; i < 10'000; ++i) game.launch({.name = "newest"}, nothing).wait();
  const std::string trace = recorder.to_trace();
  EXPECT_THAT(trace, AllOf(HasSubstr("newest"), Not(HasSubstr("oldest"))));
  EXPECT_LT(trace.size(), 10'000U);
}

TEST_P(Recording, KnowsTheEndOfATaskWhoseBeginningIsGone) {
  const Recorder recorder{scheduler, {.events_per_thread = 64}};
  const Task<> task = game.launch({.name = "long"}, [&] {
    for (int i = 0; i < 100; ++i) Event{scheduler}.trigger();
  });
  task.wait();
  EXPECT_THAT(names_of(recorder.critical_path(task)), ElementsAre("long"));
}

TEST_P(Recording, ComesAndGoesAndIsReadWhileTasksRun) {
  std::atomic<bool> done = false;
  render.start();
  const Task<> load = render.launch([&] {
    for (Task<> last; !done; last.wait()) {
      const Frame frame{scheduler};
      last = launch_for(scheduler, after(scheduler.launch(nothing)), 64, [](Chunk) {});
      parallel_for(scheduler, 64, [](std::size_t) {});
    }
  });
  for (std::size_t round = 0; round < 20; ++round) {
    const Recorder recorder{scheduler, {.events_per_thread = std::size_t{32} << round % 4}};
    await([&] { return !recorder.critical_path(WhichFrame::latest).empty(); });
    EXPECT_THAT(recorder.to_trace(), testing::EndsWith("]}\n"));
    EXPECT_THAT(recorder.to_svg(), testing::EndsWith("</svg>\n"));
  }
  done = true;
  load.wait();
}

TEST_P(Recording, SavesALateFrameByItselfAndThenPauses) {
  const ScratchFile file{""};
  {
    const Recorder recorder{scheduler, {.late_frame_file = file.path(), .late_frame_pause = 1h}};
    {
      const Frame frame{scheduler, {.budget = 1h}};
    }
    let_others_run();
    EXPECT_EQ(log.count(LogLevel::info), 0);
    be_late(scheduler, "culprit");
    await([&] { return log.count(LogLevel::info, file.path()) == 1; });
    be_late(scheduler, "second");
  }
  EXPECT_THAT(contents_of(file.path()), AllOf(HasSubstr("culprit"), Not(HasSubstr("second"))));
}

TEST_P(Recording, LogsALateFrameThatItCannotSave) {
  {
    const Recorder recorder{scheduler, {.late_frame_file = "no/such/folder/late.json"}};
    be_late(scheduler, "culprit");
  }
  EXPECT_EQ(log.count(LogLevel::warning, "cannot write no/such/folder/late.json"), 1);
}

TEST_P(RecordingAlone, SurvivesAFileThatCannotBeWritten) {
  scheduler.launch({.name = "kept"}, nothing).wait();
  TAKT_EXPECT_MISUSE(recorder.write_trace("no/such/folder/x.json"), "cannot write no/such/folder");
  TAKT_EXPECT_MISUSE(recorder.write_svg(""), "cannot write");
  const ScratchFile file{""};
  recorder.write_trace(file.path());
  EXPECT_THAT(contents_of(file.path()), HasSubstr("kept"));
}

TEST_P(RecordingAlone, RefusesABufferOutOfRange) {
  TAKT_EXPECT_MISUSE((Recorder{scheduler, {.events_per_thread = 0}}), "events_per_thread");
  TAKT_EXPECT_MISUSE((Recorder{scheduler, {.events_per_thread = ~std::size_t{0}}}), "must be from");
}

TEST_P(RecordingAlone, DrawsAFrameWithItsCriticalPathAndKeepsNamesAsText) {
  be_late(scheduler, "</text><script>a&b\n\x01敵");
  EXPECT_THAT(recorder.to_svg(),
              AllOf(HasSubstr(", late"), HasSubstr("class=\"critical\""), HasSubstr(">Game<"),
                    HasSubstr("&#60;/text&#62;&#60;script&#62;a&#38;b&#10; 敵"),
                    Not(HasSubstr("<script"))));
}

TEST_P(RecordingAlone, DrawsManyTinyTasksInBoundedSpace) {
  {
    const Frame frame{scheduler};
    for (int i = 0; i < 20'000; ++i) game.post(nothing);
    game.pump();
  }
  EXPECT_LT(recorder.to_svg().size(), 500'000U);
}

TEST(RecordedNames, ThoseMadeAtRunTimeStayRightHoweverManyThereAre) {
  Scheduler scheduler{{.workers = 0}};
  const Recorder recorder{scheduler, {.events_per_thread = 256}};
  std::string name;
  for (int count = 10'000; count < 15'000; ++count) {
    name.assign("tile ").append(std::to_string(count));
    scheduler.launch({.name = name.c_str()}, nothing).wait();
    if (count % 37 != 0 || count < 10'020) continue;
    const std::string trace = recorder.to_trace();
    for (int earlier = count - 20; earlier <= count; ++earlier)
      ASSERT_NE(trace.find("tile " + std::to_string(earlier)), std::string::npos) << earlier;
  }
}

}  // namespace
}  // namespace takt::test
