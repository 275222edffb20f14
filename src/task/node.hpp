#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>

#include "base/atomic.hpp"
#include "base/errors.hpp"
#include "memory/heap.hpp"
#include "sync/closable_list.hpp"
#include "takt/detail/body.hpp"
#include "task/job.hpp"
#include "task/state.hpp"

namespace takt::detail {

class ActivationNode;
class Node;
class OrderedQueue;

/// One dependency. It lives in the successor, and is linked into the prerequisite's list.
struct Edge {
  Edge* next;
  Node* successor;
  /// The prerequisite clears this before it signals, unless it failed or was cancelled and the
  /// successor `inherits_failure`; the edge then holds a handle to it. Until it is cleared, the
  /// prerequisite is alive for whoever holds the successor's lock.
  Atomic<Node*> prerequisite;
};

/// The edge by which a finishing node waits for its `complete_after` children.
struct ChildrenEdge {
  Edge edge;
  Status body_status;
};

/// A waiting thread's record on a node. It is sent to that thread's inbox when the node changes.
struct Waiter {
  /// Which part of which of the thread's waits needs the node. Either may have ended long ago.
  struct Owner {
    std::uint64_t wait;
    std::uint32_t subgoal;
    std::uint32_t generation;

    friend bool operator==(const Owner&, const Owner&) = default;
  };

  Waiter* next;
  Context* context;
  Owner owner;
  Node* node;      // retained once the record is sent
  bool wants_end;  // the thread is also woken when the node ends
};

/// A task that can be waited for and depended on. One block holds the node, then its result and
/// callable, then its edges, and last any *trailer*. See README.md.
///
/// *References* keep the block: one for its outcome, one for whoever will start the node (its last
/// edge, then its queue), and one for each waiter that is looking at it. *Handles* keep the outcome
/// beyond the end.
class Node : public Job {
 public:
  /// A blocked node with a reference for starting it, and one for its outcome, unless it is a
  /// reusable group, which never ends. Its body and edges are not yet constructed.
  static Node& make(Heap& heap, Kind kind, Label label, const BodyType& body, std::uint32_t edges,
                    std::uint32_t handles, std::size_t trailer = 0) {
    const std::size_t alignment = std::max(body.alignment, alignof(Node));
    std::byte* const block =
        heap.allocate(edges_offset(body) + edges * sizeof(Edge) + trailer, alignment);
    return *::new (block) Node(kind, label, body, edges, handles);
  }

  /// A node that only holds waiters, with one reference.
  explicit Node(Kind kind) noexcept
      : Job(kind, {}),
        edge_count_high_(0),
        edge_count_low_(0),
        references_(1),
        state_(State{Phase::running, 0, 0}),
        body_(nullptr) {}

  [[nodiscard]] AtomicState& state() noexcept { return state_; }
  [[nodiscard]] Status status() const noexcept { return state_.load().status(); }
  [[nodiscard]] ClosableList<Edge>& successors() noexcept { return successors_; }
  [[nodiscard]] std::size_t edge_count() const noexcept {
    return std::size_t{edge_count_high_} << 16 | edge_count_low_;
  }
  /// Whether it has a use for the outcome of a prerequisite that has failed or been cancelled.
  [[nodiscard]] bool inherits_failure() const noexcept {
    // A `co_await` throws instead.
    if (kind() == Kind::resumption && has_exceptions) return false;
    return kind() != Kind::first_of && kind() != Kind::continuation && state_.load().awaits_edges();
  }

  // These read the `BodyType`. Once the node has ended, its module may be unloaded under a thread
  // that has only a reference.

  [[nodiscard]] std::span<Edge> edges() noexcept {
    return {reinterpret_cast<Edge*>(block() + edges_offset(*body_)), edge_count()};
  }
  [[nodiscard]] std::byte* trailer() noexcept {
    return block() + edges_offset(*body_) + edge_count() * sizeof(Edge);
  }

  // For the thread that has claimed the node, and after it has ended, for holders of a handle.

  [[nodiscard]] const BodyType& body() const noexcept { return *body_; }
  [[nodiscard]] std::byte* storage() noexcept { return block() + body_->offset_after<Node>(); }
  void discard_body() noexcept { body_->discard(storage()); }
  /// A failed node keeps its exception where the result and callable were.
  void set_error(std::exception_ptr error) noexcept {
    ::new (block() + sizeof(Node)) std::exception_ptr(std::move(error));
  }
  [[nodiscard]] const std::exception_ptr& error() noexcept {
    return stored<std::exception_ptr>(block() + sizeof(Node));
  }
  /// A cancelled node keeps a copy of its name there, for the message of `Cancelled`. The copy is
  /// null if no handle could ask for it, or memory has run out.
  void keep_name(Heap& heap) noexcept;
  [[nodiscard]] char* kept_name() noexcept { return stored<char*>(block() + sizeof(Node)); }
  /// Destroys the result, the exception or the copy of the name.
  void destroy_outcome(Status status) noexcept {
    if (status == Status::failed) {
      destroy_stored<std::exception_ptr>(block() + sizeof(Node));
    } else if (status == Status::done && body_->destroy_result != nullptr) {
      body_->destroy_result(storage());
    } else if (status == Status::cancelled && kept_name() != nullptr) {
      Heap::free(nullptr, reinterpret_cast<std::byte*>(kept_name()));
    }
  }

  // Read under the lock, or by whoever will move the node to its next phase.

