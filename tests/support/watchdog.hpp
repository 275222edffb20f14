#pragma once

namespace takt::test {

/// From now on, a test that outlasts its time is named on standard error, and the program aborts.
/// `TAKT_TEST_TIMEOUT` in the environment sets that time, in seconds; 0 suits a debugger.
void watch_every_test();

}  // namespace takt::test
