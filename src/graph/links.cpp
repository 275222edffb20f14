#include "graph/links.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "graph/access_map.hpp"
#include "graph/ancestry.hpp"

namespace takt::detail {
namespace {

// Whether they could share a pass. Counts that callables give are compared in each run.
bool are_like_loops(const NodeSpec& first, const NodeSpec& second) {
  if (!first.is_loop() || !second.is_loop()) return false;
  if (first.label().priority != second.label().priority) return false;
  return !first.has_fixed_count || !second.has_fixed_count ||
         first.items(first.storage) == second.items(second.storage);
}

void derive_links(const Blueprint& blueprint, std::pmr::vector<GraphLink>& links) {
  std::pmr::monotonic_buffer_resource scratch{blueprint.memory()};
  const auto ends = [](const GraphLink& link) { return std::pair{link.first, link.second}; };
  std::pmr::vector<GraphLink> connected{links, &scratch};
  std::ranges::sort(connected, {}, ends);

  AccessMap accesses{scratch};
  Ancestry ancestry{blueprint.size(), scratch};
  std::pmr::vector<AccessMap::Conflict> conflicts{&scratch};
  for (NodeIndex node = 0; node < blueprint.size(); ++node) {
    conflicts.clear();
    accesses.add(node, blueprint.uses_of(node), conflicts);
    // The latest node first, and of its conflicts, one that needs a barrier.
    std::ranges::sort(conflicts, {}, [node](AccessMap::Conflict each) {
      return std::pair{node - each.node, each.is_by_item};
    });
    const auto repeated = std::ranges::unique(conflicts, {}, &AccessMap::Conflict::node);
    conflicts.erase(repeated.begin(), repeated.end());

    ancestry.begin_node(node);
    for (const auto [earlier, is_by_item] : conflicts) {
      GraphLink link{earlier, node};
      const bool is_connected = std::ranges::binary_search(connected, ends(link), {}, ends);
      link.is_carried =
          is_by_item && !is_connected && are_like_loops(blueprint[earlier], blueprint[node]);
      if (!ancestry.add(link) || is_connected) continue;
      Blueprint::refuse_if_full(links.size(), "edges");
      links.push_back(link);
    }
  }
}

// Carried edges join loops into a band, or become barriers if that would be too large. Then derived
// barriers between like loops join them too, so that those which are ready together share a pass,
// and each thread keeps to its own items. It is a union-find.
void form_bands(const Blueprint& blueprint, GraphLinks& links) {
  std::pmr::vector<NodeIndex>& parent = links.band_of;
  std::iota(parent.begin(), parent.end(), NodeIndex{0});
  const auto root_of = [&parent](NodeIndex node) {
    while (parent[node] != node) node = parent[node];
    return node;
  };
  std::pmr::vector<std::size_t> sizes{parent.size(), 1, parent.get_allocator()};
  const auto try_to_join = [&](const GraphLink& link) {
    const auto [first, second] = std::minmax({root_of(link.first), root_of(link.second)});
    if (first == second) return true;
    if (sizes[first] + sizes[second] > most_loops_in_band) return false;
    parent[second] = first;
    sizes[first] += sizes[second];
    return true;
  };
  const std::span<GraphLink> derived = std::span{links.all}.subspan(blueprint.connections().size());
  for (GraphLink& link : derived) link.is_carried = link.is_carried && try_to_join(link);
  for (const GraphLink& link : derived) {
    if (are_like_loops(blueprint[link.first], blueprint[link.second])) try_to_join(link);
  }
  for (NodeIndex& band : parent) band = root_of(band);
}

}  // namespace

GraphLinks links_of(const Blueprint& blueprint) {
  const std::span<const GraphLink> connections = blueprint.connections();
  GraphLinks links{.all{connections.begin(), connections.end(), blueprint.memory()},
                   .band_of{blueprint.size(), 0, blueprint.memory()}};
  if (blueprint.has_uses()) derive_links(blueprint, links.all);
  form_bands(blueprint, links);
  return links;
}

}  // namespace takt::detail
