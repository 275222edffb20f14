#include <gtest/gtest.h>

#include "support/watchdog.hpp"

int main(int argc, char** argv) {
#if !defined(TAKT_TEST_EMULATED)
  // A forked child has none of its parent's threads, so death tests start the program afresh.
  // Under qemu-user they cannot, so there they must make their scheduler in the child.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
#endif
  testing::InitGoogleTest(&argc, argv);
  takt::test::watch_every_test();
  return RUN_ALL_TESTS();
}
