#include "graph/dot.hpp"

#include <string_view>

#include "base/utf8.hpp"
#include "graph/links.hpp"

namespace takt::detail {
namespace {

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

std::string dot_of(const Blueprint& blueprint) {
  std::string dot = "digraph takt {\n";
  for (NodeIndex node = 0; node < blueprint.size(); ++node) {
    const NodeSpec& spec = blueprint[node];
    dot += "  n" + std::to_string(node) + " [label=\"" + dot_escaped(blueprint.name_of(node));
    if (spec.named != nullptr) dot += "\\non " + dot_escaped(spec.named->info().name);
    dot += spec.is_loop() ? "\", shape=box3d];\n" : "\", shape=box];\n";
  }
  const GraphLinks links = links_of(blueprint);
  for (const GraphLink& link : links.all) {
    dot += "  n" + std::to_string(link.first) + " -> n" + std::to_string(link.second);
    dot += link.is_carried ? " [label=\"carried\", style=dashed];\n" : ";\n";
  }
  return dot + "}\n";
}

}  // namespace takt::detail
