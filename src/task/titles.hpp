#pragma once

// What messages and reports call a node. Its name may be gone as soon as it has ended.

#include <string>

#include "base/errors.hpp"
#include "task/node.hpp"

namespace takt::detail {

[[nodiscard]] inline const char* noun_of(const Node& node) noexcept {
  if (node.kind() == Job::Kind::event) return "event";
  if (node.kind() == Job::Kind::promise) return "promise";
  return node.kind() == Job::Kind::reusable_group ? "group or pipe" : "task";
}

/// As in `event "loaded"`, for a caller that has a reference, and no lock on the node.
[[nodiscard]] inline std::string quoted_node(Node& node) {
  return read_label(node, [&node](Label label) { return quoted_task(label, noun_of(node)); });
}

/// The same for a node that has ended, and to which the caller has a handle.
[[nodiscard]] inline std::string quoted_ended_node(Node& node) {
  const Label label = node.label();
  if (label.name() == nullptr) return quoted_task(label, noun_of(node));
  const char* const name = node.status() == Status::cancelled ? node.kept_name() : nullptr;
  return name != nullptr ? quoted_task(Label{name}, noun_of(node))
                         : std::string{"the "} + noun_of(node);
}

}  // namespace takt::detail