  /// Where it goes when it is ready; null means the pool. Valid until its body has run.
  [[nodiscard]] OrderedQueue* queue() const noexcept { return next_.queue; }
  void set_queue(OrderedQueue* queue) noexcept { next_.queue = queue; }
  /// Valid while the node is in `Phase::finishing`.
  [[nodiscard]] ChildrenEdge& children_edge() const noexcept { return *next_.children_edge; }
  void set_children(ChildrenEdge& children_edge) noexcept { next_.children_edge = &children_edge; }

  /// The thread that runs the node calls these two. Between them, `queue` is not valid.
  void show_activation(ActivationNode& activation) noexcept {
    state_.lock();
    next_.activation = &activation;
    state_.unlock_and_toggle_activation();
  }
  void hide_activation(OrderedQueue* queue) noexcept {
    state_.lock();
    next_.queue = queue;
    state_.unlock_and_toggle_activation();
  }
  /// Valid under the lock, if the state `shows_activation`.
  [[nodiscard]] ActivationNode& activation() const noexcept { return *next_.activation; }

  /// Only under the lock.
  [[nodiscard]] Waiter*& waiters() noexcept { return waiters_; }
  /// Takes the lock itself, and removes all the waiters.
  [[nodiscard]] Waiter* take_waiters() noexcept;

  /// Relaxed: the caller has a reference, or a lock that keeps one from being released.
  void retain() noexcept { references_.fetch_add(1, relaxed); }

  /// Whether there is a reference besides the caller's.
  [[nodiscard]] bool is_shared() const noexcept { return references_.load(seq_cst) != 1; }

  /// `heap` is the caller's, if it has one.
  TAKT_FAST_PATH void release(Heap* heap) noexcept {
    // Both pair with the `fetch_sub` of other threads. Nobody can add a reference to a node that
    // has only the caller's.
    if (references_.load(acquire) == 1 || references_.fetch_sub(1, acq_rel) == 1) {
      if (waiters_ != nullptr) [[unlikely]] {
        free_waiters(heap);
      }
      Heap::free(heap, block());
    }
  }

  /// Releases the outcome's reference, for a caller that has another, once no edge leads here.
  void release_outcome() noexcept {
    // Pairs with `release`. The rest is relaxed, as the caller's own `release` is still to come.
    if (references_.load(acquire) == 2) return references_.store(1, relaxed);
    references_.fetch_sub(1, relaxed);
  }

  void drop_handle(Heap* heap) noexcept {
    const State before = state_.drop_handle();
    if (before.handles() == 1 && before.has_ended()) drop_outcome(heap, before.status());
  }

 private:
  Node(Kind kind, Label label, const BodyType& body, std::uint32_t edges,
       std::uint32_t handles) noexcept
      : Job(kind, label),
        edge_count_high_(static_cast<std::uint8_t>(edges >> 16)),
        edge_count_low_(static_cast<std::uint16_t>(edges)),
        references_(kind == Kind::reusable_group ? 1 : 2),
        state_(State{Phase::blocked, edges, handles, Urgency::launched_at(label.priority)}),
        body_(&body) {}

  static std::size_t edges_offset(const BodyType& body) noexcept {
    return edges_offset(body.offset_after<Node>() + body.size);
  }
  static std::size_t edges_offset(std::size_t end_of_body) noexcept {
    return round_up(std::max(end_of_body, sizeof(Node) + sizeof(std::exception_ptr)),
                    alignof(Edge));
  }

  std::byte* block() noexcept { return reinterpret_cast<std::byte*>(this); }
  void drop_outcome(Heap* heap, Status status) noexcept;
  void free_waiters(Heap* heap) noexcept;

  // A 24-bit count. A bit-field would be written in bytes and read as a word, which stalls.
  std::uint8_t edge_count_high_;
  std::uint16_t edge_count_low_;
  Atomic<std::uint32_t> references_;
  AtomicState state_;
  ClosableList<Edge> successors_;
  const BodyType* body_;
  union {
    OrderedQueue* queue = nullptr;
    ChildrenEdge* children_edge;
    ActivationNode* activation;
  } next_;
  Waiter* waiters_ = nullptr;
};

/// Holds a node's lock, for a thread that does not own the node but has a reference to it.
class [[nodiscard]] NodeLock {
 public:
  explicit NodeLock(Node& node) noexcept : node_(&node), state_(node.state().lock()) {}
  ~NodeLock() { node_->state().unlock(state_, node_->waiters() != nullptr); }
  NodeLock(const NodeLock&) = delete;
  NodeLock& operator=(const NodeLock&) = delete;

  [[nodiscard]] State state() const noexcept { return state_; }

 private:
  Node* node_;
  State state_;
};

/// Calls `read` with the node's label, whose text lasts meanwhile, or with an empty label if the
/// node has ended. The caller has a reference.
auto read_label(Node& node, std::invocable<Label> auto read) {
  const NodeLock lock{node};
  return read(lock.state().has_ended() ? Label{} : node.label());
}

/// `Task::status`, without a yield point.
inline Status status_of(const Task<>& task) noexcept {
  const Node* const node = Access::node(task);
  return node != nullptr ? node->status() : Status::done;
}

/// Makes an object in a pooled block.
template <class T, class... Args>
T& make_pooled(Heap& heap, Args&&... args) {
  return *::new (heap.allocate(sizeof(T), alignof(T))) T{std::forward<Args>(args)...};
}

template <class T>
void free_pooled(Heap* heap, T& object) noexcept {
  object.~T();
  Heap::free(heap, reinterpret_cast<std::byte*>(&object));
}

}  // namespace takt::detail
