#include <hwloc.h>

#include <cstddef>
#include <fstream>
#include <takt/detail/console_text.hpp>
#include <tuple>

#include "placement/fake_machine.hpp"
#include "placement/printers.hpp"
#include "support/misuse.hpp"
#include "support/scratch_file.hpp"

namespace takt::test {
namespace {

struct Kind {
  const char* cpus;
  std::string fact{};
  std::string value{};
  int rank = -1;
};

// The XML that hwloc writes for one of its synthetic descriptions.
std::string xml_of(const char* description, std::vector<Kind> kinds = {}) {
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  EXPECT_EQ(hwloc_topology_set_synthetic(topology, description), 0);
  hwloc_topology_load(topology);
  for (Kind& kind : kinds) {
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(set, kind.cpus);
    hwloc_info_s info{kind.fact.data(), kind.value.data()};
    hwloc_cpukinds_register(topology, set, kind.rank, kind.fact.empty() ? 0 : 1, &info, 0);
    hwloc_bitmap_free(set);
  }
  const ScratchFile file{""};
  EXPECT_EQ(hwloc_topology_export_xml(topology, file.path().c_str(), 0), 0);
  hwloc_topology_destroy(topology);
  std::string xml;
  std::getline(std::ifstream{file.path()}, xml, '\0');
  return xml;
}

Topology loaded(const std::string& xml) { return Topology::load(ScratchFile{xml}.path()); }

Topology synthetic(const char* description, std::vector<Kind> kinds = {}) {
  return loaded(xml_of(description, std::move(kinds)));
}

std::string replaced(std::string text, std::string_view old, std::string_view by) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += by.size())
    text.replace(at, old.size(), by);
  return text;
}

TEST(Topology, GivesUpWholeCoresInOrderOfTheirLowestCpu) {
  const Topology machine = synthetic("pack:2 core:2 pu:2(indexes=0,4,2,6,1,5,3,7)");
  EXPECT_EQ(machine.without_last_cores(1), cpus("0-2,4-6"));
  EXPECT_EQ(machine.without_last_cores(2), cpus("0-1,4-5"));
  EXPECT_EQ(machine.without_last_cores(99), cpus("0,4"));
  EXPECT_EQ(machine.without_last_cores(0), cpus("0-7"));
  EXPECT_EQ(machine.without_last_cores(-1), cpus("0-7"));
  EXPECT_EQ(machine.within(cpus("1-4")).without_last_cores(1), cpus("1-3"));
  EXPECT_EQ(machine.one_per_core(), cpus("0-3"));
}

TEST(Topology, CoresThatBoostHigherAreNoKindOfTheirOwn) {
  const std::vector<std::vector<Kind>> descriptions{
      {{"0-1,4-7", "FrequencyMaxMHz", "5500"},
       {"2-3", "FrequencyMaxMHz", "5800"},
       {"8-23", "FrequencyMaxMHz", "4300"}},
      {{"0-1,4-7", "LinuxCapacity", "990"},
       {"2-3", "LinuxCapacity", "1024"},
       {"8-23", "LinuxCapacity", "600"}},
      {{"0-7", "CoreType", "IntelCore"},
       {"2-3", "FrequencyMaxMHz", "5800"},
       {"8-23", "CoreType", "IntelAtom"}},
      {{"0-1,4-7", "", "", 1}, {"2-3", "", "", 2}, {"8-23", "", "", 0}}};
  for (const std::vector<Kind>& kinds : descriptions) {
    const Topology machine = synthetic("core:24 pu:1", kinds);
    EXPECT_EQ(machine.of_kind(CoreKind::performance), cpus("0-7")) << kinds[0].fact;
    EXPECT_EQ(machine.of_kind(CoreKind::efficiency), cpus("8-23")) << kinds[0].fact;
  }
}

TEST(Topology, OfThreeCoreTypesOnlyTheFastestIsForPerformance) {
  const Topology machine = synthetic("core:6 pu:1", {{"0-1", "CoreType", "IntelCore", 2},
                                                     {"2-3", "CoreType", "IntelAtom", 1},
                                                     {"4-5", "CoreType", "IntelLowPower", 0}});
  EXPECT_EQ(machine.of_kind(CoreKind::performance), cpus("0-1"));
  EXPECT_EQ(machine.of_kind(CoreKind::efficiency), cpus("2-5"));
}

