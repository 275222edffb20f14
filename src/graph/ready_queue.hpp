#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "base/atomic.hpp"
#include "graph/blueprint.hpp"

namespace takt::detail {

/// The ready nodes of each priority, highest rank first, and among equals in the order in which
/// they were added. It has room for every node. A run guards it with a lock.
class ReadyQueue {
 public:
  ReadyQueue(const Blueprint& blueprint, std::span<const float> ranks)
      : ranks_(ranks),
        storage_(blueprint.size(), blueprint.memory()),
        copies_(blueprint.size(), blueprint.memory()) {
    std::array<std::size_t, 3> counts{};
    for (NodeIndex node = 0; node < blueprint.size(); ++node)
      ++counts[static_cast<std::size_t>(blueprint[node].label().priority)];
    Entry* begin = storage_.data();
    for (std::size_t at = 0; at < heaps_.size(); begin += counts[at++]) heaps_[at] = {begin, begin};
  }

  /// A loop is queued once more for each thread that it invites.
  void push(NodeIndex node, Priority priority) noexcept {
    if (copies_[node]++ != 0) return;
    size_.store(size_.load(relaxed) + 1, relaxed);
    Heap& heap = heaps_[static_cast<std::size_t>(priority)];
    *heap.end++ = {ranks_[node], node};
    std::push_heap(heap.begin, heap.end);
  }

  /// There must be one.
  [[nodiscard]] NodeIndex pop(Priority priority) noexcept {
    Heap& heap = heaps_[static_cast<std::size_t>(priority)];
    const NodeIndex node = heap.begin->node;
    if (--copies_[node] != 0) return node;
    std::pop_heap(heap.begin, heap.end--);
    size_.store(size_.load(relaxed) - 1, relaxed);
    return node;
  }

  /// Needs no lock. Relaxed: a wrong answer only changes which ready node starts first.
  [[nodiscard]] bool seems_empty() const noexcept { return size_.load(relaxed) == 0; }

 private:
  struct Entry {
    float rank;
    NodeIndex node;

    friend bool operator<(Entry a, Entry b) noexcept {
      return a.rank < b.rank || (a.rank <= b.rank && a.node > b.node);
    }
  };
  struct Heap {
    Entry* begin;
    Entry* end;
  };

  std::span<const float> ranks_;
  std::pmr::vector<Entry> storage_;
  std::pmr::vector<std::uint32_t> copies_;
  std::array<Heap, 3> heaps_{};
  Atomic<std::size_t> size_{0};
};

}  // namespace takt::detail
