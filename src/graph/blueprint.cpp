#include "graph/blueprint.hpp"

#include "base/errors.hpp"

namespace takt::detail {

Blueprint::Blueprint(std::pmr::memory_resource& memory)
    : bodies_(&memory), nodes_(&memory), uses_(&memory), connections_(&memory) {}

Blueprint::~Blueprint() {
  for (const NodeSpec& spec : nodes_) {
    spec.type->discard(spec.storage);
    if (spec.named != nullptr) spec.named->let_go();
  }
}

NodeIndex Blueprint::add(NodeSpec spec, Body body, std::span<const Use> uses) {
  refuse_if_full(nodes_.size(), "nodes");
  spec.type = body.type;
  spec.storage = static_cast<std::byte*>(bodies_.allocate(body.type->size, body.type->alignment));
  body.construct(spec.storage);
  OnExit undo{[&, earlier_uses = uses_.size()] {
    uses_.resize(earlier_uses);
    spec.type->discard(spec.storage);
  }};
  uses_.insert(uses_.end(), uses.begin(), uses.end());
  spec.uses_end = uses_.size();
  nodes_.push_back(spec);
  undo.dismiss();
  if (spec.named != nullptr) spec.named->keep();
  return size() - 1;
}

void Blueprint::connect(NodeIndex first, NodeIndex second) {
  refuse_if_full(connections_.size(), "edges");
  connections_.push_back({first, second});
}

std::span<const Use> Blueprint::uses_of(NodeIndex node) const noexcept {
  return std::span{uses_}
      .first(nodes_[node].uses_end)
      .subspan(node == 0 ? 0 : nodes_[node - 1].uses_end);
}

std::string Blueprint::name_of(NodeIndex node) const {
  const char* const name = nodes_[node].options.name;
  return name != nullptr ? name : "node " + std::to_string(node);
}

void Blueprint::refuse_if_full(std::size_t count, const char* what) {
  if (count < most_nodes_or_edges) return;
  raise("a graph can have at most " + std::to_string(most_nodes_or_edges) + ' ' + what);
}

}  // namespace takt::detail
