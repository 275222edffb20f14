#pragma once

#include <gtest/gtest.h>

#include <iosfwd>
#include <string>
#include <takt/config.hpp>
#include <takt/scheduler.hpp>
#include <takt/task.hpp>
#include <vector>

#include "support/counting_resource.hpp"
#include "support/log_collector.hpp"

namespace takt {
/// Lets GoogleTest print a status by name.
void PrintTo(Status status, std::ostream* out);  // NOLINT(readability-identifier-naming)
}  // namespace takt

namespace takt::test {

/// Runs a test at several worker counts, for tests that make their own scheduler from `config()`.
/// It fails if task memory is left afterwards, or if an exception reached `Config::on_error`.
class ConfigTest : public testing::TestWithParam<int> {
 protected:
  ~ConfigTest() override;

  [[nodiscard]] static int workers() { return GetParam(); }
  /// `workers()` workers, with `memory` and `log` plugged in. Under `--gtest_shuffle`, GoogleTest's
  /// seed is also the scheduler's.
  [[nodiscard]] Config config();

  CountingResource memory;
  LogCollector log;
};

/// A `ConfigTest` with a scheduler. That outlives the test's locals, so a test waits for every task
/// that refers to them.
class SchedulerTest : public ConfigTest {
 protected:
  Scheduler scheduler{config()};
};

/// False under a sanitizer or an emulator.
bool runs_at_full_speed();

/// Those of 0, 1, 2, 8 and 64 that are in the given range.
std::vector<int> worker_counts(int least = 0, int most = 64);
std::string name_by_workers(const testing::TestParamInfo<int>& info);

}  // namespace takt::test

/// Declares `Suite`, whose `TEST_P`s run on `Fixture` at each of `worker_counts(...)`:
///
///     TAKT_SUITE(Launch, SchedulerTest, 0);         // at 0, 1, 2, 8 and 64 workers
///     TAKT_SUITE(Stealing, SchedulerTest, 2);       // at 2 or more
///     TAKT_SUITE(NoWorkers, SchedulerTest, 0, 0);   // at 0 alone
#define TAKT_SUITE(Suite, Fixture, ...)                                                            \
  using Suite = Fixture;                                                                           \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(::takt::test::worker_counts(__VA_ARGS__)), \
                           ::takt::test::name_by_workers)
