#pragma once

#include <array>
#include <cstdint>
#include <mutex>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "base/linked_list.hpp"
#include "dependency/nested_cancellation.hpp"
#include "takt/detail/function_ref.hpp"
#include "task/event_names.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// The events that have not ended. Whatever waits for the world outside waits for one of these, so
/// shutdown need only cancel them.
class Events {
  struct Shard;

 public:
  /// The payload of an event's node.
  class Entry : public LinkedList<Entry>::Link {
   public:
    Entry(Node& node, Shard& shard) noexcept : node_(&node), shard_(&shard) {}

    [[nodiscard]] Node& node() const noexcept { return *node_; }
    void dispose() noexcept;

    /// The top level of the thread that triggers the event as it ends, if it is such an event.
    [[nodiscard]] ActivationNode* ended_by() const noexcept { return ended_by_.load(seq_cst); }
    void set_ended_by(ActivationNode& thread) noexcept { ended_by_.store(&thread, seq_cst); }

    /// Whether it stands for work of another scheduler that runs the user's code. Set before any
    /// other thread knows of the event.
    [[nodiscard]] bool stands_for_body() const noexcept { return stands_for_body_; }
    void set_stands_for_body(bool stands) noexcept { stands_for_body_ = stands; }

    /// Takes over a handle to the node of another scheduler that is to end this event, and cancels
    /// that node if the event ends first.
    void set_source(Node& source) noexcept;

    void add_copy() noexcept { copies_.fetch_add(1, seq_cst); }
    /// True for the last `Event` copy.
    [[nodiscard]] bool drop_copy() noexcept { return copies_.fetch_sub(1, seq_cst) == 1; }
    /// Cancels the event, whose last copy has gone.
    void abandon();

   private:
    Node* node_;
    NestedCancellation abandonment_;
    Shard* shard_;
    Atomic<ActivationNode*> ended_by_{nullptr};
    Atomic<Node*> source_{nullptr};  // `node_` once the event has ended
    Atomic<std::uint32_t> copies_{1};
    bool stands_for_body_ = false;
  };

  /// A new event with one handle, whose holder must see that it ends.
  Node& make(Context& context, Label label);

  /// Holds a lock meanwhile.
  void for_each(FunctionRef<void(Node&)> visit);

  /// Cancels every event, each thread's newest first. False if there were none.
  bool cancel_all(Context& context) noexcept;

 private:
  // An event is listed by the number of the thread that made it, so threads seldom share a mutex.
  struct alignas(cache_line) Shard {
    std::mutex mutex;
    LinkedList<Entry> entries;
  };

  static bool cancel_all_in(Context& context, Shard& shard) noexcept;

  std::array<Shard, 64> shards_;
};

/// Ends an event as done, unless it has ended.
void trigger_event(Context& context, Node& event) noexcept;

}  // namespace takt::detail
