#pragma once

#include <cstddef>
#include <cstdint>

#include "dependency/needs.hpp"
#include "memory/heap_allocator.hpp"
#include "task/route.hpp"

namespace takt::detail {

/// How surely a wait's goal needs a node. The waiter runs pool work only where that is `certain`.
enum class Need : std::uint8_t {
  certain,      ///< The goal cannot be reached without it.
  possible,     ///< The goal may be reached without it, but a thread is held up by it now.
  alternative,  ///< It leads to one branch of a `when_any`.
};

/// Names a subgoal. The default is the wait's own goal.
struct SubgoalId {
  std::uint32_t index = 0;
  std::uint32_t generation = 0;

  friend bool operator==(SubgoalId, SubgoalId) = default;
};

/// A reason for needing nodes that can lapse before the wait returns. Whatever was found through a
/// subgoal that has lapsed is dropped.
struct Subgoal {
  enum class Kind : std::uint8_t {
    goal,          ///< The wait's own goal, which never lapses.
    wait,          ///< The activation `node` is in a wait.
    first_of,      ///< The `when_any` in `node` has not ended.
    queue,         ///< Needed tasks are in the queue whose waiters `node` bears.
    queue_holder,  ///< One of several things holds up that queue, and any may give way.
  };

  /// What tells one subgoal from another.
  struct Key {
    Kind kind = Kind::goal;
    Need need = Need::certain;
    Node* node = nullptr;
    SubgoalId guard{};  ///< This subgoal lapses with that one, too.

    friend bool operator==(const Key&, const Key&) = default;
  };

  explicit Subgoal(Heap& heap) : queued(heap) {}

  Key key;
  NodeRef reference;  // keeps the key's node
  std::uint32_t generation = 0;
  unsigned depth = 0;             // how many other threads' waits lead here
  std::uint64_t wait_number = 0;  // for a wait
  OrderedQueue* queue = nullptr;  // for a queue,
  HeapVector<NodeRef> queued;     // and the needed tasks that were seen in it
};

/// The subgoals of one wait. A reference to one lasts until the next call of `enter`.
class Subgoals {
 public:
  explicit Subgoals(Heap& heap) : goal_(heap), table_(heap), by_key_(heap), unused_(heap) {}

  struct Entered {
    SubgoalId id;
    bool is_new;
  };
  /// Finds the subgoal that `parent` leads to, or makes it if there is none that still holds.
  Entered enter(SubgoalId parent, Subgoal::Kind kind, Need need, Node& node);

  [[nodiscard]] Subgoal& operator[](SubgoalId id) noexcept {
    return id.index == 0 ? goal_ : table_[id.index - 1];
  }

  /// False once its place has gone to another. It takes no lock.
  [[nodiscard]] bool is_known(SubgoalId id) noexcept {
    return (*this)[id].generation == id.generation;
  }
  /// False once it has lapsed.
  [[nodiscard]] bool holds(SubgoalId id) noexcept { return id.index == 0 || has_reason(id); }

  /// For a queue: a needed task that is still in it, or null.
  [[nodiscard]] Node* next_queued(SubgoalId id) noexcept;

  void clear() noexcept;

 private:
  struct HashKey {
    std::size_t operator()(const Subgoal::Key& key) const noexcept {
      return std::hash<const Node*>{}(key.node) + key.guard.index;
    }
  };

  [[nodiscard]] bool has_reason(SubgoalId id) noexcept;
  [[nodiscard]] SubgoalId guard_for(SubgoalId parent, Subgoal::Kind kind) noexcept;
  [[nodiscard]] std::uint32_t unused_index();

  Subgoal goal_;
  HeapVector<Subgoal> table_;
  HeapMap<Subgoal::Key, std::uint32_t, HashKey> by_key_;
  HeapVector<std::uint32_t> unused_;
};

}  // namespace takt::detail
