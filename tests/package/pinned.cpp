// Links takt::placement alone, which must bring the core and hwloc with it.

#include <takt/placement.hpp>
#include <takt/takt.hpp>

#include "require.hpp"

int main() {
  takt::Scheduler scheduler{{.workers = 1}};
  takt::Placement placement{scheduler};
  const takt::CpuSet cpus = placement.process_affinity();
  const takt::PlacementResult result = placement.pin_workers(cpus);
  require(result.ok && result.cpus.count() == cpus.count(), "the workers are pinned");
  require(scheduler.launch([] { return 42; }).get() == 42, "a pinned worker runs a task");
}
