#include "parallel/shifts.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <cstddef>

namespace takt::detail {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

// Moves only when it is read, or told to.
struct FakeClock {
  using duration = nanoseconds;
  using rep = duration::rep;
  using time_point = std::chrono::time_point<FakeClock, duration>;

  static time_point now() noexcept { return time_point{time += 25ns}; }
  static inline duration time{};  // NOLINT(*-avoid-non-const-global-variables)
};

constexpr nanoseconds period = 4ms;

struct Tallies {
  std::size_t items = 0;
  int chunks_held_at_a_tick = 0;
  nanoseconds idle{};
};

// One helper does a whole loop.
Tallies help(std::size_t items, nanoseconds item_time, nanoseconds start, nanoseconds tick_period) {
  Stripes::Cursor cursor{};
  LoopPlan plan = LoopPlan::make({}, items, 0);
  plan.largest = items;
  const Stripes stripes{plan, &cursor};
  Shifts<FakeClock> shifts{stripes, 0, tick_period};
  FakeClock::time = start;
  Tallies tallies;
  for (Chunk chunk; shifts.begin(chunk);) {
    do {
      EXPECT_EQ(chunk.begin, tallies.items);
      tallies.items = chunk.end;
      const nanoseconds claimed = FakeClock::time;
      FakeClock::time += item_time * (chunk.end - chunk.begin);
      if (claimed / period != FakeClock::time / period) ++tallies.chunks_held_at_a_tick;
    } while (shifts.next(chunk));
  }
  tallies.idle = FakeClock::time - start - item_time * items;
  return tallies;
}

TEST(Shifts, NoChunkIsHeldAtATickWheneverTheLoopBegins) {
  for (nanoseconds start = period; start < 2 * period; start += 3us) {
    const Tallies tallies = help(2000, 5us, start, period);
    ASSERT_EQ(tallies.items, 2000U);
    ASSERT_EQ(tallies.chunks_held_at_a_tick, 0) << start.count();
    ASSERT_LT(tallies.idle, 150us) << start.count();
  }
}

TEST(Shifts, ALoopThatEndsJustBeforeATickTakesNoBreak) {
  EXPECT_LT(help(1, 15us, period - 25us, period).idle, 1us);
}

TEST(Shifts, LongItemsAreNotHeldBack) {
  const Tallies tallies = help(100, 300us, period + 1ms, period);
  EXPECT_EQ(tallies.items, 100U);
  EXPECT_LT(tallies.idle, 5us);
}

TEST(Shifts, WithoutAPeriodTheClockIsNeverRead) {
  const Tallies tallies = help(2000, 5us, period, 0ns);
  EXPECT_EQ(tallies.items, 2000U);
  EXPECT_GT(tallies.chunks_held_at_a_tick, 0);
  EXPECT_EQ(tallies.idle, 0ns);
}

}  // namespace
}  // namespace takt::detail
