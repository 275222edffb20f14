#include <gtest/gtest.h>

#include <array>
#include <thread>

#include "os/os.hpp"

namespace takt::detail::os {
namespace {

using namespace std::chrono_literals;
using Word = std::atomic<std::uint32_t>;

void await(const Word& word, std::uint32_t wanted) {
  for (std::uint32_t seen = word; seen != wanted; seen = word) wait_on(word, seen, never);
}

void publish(Word& word, std::uint32_t value) {
  word = value;
  wake_one(word);
}

TEST(AddressWait, DoesNotSleepIfTheWordDiffersOrTheDeadlineHasPassed) {
  const Word word{1};
  const Deadline start = Clock::now();
  wait_on(word, 0, start + 60s);
  wait_on(word, 1, start);
  wait_on(word, 1, Deadline{});
  EXPECT_LT(Clock::now(), start + 60s);
}

TEST(AddressWait, SleepsUntilTheDeadlineRatherThanSpinning) {
  const Word word{1};
  const Deadline deadline = Clock::now() + 30ms;
  int sleeps = 0;
  for (; Clock::now() < deadline; ++sleeps) wait_on(word, 1, deadline);
  EXPECT_LT(sleeps, 10);
}

TEST(AddressWait, LosesNoWakeUp) {
  constexpr std::uint32_t rounds = 1000;
  Word ping{0};
  Word pong{0};
  std::thread other{[&] {
    for (std::uint32_t round = 1; round <= rounds; ++round) {
      await(ping, round);
      publish(pong, round);
    }
  }};
  for (std::uint32_t round = 1; round <= rounds; ++round) {
    publish(ping, round);
    await(pong, round);
  }
  other.join();
  EXPECT_EQ(pong, rounds);
}

// Windows sleeps in another way when little time is left. If a wake-up did not end such a sleep,
// every round would last until its deadline.
TEST(AddressWait, AWakeUpEndsAWaitWhoseDeadlineIsNear) {
  constexpr std::uint32_t rounds = 40;
  Word ping{0};
  Word pong{0};
  std::thread other{[&] {
    for (std::uint32_t round = 1; round <= rounds; ++round) {
      await(ping, round);
      std::this_thread::sleep_for(100us);  // for the waiter to fall asleep
      publish(pong, round);
    }
  }};
  std::uint32_t timed_out = 0;
  for (std::uint32_t round = 1; round <= rounds; ++round) {
    publish(ping, round);
    const Deadline deadline = Clock::now() + 30ms;
    while (pong != round && Clock::now() < deadline) wait_on(pong, round - 1, deadline);
    if (Clock::now() >= deadline) ++timed_out;
    await(pong, round);
  }
  other.join();
  EXPECT_LT(timed_out, rounds * 3 / 4);
}

// There are more addresses than a back end has queues for them.
TEST(AddressWait, AWakeUpReachesTheThreadOnThatAddress) {
  std::array<Word, 300> words{};
  std::array<Thread, 300> threads;
  for (std::size_t i = 0; i < words.size(); ++i) {
    ASSERT_FALSE(threads[i].start(std::size_t{256} << 10, [&word = words[i]] { await(word, 1); }));
  }
  for (std::size_t i = words.size(); i-- > 0;) {
    publish(words[i], 1);
    threads[i].join();
  }
}

}  // namespace
}  // namespace takt::detail::os
