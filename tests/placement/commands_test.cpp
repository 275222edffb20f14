#include "placement/commands.hpp"

#include "console/console_fixture.hpp"
#include "placement/fake_machine.hpp"
#include "placement/printers.hpp"

namespace takt::test {
namespace {

using testing::Each;

// CPUs 0-7 are four performance cores on node 0, and 8-11 efficiency cores on node 1. The second
// half of each kind has the larger cache.
Topology hybrid() {
  std::vector<Core> list;
  for (const char* set : {"0-1", "2-3", "4-5", "6-7", "8", "9", "10", "11"}) {
    const bool fast = list.size() < 4;
    const bool large = list.size() % 4 >= 2;
    list.push_back({.cpus = cpus(set),
                    .kind = fast ? CoreKind::performance : CoreKind::efficiency,
                    .cache = large ? 1 : 0,
                    .cache_bytes = large ? 96U << 20U : 512U << 10U,
                    .numa_node = fast ? 0 : 1});
  }
  return Topology{list};
}

class Commands : public ConsoleTest {
 protected:
  Commands() {
    machine.start_workers(2);
    detail::add_placement_commands(console, *machine.placement);
  }

  FakeMachine machine{hybrid()};
  ThreadInfo game = machine.attach("Game");
  ThreadInfo render = machine.start(ThreadRole::named, "Render Thread");
};

TEST_F(Commands, PinTaskWorkersTakesACountAMaskAListOrAName) {
  const std::map<std::string, std::string> cases{{"4", "2-5"},
                                                 {"4 0", "0-3"},
                                                 {"1 11", "11"},
                                                 {"64 8", "8-11"},
                                                 {"0xF0", "4-7"},
                                                 {"0X00000000000000000000000003", "0-1"},
                                                 {"2-5,8", "2-5,8"},
                                                 {"2-5, 8", "2-5,8"},
                                                 {"4-4", "4"},
                                                 {"all", "0-11"},
                                                 {"Performance", "0-7"},
                                                 {"efficiency", "8-11"},
                                                 {"largest_cache", "4-7,10-11"},
                                                 {"numa:1", "8-11"},
                                                 {"one-per-core", "0,2,4,6,8-11"},
                                                 {"performance&largest-cache&one-per-core", "4,6"},
                                                 {"3-5&one-per-core", "3-4"}};
  for (const auto& [arguments, mask] : cases) {
    EXPECT_THAT(console.execute("MassAPI.PinTaskWorkers " + arguments), says("2 workers", mask));
    EXPECT_THAT(machine.worker_masks(), Each(mask)) << arguments;
  }
  EXPECT_THAT(console.execute("ResetTaskWorkers"), says("2 threads", "0-11"));
}

TEST_F(Commands, TheLongestLineOfTheWidestListsIsUnderstood) {
  std::string line = "PinTaskWorkers 2-5";
  while (line.size() + 8 <= Console::max_line_bytes) line += "&0-65535";
  EXPECT_THAT(console.execute(line), says("2 workers", "2-5"));
}

TEST_F(Commands, ABadArgumentIsNamedAndChangesNothing) {
  const std::map<std::string, std::string> cases{
      {"PinTaskWorkers", "CoreCount|Cpus is missing"},
      {"PinTaskWorkers 0", "CoreCount must be"},
      {"PinTaskWorkers -4", "CoreCount must be"},
      {"PinTaskWorkers 4x", "CoreCount must be"},
      {"PinTaskWorkers 4294967300", "CoreCount must be"},
      {"PinTaskWorkers 2 65535", "CoreCount must be"},
      {"PinTaskWorkers 4 -1", "StartCore must be"},
      {"PinTaskWorkers 4 99999999999999999999", "StartCore must be"},
      {"PinTaskWorkers 0xF 2", "StartCore goes only"},
      {"PinTaskWorkers 0xZ", "Cpus: '0xZ' is not a hexadecimal mask"},
      {"PinTaskWorkers 0x0", "no CPU: the process may use only CPUs 0-11"},
      {"PinTaskWorkers 4 12", "the process may use only CPUs 0-11"},
      {"PinTaskWorkers 5-2", "runs backwards"},
      {"PinTaskWorkers 0-4000000000", "from 0 to 65535"},
      {"PinTaskWorkers preformance", "Did you mean performance?"},
      {"PinTaskWorkers numa:7", "no CPU of NUMA node 7"},
      {"PinTaskWorkers efficiency&0-3", "no CPU of '0-3' among CPUs 8-11"},
      {"PinThread Game -1", "Cpus: '-1'"},
      {"PinThread Gmae 1", "Did you mean Game?"},
      {"PinThread worker 1", "The named threads are Game, Render Thread"},
      {"SetProcessAffinity 0x1000", "only CPUs 0-11"},
      {"SetReservedCores two", "N must be"},
      {"SetReservedCores 4294967297", "N must be"},
      {"Isolate maybe", "neither on nor off"}};
  const auto before = machine.kernel.masks;
  for (const auto& [line, reason] : cases)
    EXPECT_THAT(console.execute(line), fails(reason)) << line;
  EXPECT_EQ(machine.kernel.masks, before);
}

TEST_F(Commands, SetProcessAffinityWithoutAMaskShowsItsUsageAndTheMask) {
  EXPECT_THAT(console.execute("SetProcessAffinity 0x3C"), says("CPUs 2-5"));
  EXPECT_THAT(console.execute("SetProcessAffinity"), says("Usage", "0x3C"));
  EXPECT_THAT(console.execute("SetProcessAffinity 15"), fails("Usage", "0x3C"));
  EXPECT_THAT(console.execute("GetProcessAffinity"), says("CPUs 2-5 (0x3C)"));
}

TEST_F(Commands, NamesChooseAmongTheCpusThatTheRequestMayUse) {
  console.execute("SetProcessAffinity 0-3");
  EXPECT_THAT(console.execute("PinTaskWorkers largest-cache"), says("CPUs 0-3"));
  EXPECT_THAT(console.execute("PinTaskWorkers efficiency"),
              fails("no efficiency core among CPUs 0-3"));
  EXPECT_THAT(console.execute("SetProcessAffinity efficiency"), says("CPUs 8-11"));
}

TEST_F(Commands, AKindThatTheOsDoesNotReportIsCalledUnknown) {
  const FakeMachine plain{Topology{cores(4)}};
  detail::add_placement_commands(console, *plain.placement);
  EXPECT_THAT(console.execute("PinTaskWorkers performance"), fails("unknown"));
}

TEST_F(Commands, SetReservedCoresSaysWhichKindItGaveUp) {
  EXPECT_THAT(console.execute("SetReservedCores 5"),
              says("1 performance core and 4 efficiency cores", "CPUs 6-11", "has CPUs 0-5"));
  EXPECT_THAT(console.execute("SetReservedCores -1"), says("has CPUs 0-11"));
}

TEST_F(Commands, PinThreadAndIsolateCanBeTurnedOff) {
  EXPECT_THAT(console.execute("PinThread \"render thread\" 3"), says("Render Thread to CPU 3"));
  EXPECT_EQ(machine.mask(render.os_id), "3");
  EXPECT_THAT(console.execute("PinThread \"Render Thread\" OFF"), says("CPUs 0-11"));
  EXPECT_THAT(console.execute("Isolate"), says("Game on CPUs 4-5"));
  EXPECT_THAT(console.execute("Isolate off"), says("4 threads", "CPUs 0-11"));
}

TEST_F(Commands, ListThreadsAndTopologyShowWhoRunsWhere) {
  machine.start_foreign();
  ASSERT_THAT(console.execute_script("SetReservedCores 2\nPinTaskWorkers 4-8\nPinThread Game 0\n"
                                     "PinThread \"Render Thread\" 1-2"),
              says());
  EXPECT_EQ(console.execute("ListThreads").text, R"(Thread         Id  CPUs
worker         3   4-8   <task-worker>
worker         4   4-8   <task-worker>
Game           1   0
Render Thread  2   1-2
foreign        5   0-9)");
  EXPECT_EQ(console.execute("Topology").text, R"(12 CPUs on 8 cores. The process has CPUs 0-9.
Core  CPUs  Kind         Cache       NUMA  Threads
0     0-1   performance  #0 512 KiB  0     Game, Render Thread
1     2-3   performance  #0 512 KiB  0     Render Thread
2     4-5   performance  #1 96 MiB   0     2 workers
3     6-7   performance  #1 96 MiB   0     2 workers
4     8     efficiency   #0 512 KiB  1     2 workers
5     9     efficiency   #0 512 KiB  1     -
6     10    efficiency   #1 96 MiB   1     (other software)
7     11    efficiency   #1 96 MiB   1     (other software))");
}

}  // namespace
}  // namespace takt::test
