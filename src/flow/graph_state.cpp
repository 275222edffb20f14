#include "flow/graph_state.hpp"

#include <algorithm>
#include <memory>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "core/runtime.hpp"

namespace takt::detail {
namespace {

void refuse_if_full(std::size_t size, const char* what) {
  if (size < GraphState::most_nodes_or_edges) return;
  raise("a graph can have at most " + std::to_string(GraphState::most_nodes_or_edges) + ' ' + what);
}

std::size_t flat_size(std::size_t nodes) {
  return (nodes + 1) * sizeof(GraphState::Vertex) + nodes * sizeof(Atomic<GraphState::Index>);
}

// Graphviz reads backslash escapes and HTML entities even in a plain label.
std::string dot_escaped(std::string_view text) {
  std::string result;
  for (const char c : valid_utf8(text)) {
    switch (c) {
      case '"':
        result += "\\\"";
        break;
      case '\\':
        result += "\\\\";
        break;
      case '&':
        result += "&amp;";
        break;
      case '\n':
        result += "\\n";
        break;
      case '\r':
        result += "&#13;";
        break;
      default:
        result += c;
    }
  }
  return result;
}

}  // namespace

GraphState::GraphState(Runtime& runtime, RawJob::Step step)
    : runtime_(&runtime),
      step_(step),
      bodies_(&runtime.arena()),
      specs_(&runtime.arena()),
      links_(&runtime.arena()),
      successors_(&runtime.arena()),
      roots_(&runtime.arena()) {}

GraphState::~GraphState() {
  free_vertices();
  for (const Spec& spec : specs_) {
    spec.type->discard(spec.storage);
    if (spec.named != nullptr) spec.named->let_go();
  }
}

void GraphState::refuse_if_running(const char* action) const {
  if (status_of(last_run_) != Status::pending) return;
  raise("cannot " + std::string{action} + " a graph that is still running");
}

GraphState::Index GraphState::add(Spec spec, Body body) {
  refuse_if_running("change");
  refuse_if_full(specs_.size(), "nodes");
  spec.type = body.type;
  spec.storage = static_cast<std::byte*>(bodies_.allocate(body.type->size, body.type->alignment));
  body.construct(spec.storage);
  OnExit undo{[&spec] { spec.type->discard(spec.storage); }};
  specs_.push_back(spec);
  undo.dismiss();
  if (spec.named != nullptr) spec.named->keep();
  is_flat_ = false;
  return static_cast<Index>(specs_.size() - 1);
}

void GraphState::connect(Index first, Index second) {
  refuse_if_running("change");
  refuse_if_full(links_.size(), "edges");
  links_.push_back({first, second});
  is_flat_ = false;
}

void GraphState::prepare_run() {
  refuse_if_running("launch");
  if (is_flat_) return;
  flatten();
  refuse_cycles();
  is_flat_ = true;
}

void GraphState::flatten() {
  free_vertices();
  const std::size_t count = specs_.size();
  void* const block = runtime_->arena().allocate(flat_size(count), alignof(Vertex));
  vertices_ = {static_cast<Vertex*>(block), count + 1};
  pending_ = {reinterpret_cast<Atomic<Index>*>(vertices_.data() + vertices_.size()), count};
  std::construct_at(&vertices_[count], nullptr, Label{});
  for (std::size_t at = 0; at < count; ++at) {
    Vertex& vertex = *std::construct_at(&vertices_[at], step_, specs_[at].label());
    vertex.call = specs_[at].named == nullptr ? specs_[at].call : nullptr;
    vertex.storage = specs_[at].storage;
  }

  // A counting sort of the links, which keeps each node's successors in the order of `connect`.
  for (const Link& link : links_) {
    ++vertices_[link.first].first_successor;
    ++vertices_[link.second].predecessors;
  }
  Index end = 0;
  for (Vertex& vertex : vertices_) vertex.first_successor = end += vertex.first_successor;
  successors_.resize(links_.size());
  for (std::size_t at = links_.size(); at-- != 0;) {
    successors_[--vertices_[links_[at].first].first_successor] = links_[at].second;
  }

  roots_.clear();
  for (Index at = 0; at < count; ++at) {
    std::construct_at(&pending_[at], vertices_[at].predecessors);
    if (vertices_[at].predecessors == 0) roots_.push_back(at);
  }
}

void GraphState::free_vertices() noexcept {
  if (vertices_.empty()) return;
  runtime_->arena().deallocate(vertices_.data(), flat_size(pending_.size()), alignof(Vertex));
  vertices_ = {};
}

// A dry run: whatever it does not reach is in a cycle, or behind one.
void GraphState::refuse_cycles() const {
  std::pmr::vector<Index> pending{specs_.size(), &runtime_->arena()};
  for (std::size_t at = 0; at < pending.size(); ++at) pending[at] = vertices_[at].predecessors;
  std::pmr::vector<Index> ready{roots_, &runtime_->arena()};
  for (std::size_t at = 0; at < ready.size(); ++at) {
    for (const Index next : flat().successors_of(vertices_[ready[at]])) {
      if (--pending[next] == 0) ready.push_back(next);
    }
  }
  if (ready.size() != specs_.size()) raise("the graph has a cycle: " + describe_cycle(pending));
}

// Each node that was not reached has a predecessor that was not, so walking back ends in a cycle.
std::string GraphState::describe_cycle(std::span<const Index> pending) const {
  constexpr std::size_t most_named = 32;
  std::vector<Index> before(specs_.size());
  Index start = 0;
  for (const Link& link : links_) {
    if (pending[link.first] != 0) before[start = link.second] = link.first;
  }
  for (std::size_t step = 0; step < specs_.size(); ++step) start = before[start];
  std::vector<Index> cycle{start};
  while (before[cycle.back()] != start) cycle.push_back(before[cycle.back()]);
  std::ranges::reverse(cycle);
  std::ranges::rotate(cycle, std::ranges::min_element(cycle));

  std::string text;
  for (const Index index : std::span{cycle}.first(std::min(cycle.size(), most_named)))
    text += label(index) + " -> ";
  if (cycle.size() > most_named)
    text += "(" + std::to_string(cycle.size() - most_named) + " more) -> ";
  return text + label(cycle.front());
}

std::string GraphState::label(Index index) const {
  const char* const name = specs_[index].options.name;
  return name != nullptr ? name : "node " + std::to_string(index);
}

std::string GraphState::to_dot() const {
  std::string dot = "digraph takt {\n";
  for (Index at = 0; at < specs_.size(); ++at) {
    const Spec& spec = specs_[at];
    dot += "  n" + std::to_string(at) + " [label=\"" + dot_escaped(label(at));
    if (spec.named != nullptr) dot += "\\non " + dot_escaped(spec.named->info().name);
    dot += spec.call != nullptr ? "\", shape=box];\n" : "\", shape=box3d];\n";
  }
  for (const Link& link : links_) {
    dot += "  n" + std::to_string(link.first) + " -> n" + std::to_string(link.second) + ";\n";
  }
  return dot + "}\n";
}

}  // namespace takt::detail
