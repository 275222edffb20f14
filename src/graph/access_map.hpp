#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory_resource>
#include <span>
#include <vector>

#include "graph/blueprint.hpp"

namespace takt::detail {

/// For each byte, the node that wrote it last, and the nodes that have read it since.
class AccessMap {
 public:
  /// An earlier node that a new one must follow.
  struct Conflict {
    NodeIndex node;
    bool is_by_item;  ///< Both use the very same object, and only element by element.
  };

  explicit AccessMap(std::pmr::memory_resource& memory);

  /// Adds the next node, and appends its conflicts to `found`, perhaps more than once each. A
  /// conflict is left out if it follows from the others on the same bytes.
  void add(NodeIndex node, std::span<const Use> uses, std::pmr::vector<Conflict>& found);

 private:
  static constexpr std::size_t no_reader = ~std::size_t{0};

  struct User {
    NodeIndex node = no_node;
    const Use* each = nullptr;  // its use, if that goes element by element
  };
  /// The lists share their tails, so a segment is split without copying its readers.
  struct Reader {
    User user;
    std::size_t older;
  };
  /// Bytes that have the same history. They reach from its key up to the next segment's.
  struct Segment {
    User writer;
    std::size_t newest_reader = no_reader;
  };
  using Segments = std::pmr::map<std::uintptr_t, Segment>;

  Segments::iterator split_at(std::uintptr_t address);
  void find_conflicts(const Use& use, std::pmr::vector<Conflict>& found);
  void write(NodeIndex node, const Use& use);
  void read(NodeIndex node, const Use& use);

  Segments segments_;
  std::pmr::vector<Reader> readers_;
};

}  // namespace takt::detail
