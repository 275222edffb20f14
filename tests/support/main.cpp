#include <gtest/gtest.h>

#include "support/watchdog.hpp"

int main(int argc, char** argv) {
  // A forked child has none of its parent's threads, so death tests start the program afresh.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  testing::InitGoogleTest(&argc, argv);
  takt::test::watch_every_test();
  return RUN_ALL_TESTS();
}
