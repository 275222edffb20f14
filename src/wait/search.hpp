#pragma once

#include <cstddef>

#include "dependency/needs.hpp"
#include "memory/heap_allocator.hpp"
#include "task/activation_node.hpp"
#include "thread/context.hpp"
#include "wait/subgoals.hpp"
#include "wait/subscriptions.hpp"

namespace takt::detail {

class Group;

/// Finds what one wait's goal needs. It runs nothing. See README.md.
///
/// It walks back from the goal, and subscribes to each node that it passes. The subscription marks
/// the node as seen, and brings it back when it changes, so no part of the graph is walked twice.
class Search {
 public:
  /// A needed node, and the reason why it is needed.
  struct Entry {
    NodeRef node;
    SubgoalId subgoal{};
    bool is_subscribed = false;
  };

  /// With `fork`, the goal is the caller's own activation, of which only the helpers of that loop
  /// or join are needed.
  Search(Context& context, Node& goal, const ForkJob* fork);

  /// Forgets all that it has found, and begins again from the goal.
  void restart();
  /// For a wait that runs nothing: has the thread woken when the goal ends.
  void subscribe_to_goal_alone();

  /// A thorough search also follows what the goal may not need, and what lies behind many other
  /// threads' waits. Otherwise it postpones those.
  void set_thorough(bool thorough);
  /// Empties the thread's inbox, and may restart if a needed task has been cancelled.
  void collect_notices();
  /// Takes in the nodes that the collected notices say have changed.
  void read_notices();
  [[nodiscard]] bool has_notice() const noexcept { return subscriptions_.has_notice(); }

  [[nodiscard]] bool has_unexplored() const noexcept { return !unexplored_.empty(); }
  void explore_next();

  /// A node in which there may be pool work: a ready task, a group, an activation with forks, or a
  /// pipe. Null if there is none. It stays until `drop_candidate`, as it may have more.
  [[nodiscard]] const Entry* candidate() const noexcept {
    return candidates_.empty() ? nullptr : &candidates_.back();
  }
  void drop_candidate();

  /// The subgoals of the named threads' queues that hold needed tasks. Some may have lapsed.
  [[nodiscard]] HeapVector<SubgoalId>& named_queues() noexcept { return named_queues_; }
  [[nodiscard]] Subgoals& subgoals() noexcept { return subgoals_; }

  /// Whether the goal is held up by something that takt cannot see behind, such as an event.
  [[nodiscard]] bool is_held_up_outside() noexcept;

  /// Whether it has come upon the caller's own stack since this was last asked.
  [[nodiscard]] bool take_sign_of_cycle() noexcept { return std::exchange(met_self_, false); }
  [[nodiscard]] bool has_postponed() const noexcept { return !postponed_.empty(); }

 private:
  void explore(Entry entry, State state);
  void explore_task(Entry entry, State state);
  void explore_event(Node& event, SubgoalId subgoal);
  void explore_group(Entry entry, Group& group);
  void explore_activation(Entry entry);
  void explore_queue(Entry entry);
  void enter_queue(Entry entry, QueueRef queue);
  void enter_wait(ActivationNode& activation, SubgoalId parent);

  /// Keeps `node` until `subscribe_to_added`, which must not be called under a lock.
  void add(Node& node, SubgoalId subgoal) { unexplored_.push_back({retain(node), subgoal}); }
  void subscribe_to_added(std::size_t first);
  bool subscribe(const Entry& entry);
  void add_candidate(Entry entry);
  void add_obstacle(Node& node, SubgoalId subgoal);
  void postpone(Entry entry);
  [[nodiscard]] bool is_obstacle(const Entry& entry) noexcept;

  Context& context_;
  Node& goal_;
  const ForkJob* fork_;
  Subgoals subgoals_;
  Subscriptions subscriptions_;

  // Each is used as a stack.
  HeapVector<Entry> unexplored_;
  HeapVector<Entry> candidates_;
  HeapVector<Entry> postponed_;
  HeapVector<Entry> obstacles_;  // what may hold the goal up outside takt's view
  HeapVector<SubgoalId> named_queues_;

  bool is_thorough_ = false;
  bool met_self_ = false;
  std::size_t steps_ = 0;  // nodes, edges and members looked at since it last began
};

}  // namespace takt::detail
