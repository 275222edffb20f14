#include "graph/access_map.hpp"

#include <iterator>

namespace takt::detail {
namespace {

bool is_write(const Use& use) noexcept {
  return use.kind == UseKind::writes || use.kind == UseKind::writes_each;
}

const Use* if_by_item(const Use& use) noexcept {
  return use.kind == UseKind::reads_each || use.kind == UseKind::writes_each ? &use : nullptr;
}

// Element `i` of a matrix is not element `i` of its first row, so an overlap is not enough.
bool have_same_elements(const Use* one, const Use* other) noexcept {
  return one != nullptr && other != nullptr && one->begin == other->begin && one->end == other->end;
}

}  // namespace

AccessMap::AccessMap(std::pmr::memory_resource& memory) : segments_(&memory), readers_(&memory) {
  segments_.try_emplace(0);
}

// A write forgets the readers, so the node's own reads go in last.
void AccessMap::add(NodeIndex node, std::span<const Use> uses, std::pmr::vector<Conflict>& found) {
  for (const Use& use : uses) find_conflicts(use, found);
  for (const Use& use : uses) {
    if (is_write(use)) write(node, use);
  }
  for (const Use& use : uses) {
    if (!is_write(use)) read(node, use);
  }
}

AccessMap::Segments::iterator AccessMap::split_at(std::uintptr_t address) {
  const auto next = segments_.upper_bound(address);
  return segments_.try_emplace(next, address, std::prev(next)->second);
}

void AccessMap::find_conflicts(const Use& use, std::pmr::vector<Conflict>& found) {
  const auto follow = [&](User earlier) {
    found.push_back({earlier.node, have_same_elements(earlier.each, if_by_item(use))});
  };
  for (auto at = split_at(use.begin), end = split_at(use.end); at != end; ++at) {
    const auto [writer, newest_reader] = at->second;
    bool follows_writer = writer.node == no_node;
    for (std::size_t reader = is_write(use) ? newest_reader : no_reader; reader != no_reader;
         reader = readers_[reader].older) {
      follow(readers_[reader].user);
      follows_writer |= readers_[reader].user.node != writer.node;
    }
    if (!follows_writer) follow(writer);
  }
}

// The bytes become one segment, which keeps the map as small as the objects that are in use.
void AccessMap::write(NodeIndex node, const Use& use) {
  const auto first = split_at(use.begin);
  const auto end = split_at(use.end);
  User writer{node, if_by_item(use)};
  for (auto at = first; at != end; ++at) {
    const User earlier = at->second.writer;
    if (earlier.node == node && !have_same_elements(earlier.each, &use)) writer.each = nullptr;
  }
  first->second = {.writer = writer};
  segments_.erase(std::next(first), end);
}

void AccessMap::read(NodeIndex node, const Use& use) {
  for (auto at = split_at(use.begin), end = split_at(use.end); at != end; ++at) {
    readers_.push_back({{node, if_by_item(use)}, at->second.newest_reader});
    at->second.newest_reader = readers_.size() - 1;
  }
}

}  // namespace takt::detail
