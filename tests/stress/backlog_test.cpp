#include <atomic>
#include <cstddef>
#include <takt/takt.hpp>

#include "support/fixture.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Backlog, SchedulerTest, 0, 0);

TEST_P(Backlog, TenMillionPendingTasksTakeLinearMemory) {
  constexpr std::size_t million = 1'000'000;
  constexpr std::size_t most_bytes_each = 128;
  std::atomic<std::size_t> ran = 0;
  for (std::size_t pending = million; pending <= 10 * million; pending += million) {
    for (std::size_t i = 0; i < million; ++i) scheduler.post([&ran] { ++ran; });
    EXPECT_LT(memory.live_bytes(), pending * most_bytes_each);
  }
  EXPECT_EQ(ran, 0U);
  scheduler.set_workers(1);
  scheduler.shutdown();
  EXPECT_EQ(ran, 10 * million);
}

}  // namespace
}  // namespace takt::test
