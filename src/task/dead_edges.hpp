#pragma once

#include <cstddef>
#include <span>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "memory/heap.hpp"
#include "sync/closable_list.hpp"
#include "takt/detail/function_ref.hpp"
#include "task/node.hpp"

namespace takt::detail {

/// An edge is *dead* if its successor has ended early: a cancelled task, or a `when_any` that
/// another edge has won. It keeps the successor's block for as long as it is in the prerequisite's
/// list. This counts a scheduler's dead edges, and unlinks them in sweeps. See README.md.
class alignas(cache_line) DeadEdges {
 public:
  /// Counts an unlinked edge as ended in its successor.
  using Signal = FunctionRef<void(Edge&)>;

  DeadEdges() = default;
  ~DeadEdges();
  DeadEdges(const DeadEdges&) = delete;
  DeadEdges& operator=(const DeadEdges&) = delete;

  /// Notes the pending ones among the `edges` of `node`, which has ended early and which the caller
  /// keeps alive. It sweeps once there are enough to pay for that. `cancel_if_private` gets each
  /// prerequisite first, and gives true if that existed only for this edge, and has now been
  /// cancelled.
  void add(Heap& heap, Node& node, std::span<const Edge> edges, Signal signal,
           FunctionRef<bool(Node&)> cancel_if_private) noexcept;

  /// Call it once a trim period, so that dead edges go even when no more follow them.
  void trim(Heap& heap, Signal signal) noexcept;

 private:
  // A prerequisite that has dead edges. It holds a reference.
  struct Entry {
    Entry* next;
    Node* prerequisite;
  };

  void list(Heap& heap, Node& prerequisite) noexcept;
  void sweep(Heap& heap, Signal signal) noexcept;

  ClosableList<Entry> prerequisites_;  // never closed

  // Relaxed: they only decide when to sweep.
  Atomic<std::size_t> dead_{0};       // edges that were noted since the last sweep
  Atomic<std::size_t> allowance_{0};  // the live edges that the last sweep passed; it decays
};

}  // namespace takt::detail