TEST(Topology, ThreeClassesWithoutFiguresAreToldApartByTheirCaches) {
  std::string xml =
      xml_of("l2:3(size=4096) core:1 pu:1", {{"0", "", "", 2}, {"1", "", "", 1}, {"2", "", "", 0}});
  xml.replace(xml.find("\"4096\"", xml.find("L2Cache")), 6, "\"2048\"");
  EXPECT_EQ(loaded(xml).of_kind(CoreKind::performance), cpus("0"));
}

TEST(Topology, AFileMayHaveAnyLineEndsAndAByteOrderMark) {
  const std::string xml = xml_of("core:2 pu:2");
  EXPECT_EQ(loaded(replaced(xml, "\n", "\r\n")).one_per_core(), cpus("0,2"));
  EXPECT_EQ(loaded(replaced(xml, "\n", "\r")).one_per_core(), cpus("0,2"));
  EXPECT_EQ(loaded("\xEF\xBB\xBF" + xml).one_per_core(), cpus("0,2"));
}

#if defined(__cpp_exceptions)
TEST(Topology, EachFaultOfAFileHasItsOwnMessage) {
  const std::string xml = xml_of("core:2 pu:2");
  TAKT_EXPECT_MISUSE(std::ignore = Topology::load("no-such.xml"), "No such file");
  TAKT_EXPECT_MISUSE(loaded(""), "not hwloc XML");
  TAKT_EXPECT_MISUSE(loaded(replaced(xml, "<", {"<\0", 2})), "UTF-16");
  TAKT_EXPECT_MISUSE(loaded(xml.substr(0, xml.find("</object>"))), "cut short");
  TAKT_EXPECT_MISUSE(loaded("<topology version=\"2.0\">\n<gpu/>\n</topology>\n"), "damaged");
  TAKT_EXPECT_MISUSE(loaded(replaced(xml, "version=\"2.0", "version=\"9.0")),
                     "version 9.0, which hwloc " HWLOC_VERSION " cannot read");
  TAKT_EXPECT_MISUSE(loaded(replaced(xml, "complete_cpuset", "other")),
                     "line 4 has no complete_cpuset");
  TAKT_EXPECT_MISUSE(loaded(replaced(xml, "complete_nodeset", "other")),
                     "line 4 has no complete_nodeset");
}
#endif

TEST(Topology, CoresOfOneDesignAreAllPerformanceCores) {
  const Topology machine = synthetic(
      "core:4 pu:1", {{"0-2", "FrequencyMaxMHz", "4900"}, {"3", "FrequencyMaxMHz", "5100"}});
  EXPECT_EQ(machine.of_kind(CoreKind::performance), cpus("0-3"));
  EXPECT_GT(machine.cores()[3].rank, machine.cores()[0].rank);
}

TEST(Topology, WithoutDataTheKindIsUnknown) {
  EXPECT_EQ(synthetic("pu:4", {{"0-3", "LinuxCapacity", "1024"}}).of_kind(CoreKind::unknown),
            cpus("0-3"));
  EXPECT_EQ(synthetic("core:4 pu:1").of_kind(CoreKind::unknown), cpus("0-3"));
  EXPECT_EQ(synthetic("pu:4", {{"0-3", "", "", 0}}).of_kind(CoreKind::unknown), cpus("0-3"));
}

TEST(Topology, TheLargestCacheFollowsSizeAndNotNumbering) {
  const Topology equal = synthetic("l3:2(size=33554432) l2:2 core:1 pu:2");
  EXPECT_EQ(equal.largest_cache(), cpus("0-7"));
  for (const int large : {0, 1}) {
    std::vector<Core> list = equal.cores();
    for (Core& core : list) {
      EXPECT_EQ(core.cache_bytes, 32U << 20U);
      if (core.cache == large) core.cache_bytes *= 3;
    }
    EXPECT_EQ(Topology{list}.largest_cache(), cpus(large == 0 ? "0-3" : "4-7"));
  }
}

TEST(Topology, FindsTheCpusOfANumaNode) {
  const Topology machine = synthetic("pack:2 [numa] core:2 pu:2");
  EXPECT_EQ(machine.numa_node(0), cpus("0-3"));
  EXPECT_EQ(machine.numa_node(1), cpus("4-7"));
  EXPECT_EQ(machine.numa_node(2), CpuSet{});
}

