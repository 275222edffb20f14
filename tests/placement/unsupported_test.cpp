#include <takt/takt.hpp>

#include "console/console_fixture.hpp"
#include "placement/printers.hpp"

namespace takt::test {
namespace {

using Unsupported = ConsoleTest;

TEST_F(Unsupported, EveryRequestSaysSoAndTasksStillRun) {
  const NamedThread render{scheduler, "Render"};
  Placement placement{scheduler};
  for (const PlacementResult& result :
       {placement.pin_workers({0}), placement.reset_workers(), placement.pin(render, {0}),
        placement.unpin(render), placement.isolate(), placement.unpin_all(),
        placement.set_process_affinity({0}), placement.reserve_cores(1)}) {
    EXPECT_THAT(result, refused("unsupported"));
    EXPECT_TRUE(result.unsupported);
  }
  EXPECT_EQ(placement.process_affinity(), CpuSet{});
  EXPECT_EQ(scheduler.launch([] { return 7; }).get(), 7);

  add_commands(console, placement);
  EXPECT_THAT(console.execute("PinTaskWorkers all"), fails("unsupported"));
  EXPECT_THAT(console.execute("GetProcessAffinity"), fails("unsupported"));
  EXPECT_THAT(console.execute("ListThreads"), says("<task-worker>"));
}

}  // namespace
}  // namespace takt::test
