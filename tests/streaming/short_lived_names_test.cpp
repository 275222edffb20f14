// A name need live only until its task, frame or object has ended.

#include <gmock/gmock.h>

#include <string>

#include "contract/contract.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Names, GameTest, 0, 1);

TEST_P(Names, InternGivesOneLastingCopyOfEach) {
  std::string text = "levels/harbour.map";
  const char* const name = scheduler.intern(text);
  EXPECT_EQ(scheduler.intern("levels/harbour.map"), name);
  for (int count = 0; count < 1000; ++count)
    EXPECT_NE(scheduler.intern(text = std::to_string(count)), name);
  EXPECT_STREQ(name, "levels/harbour.map");
}

TEST_P(Names, StatisticsKeepThoseOfFrames) {
  std::string name;
  for (char letter = 'a'; letter <= 'l'; ++letter) {
    const Frame frame{scheduler, {.name = name.assign(5, letter).c_str()}};
  }
  name.assign(5, '?');
  const std::vector<FrameTimes> times = scheduler.stats().frames.times;
  ASSERT_EQ(times.size(), 12U);
  EXPECT_EQ(times.front().name, "aaaaa");
  EXPECT_EQ(times.back().name, "lllll");
}

#if defined(__cpp_exceptions)
TEST_P(Names, ErrorsKeepThoseOfCancelledTasksAndPipes) {
  std::string name = "first";
  Pipe pipe{scheduler, {.name = name.c_str()}};
  const Task<> task = game.launch({.name = name.c_str()}, must_not_run);
  task.cancel();
  name.assign("other");
  EXPECT_TRUE(throws<Cancelled>("\"first\"", [&] { task.get(); }));
  TAKT_EXPECT_MISUSE(pipe.launch([&] { pipe.launch(nothing).wait(); }).get(), "pipe \"first\"");
}
#endif

}  // namespace
}  // namespace takt::test