TEST(Topology, ABadDescriptionIsAnErrorAndNeverThisMachine) {
  TAKT_EXPECT_MISUSE(std::ignore = Topology::load("no-such.xml"), "no-such.xml");
  TAKT_EXPECT_MISUSE(Topology({{.cpus = {1, 2}}, {.cpus = {2}}}), "share CPU 2");
#if defined(__cpp_exceptions)
  TAKT_EXPECT_MISUSE(std::ignore = Topology::load(ScratchFile{"<html/>"}.path()), "not hwloc XML");
#endif
}

// Recordings of real machines are not part of the project, and are checked where they are at hand.
class Recordings : public testing::Test {
 protected:
  void SetUp() override {
    if (!table.is_open()) GTEST_SKIP() << "there is no " TAKT_RECORDINGS;
  }
  static Topology load(std::string_view name) {
    return Topology::load(TAKT_RECORDINGS "/" + std::string{name});
  }

  std::ifstream table{TAKT_RECORDINGS "/expected.tsv"};
};

void expect_clean_isolation(const Topology& topology) {
  FakeMachine machine{topology};
  machine.start_workers(topology.cpus().count() - 1);
  const CpuSet& game = machine.kernel.masks[machine.attach("Game").os_id];
  const CpuSet& render = machine.kernel.masks[machine.start(ThreadRole::named, "Render").os_id];
  const PlacementResult result = machine.placement->isolate();
  EXPECT_THAT(result, applied(topology.cpus() - game - render, topology.cpus().count() + 1));
  EXPECT_NE(game, render);
  EXPECT_THAT(topology.cores(), testing::Contains(testing::Field(&Core::cpus, game)));
  EXPECT_THAT(topology.cores(), testing::Contains(testing::Field(&Core::cpus, render)));
  for (const std::string& mask : machine.worker_masks())
    EXPECT_EQ(cpus(mask) - result.cpus, CpuSet{});
}

TEST_F(Recordings, GiveTheExpectedSets) {
  std::string heading;
  std::getline(table, heading);
  int machines = 0;
  for (std::string line; std::getline(table, line); ++machines) {
    std::map<std::string_view, std::string> row;
    const std::vector<std::string_view> cells = detail::split(line, '\t');
    for (const std::string_view column : detail::split(heading, '\t')) {
      row.emplace(column, cells.at(row.size()));
    }
    SCOPED_TRACE(row["file"]);
    const Topology topology = load(row["file"]);
    std::set<int> caches;
    for (const Core& core : topology.cores()) caches.insert(core.cache);

    EXPECT_EQ(topology.cpus().to_string(), row["allowed"]);
    EXPECT_EQ(std::to_string(topology.cores().size()), row["cores"]);
    EXPECT_EQ(std::to_string(caches.size()), row["l3"]);
    EXPECT_EQ(topology.cores().front().cpus.to_string(), row["first_core"]);
    EXPECT_EQ(topology.cores().back().cpus.to_string(), row["last_core"]);
    FakeMachine machine{topology};
    for (const int count : {4, 2, 1}) {
      const std::string column = "left_" + std::to_string(count);
      const CpuSet left = cpus(row[column]);
      EXPECT_EQ(topology.without_last_cores(count), left);
      EXPECT_THAT(machine.placement->reserve_cores(count), applied(left, 1));
    }
    expect_clean_isolation(topology);
  }
  EXPECT_GT(machines, 0);
}

TEST_F(Recordings, HaveTheirKindsAndCaches) {
  EXPECT_EQ(load("intel-hybrid-i7-1370p.xml").of_kind(CoreKind::performance), cpus("0-11"));
  EXPECT_EQ(load("intel-core-ultra5-225u.xml").of_kind(CoreKind::performance), cpus("0-3"));
  EXPECT_EQ(load("amd-ryzen-ai9-hx370.xml").of_kind(CoreKind::unknown), cpus("0-23"));
  EXPECT_EQ(load("amd-ryzen-ai9-hx370.xml").largest_cache(), cpus("0-3,12-15"));
  EXPECT_EQ(load("amd-2x-epyc-7451.xml").largest_cache(), cpus("0-95"));

  const Topology arm = load("arm-big-little-gb10.xml");
  EXPECT_EQ(arm.of_kind(CoreKind::performance), cpus("5-9,15-19"));
  FakeMachine machine{arm};
  machine.attach("Game");
  EXPECT_THAT(machine.placement->isolate().message, testing::HasSubstr("Game on CPU 19"));
}

}  // namespace
}  // namespace takt::test
