#include <gtest/gtest.h>

#include <limits>
#include <thread>

#include "os/os.hpp"

namespace takt::detail::os {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

TEST(OsThread, RunsOnAThreadOfItsOwnAndIsJoinedOnDestruction) {
  std::uint64_t id = thread_id();
  {
    Thread thread;
    ASSERT_FALSE(thread.start(0, [&] { id = thread_id(); }));
  }
  EXPECT_NE(id, thread_id());
}

TEST(OsThread, StartsAgainOnlyAfterAJoin) {
  int runs = 0;
  Thread thread;
  thread.join();
  ASSERT_FALSE(thread.start(0, [&] { ++runs; }));
  EXPECT_TRUE(thread.start(0, [&] { ++runs; }));
  thread.join();
  ASSERT_FALSE(thread.start(0, [&] { ++runs; }));
  thread.join();
  EXPECT_EQ(runs, 2);
}

TEST(OsThread, RaisesATinyStackToTheMinimum) {
  bool ran = false;
  Thread thread;
  ASSERT_FALSE(thread.start(1, [&] { ran = true; }));
  thread.join();
  EXPECT_TRUE(ran);
}

TEST(OsThread, RefusesAStackThatCannotExist) {
  Thread thread;
  EXPECT_TRUE(thread.start(std::numeric_limits<std::size_t>::max(), [] { ADD_FAILURE(); }));
  EXPECT_FALSE(thread.start(0, [] {}));
}

TEST(OsThread, GetsTheStackThatWasAskedFor) {
  constexpr std::size_t asked = 20 * mebibyte + 1;
  std::size_t room = 0;
  Thread thread;
  ASSERT_FALSE(thread.start(asked, [&] {
    // Not a local's address, which AddressSanitizer may put on the heap.
    room = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - stack_bounds().lowest;
  }));
  thread.join();
  EXPECT_GT(room, asked - 2 * mebibyte);
  EXPECT_LT(room, asked + 2 * mebibyte);
}

TEST(OsThread, HasEightMebibytesOfStackByDefault) {
  StackBounds bounds;
  Thread thread;
  ASSERT_FALSE(thread.start(0, [&] { bounds = stack_bounds(); }));
  thread.join();
  EXPECT_GT(bounds.size, 7 * mebibyte);  // guard pages and thread-locals may take a little
}

TEST(StackBounds, HoldTheCallersFrameOnAnyThread) {
  const auto check = [] {
    const StackBounds bounds = stack_bounds();
    const auto frame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    EXPECT_GT(frame, bounds.lowest);
    EXPECT_LT(frame, bounds.lowest + bounds.size);
  };
  check();
  std::thread{check}.join();
}

thread_local int marker = 0;
std::atomic<int> markers_seen{0};

void add_up_marker() noexcept { markers_seen += marker; }

void mark_and_arm_twice() {
  at_thread_exit(add_up_marker);
  marker = 7;
  at_thread_exit(add_up_marker);
}

TEST(ThreadExit, CallsTheHookOnceWhileThreadLocalsAreIntact) {
  markers_seen = 0;
  Thread thread;
  ASSERT_FALSE(thread.start(0, mark_and_arm_twice));
  thread.join();
  EXPECT_EQ(markers_seen, 7);
}

TEST(ThreadExit, AlsoOnAThreadThatTaktDidNotStart) {
  markers_seen = 0;
  std::thread{mark_and_arm_twice}.join();
  EXPECT_EQ(markers_seen, 7);
}

TEST(ThreadExit, NotOnAThreadThatDidNotAsk) {
  markers_seen = 0;
  std::thread{mark_and_arm_twice}.join();
  std::thread{[] { marker = 100; }}.join();
  EXPECT_EQ(markers_seen, 7);
}

}  // namespace
}  // namespace takt::detail::os
