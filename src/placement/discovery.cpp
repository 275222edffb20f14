// The only file that speaks to hwloc. It is used to read the machine and never to bind, because its
// process binding overwrites pins, fails while threads come and go, and can silently do nothing.

#include "placement/discovery.hpp"

#include <hwloc.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "placement/core_kinds.hpp"
#include "placement/topology_file.hpp"
#include "takt/detail/console_arguments.hpp"
#include "takt/detail/raise.hpp"

namespace takt {
namespace detail {
namespace {

using Hwloc = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Hwloc new_hwloc() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) raise("hwloc could not start");
  return {topology, &hwloc_topology_destroy};
}

Hwloc detected() {
  Hwloc hwloc = new_hwloc();
  // Without the flag, hwloc walks the calling thread over every CPU.
  if (hwloc_topology_set_flags(hwloc.get(), HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) != 0 ||
      hwloc_topology_load(hwloc.get()) != 0) {
    raise("hwloc could not read this machine's topology");
  }
  return hwloc;
}

std::uint64_t cache_bytes(hwloc_topology_t topology, hwloc_obj_type_t level,
                          hwloc_const_cpuset_t cpus) {
  hwloc_obj_t cache = hwloc_get_next_obj_covering_cpuset_by_type(topology, cpus, level, nullptr);
  return cache == nullptr ? 0 : cache->attr->cache.size;
}

std::vector<KindFacts> kinds_of(hwloc_topology_t topology) {
  std::vector<KindFacts> kinds;
  const Bitmap cpus{hwloc_bitmap_alloc(), &hwloc_bitmap_free};
  int rank = 0;
  unsigned count = 0;
  hwloc_info_s* infos = nullptr;
  while (hwloc_cpukinds_get_info(topology, static_cast<unsigned>(kinds.size()), cpus.get(), &rank,
                                 &count, &infos, 0) == 0) {
    KindFacts& kind = kinds.emplace_back();
    if (rank >= 0) kind.rank = rank;
    kind.inner_cache_bytes = {cache_bytes(topology, HWLOC_OBJ_L1CACHE, cpus.get()),
                              cache_bytes(topology, HWLOC_OBJ_L2CACHE, cpus.get())};
    for (const hwloc_info_s& info : std::span{infos, count}) {
      const std::string_view name = info.name;
      const Parsed<int> figure =
          parse_integer(name, info.value, 1, std::numeric_limits<int>::max());
      if (name == "CoreType") kind.core_type = info.value;
      if (name == "LinuxCapacity" && figure) kind.capacity = *figure;
      if (name == "FrequencyMaxMHz" && figure) kind.max_mhz = *figure;
    }
  }
  return kinds;
}

hwloc_obj_t last_level_cache(hwloc_obj_t cpu) {
  hwloc_obj_t cache = nullptr;
  for (hwloc_obj_t above = cpu->parent; above != nullptr; above = above->parent) {
    if (hwloc_obj_type_is_dcache(above->type) != 0) cache = above;
  }
  return cache;
}

std::optional<int> nearest_node(hwloc_obj_t cpu) {
  hwloc_obj_t above = cpu;
  while (above != nullptr && above->memory_first_child == nullptr) above = above->parent;
  while (above != nullptr && above->type != HWLOC_OBJ_NUMANODE) above = above->memory_first_child;
  return above == nullptr ? std::nullopt : std::optional{static_cast<int>(above->os_index)};
}

Topology convert(hwloc_topology_t topology) {
  const std::vector<KindFacts> facts = kinds_of(topology);
  const std::vector<CoreKind> kinds = classify(facts);

  // By object, because the OS's core and cache numbers repeat from one package to the next.
  std::map<hwloc_obj_t, Core> cores;
  std::map<hwloc_obj_t, int> caches;
  hwloc_obj_t cpu = nullptr;
  while ((cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu)) != nullptr) {
    hwloc_obj_t parent = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu);
    Core& core = cores[parent == nullptr ? cpu : parent];
    core.cpus.insert(static_cast<int>(cpu->os_index));
    core.numa_node = nearest_node(cpu);

    hwloc_obj_t cache = last_level_cache(cpu);
    core.cache = caches.try_emplace(cache, static_cast<int>(caches.size())).first->second;
    if (cache != nullptr) core.cache_bytes = cache->attr->cache.size;

    if (const int kind = hwloc_cpukinds_get_by_cpuset(topology, cpu->cpuset, 0); kind >= 0) {
      core.kind = kinds[static_cast<std::size_t>(kind)];
      core.rank = facts[static_cast<std::size_t>(kind)].rank.value_or(0);
    }
  }

  std::vector<Core> list;
  list.reserve(cores.size());
  for (auto& entry : cores) list.push_back(std::move(entry.second));
  return Topology{std::move(list)};
}

}  // namespace

std::optional<Topology> this_machine() {
  const Hwloc hwloc = detected();
  if (hwloc_topology_is_thissystem(hwloc.get()) == 0) return std::nullopt;
  return convert(hwloc.get());
}

}  // namespace detail

Topology Topology::detect() { return detail::convert(detail::detected().get()); }

Topology Topology::load(const std::string& path) {
  const std::string refusal = "cannot read a topology from " + path + ": ";
  const detail::Parsed<std::string> xml = detail::read_topology_file(path);
  if (!xml) detail::raise(refusal + xml.error().reason);
  const detail::Hwloc hwloc = detail::new_hwloc();
  const int size_with_terminator = static_cast<int>(xml->size() + 1);
  if (hwloc_topology_set_xmlbuffer(hwloc.get(), xml->c_str(), size_with_terminator) != 0 ||
      hwloc_topology_load(hwloc.get()) != 0) {
    detail::raise(refusal + detail::why_not_loaded(*xml, HWLOC_VERSION));
  }
  return detail::convert(hwloc.get());
}

}  // namespace takt
