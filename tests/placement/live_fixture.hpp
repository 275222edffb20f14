#pragma once

#include <optional>
#include <takt/takt.hpp>

#include "placement/masks.hpp"
#include "placement/printers.hpp"
#include "support/log_collector.hpp"

namespace takt::test {

/// A real scheduler with three workers, on whatever CPUs the test was given, if that is two or
/// more.
class Live : public testing::Test {
 protected:
  void SetUp() override {
    if (launch.count() < 2) GTEST_SKIP() << "it needs two CPUs";
    game.attach();
    render.start();
  }

  ~Live() override {
    placement.reset();
    EXPECT_EQ(own_mask(), launch);
    EXPECT_EQ(mask_in(scheduler), launch);
  }

  const CpuSet launch = own_mask();
  const CpuSet first{launch.to_vector().front()};
  const CpuSet last{launch.to_vector().back()};
  LogCollector log;
  Scheduler scheduler{{.workers = 3, .spin = {}, .log = log.sink()}};
  NamedThread game{scheduler, "Game"};
  NamedThread render{scheduler, "Render"};
  std::optional<Placement> placement{std::in_place, scheduler};
};

}  // namespace takt::test
