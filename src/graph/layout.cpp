#include "graph/layout.hpp"

#include <algorithm>
#include <ranges>
#include <string>
#include <utility>

#include "base/errors.hpp"

namespace takt::detail {
namespace {

// Each node that was not reached has a predecessor that was not, so walking back ends in a cycle.
std::string describe_cycle(const Blueprint& blueprint, std::span<const GraphLink> links,
                           std::span<const NodeIndex> pending) {
  constexpr std::size_t most_named = 32;
  std::vector<NodeIndex> before(blueprint.size());
  NodeIndex start = 0;
  for (const GraphLink& link : links) {
    if (pending[link.first] != 0) before[start = link.second] = link.first;
  }
  for (NodeIndex step = 0; step < blueprint.size(); ++step) start = before[start];
  std::vector<NodeIndex> cycle{start};
  while (before[cycle.back()] != start) cycle.push_back(before[cycle.back()]);
  std::ranges::reverse(cycle);
  std::ranges::rotate(cycle, std::ranges::min_element(cycle));

  std::string text;
  for (const NodeIndex node : std::span{cycle}.first(std::min(cycle.size(), most_named)))
    text += blueprint.name_of(node) + " -> ";
  if (cycle.size() > most_named)
    text += "(" + std::to_string(cycle.size() - most_named) + " more) -> ";
  return text + blueprint.name_of(cycle.front());
}

// A dry run, which keeps each node's edges in their order. Whatever it does not reach is in a
// cycle, or behind one.
std::pmr::vector<GraphLink> in_topological_order(const Blueprint& blueprint,
                                                 std::span<const GraphLink> links) {
  std::pmr::memory_resource* const memory = blueprint.memory();
  std::pmr::vector<NodeIndex> pending{blueprint.size(), 0, memory};
  std::pmr::vector<NodeIndex> first_link{blueprint.size(), no_node, memory};
  std::pmr::vector<NodeIndex> next_link{links.size(), no_node, memory};
  for (auto at = static_cast<NodeIndex>(links.size()); at-- != 0;) {
    next_link[at] = std::exchange(first_link[links[at].first], at);
    ++pending[links[at].second];
  }

  std::pmr::vector<GraphLink> sorted{memory};
  sorted.reserve(links.size());
  const auto leave = [&](NodeIndex node) {
    for (NodeIndex at = first_link[node]; at != no_node; at = next_link[at])
      sorted.push_back(links[at]);
  };
  for (NodeIndex node = 0; node < blueprint.size(); ++node) {
    if (pending[node] == 0) leave(node);
  }
  for (std::size_t at = 0; at < sorted.size(); ++at) {  // NOLINT(*-loop-convert): it grows
    if (--pending[sorted[at].second] == 0) leave(sorted[at].second);
  }
  if (sorted.size() != links.size())
    raise("the graph has a cycle: " + describe_cycle(blueprint, links, pending));
  return sorted;
}

std::size_t count_bands(const Blueprint& blueprint, const GraphLinks& links) noexcept {
  std::size_t count = 0;
  for (NodeIndex node = 0; node < blueprint.size(); ++node) {
    if (blueprint[node].is_loop() && links.band_of[node] == node) ++count;
  }
  return count;
}

}  // namespace

GraphLayout::GraphLayout(const Blueprint& blueprint, RawJob::Step step)
    : GraphLayout(blueprint, step, links_of(blueprint)) {}

GraphLayout::GraphLayout(const Blueprint& blueprint, RawJob::Step step, const GraphLinks& links)
    : links_(in_topological_order(blueprint, links.all)),
      vertices_(blueprint.memory()),
      pending_(blueprint.size(), blueprint.memory()),
      successors_(blueprint.memory()),
      roots_(blueprint.memory()),
      loops_(blueprint.memory()),
      bands_(count_bands(blueprint, links), blueprint.memory()) {
  make_vertices(blueprint, step, links);
  make_bands(blueprint, links);
}

void GraphLayout::make_vertices(const Blueprint& blueprint, RawJob::Step step,
                                const GraphLinks& links) {
  vertices_.reserve(std::size_t{blueprint.size()} + 1);
  for (NodeIndex node = 0; node < blueprint.size(); ++node) {
    const NodeSpec& spec = blueprint[node];
    Vertex& vertex = vertices_.emplace_back(step, spec.label());
    vertex.call = spec.named == nullptr ? spec.call : nullptr;
    vertex.storage = spec.storage;
  }
  vertices_.emplace_back(nullptr, Label{});

  // A counting sort of the barriers, which keeps each node's successors in the order of `connect`.
  for (const GraphLink& link : links.all) {
    if (link.is_carried) continue;
    ++vertices_[link.first].first_successor;
    ++vertices_[link.second].predecessors;
  }
  NodeIndex end = 0;
  for (Vertex& vertex : vertices_) vertex.first_successor = end += vertex.first_successor;
  successors_.resize(end);
  for (const GraphLink& link : std::views::reverse(links.all)) {
    if (!link.is_carried) successors_[--vertices_[link.first].first_successor] = link.second;
  }

  for (NodeIndex node = 0; node < blueprint.size(); ++node) {
    pending_[node].store(vertices_[node].predecessors, relaxed);  // published by the launch
    if (vertices_[node].predecessors == 0) roots_.push_back(node);
  }
}

void GraphLayout::make_bands(const Blueprint& blueprint, const GraphLinks& links) {
  for (NodeIndex node = 0; node < blueprint.size(); ++node) {
    const NodeSpec& spec = blueprint[node];
    if (!spec.is_loop()) continue;
    loops_.push_back({.spec = &spec,
                      .call = spec.call_chunk,
                      .storage = spec.storage,
                      .job = &vertices_[node],
                      .node = node});
  }
  const auto band_of = [&links](const LoopNode& loop) { return links.band_of[loop.node]; };
  std::ranges::sort(loops_, {},
                    [&](const LoopNode& loop) { return std::pair{band_of(loop), loop.node}; });

  NodeIndex at = 0;
  for (Band& band : bands_) {
    const NodeIndex first = at;
    for (; at < loops_.size() && band_of(loops_[at]) == loops_[first].node; ++at) {
      loops_[at].band = &band;
      loops_[at].self = LoopSet{1} << (at - first);
      vertices_[loops_[at].node].loop = at;
    }
    band.set_loops(std::span{loops_}.subspan(first, at - first));
  }

  for (const GraphLink& link : std::views::reverse(links_)) {
    if (!link.is_carried) continue;
    LoopNode& source = loops_[vertices_[link.first].loop];
    LoopNode& follower = loops_[vertices_[link.second].loop];
    follower.sources |= source.self;
    source.followers |= follower.self | follower.followers;
  }
}

}  // namespace takt::detail
