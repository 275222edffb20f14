#pragma once

#include <cstddef>
#include <cstdint>

#include "os/os.hpp"
#include "task/node.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// The work that one wait may run: its goal, and whatever that depends on. See README.md.
///
/// It walks back from the goal, and leaves a watch on each node that it passes. The watch marks the
/// node as seen, and comes back when there is work in it, so no part of the graph is walked twice.
class Search {
 public:
  Search(Context& context, Node& goal, os::Deadline deadline) noexcept;
  ~Search();
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;

  [[nodiscard]] bool is_reached() const noexcept;
  /// Whether the goal is a task that waits for prerequisites.
  [[nodiscard]] bool is_goal_blocked() const noexcept;
  /// Reached, or out of time.
  [[nodiscard]] bool is_over() const noexcept;

  /// Runs a little related work. False if there is none now; the thread is unparked when there is.
  /// @throws Error if some of it can never run, because the caller is in its way.
  bool run_some();

  /// Whether `run_some` has something to look at.
  [[nodiscard]] bool has_news() const noexcept;

  /// Has the thread unparked when the goal is reached.
  void watch_goal() { watch(goal_, false); }

 private:
  [[nodiscard]] Handoff handoff() const noexcept {
    return deadline_ == os::never ? Handoff::allowed : Handoff::forbidden;
  }

  bool follow(std::size_t index);
  bool run_at_hand(Node& node);
  bool run_if_ready(Node& node);
  bool look_into(Node& node, bool optional);
  bool look_into_queue(Node& node, bool may_refuse);
  void refuse_if_on_own_stack(Node& node, State state) const;

  void add_prerequisites(Node& node, bool optional);
  void add_members(Group& group, bool optional);
  void keep_unseen_leads(std::size_t first);
  void reserve_leads(std::size_t count);

  bool watch(Node& node, bool optional);
  void read_mail();
  void sort_inbox() noexcept;
  void throw_away(Waiter& watch) noexcept;
  [[nodiscard]] Search* wait_numbered(std::uint64_t number) const noexcept;

  Context& context_;
  Node& goal_;
  os::Deadline deadline_;
  Search* outer_;
  std::uint64_t number_;
  std::size_t first_lead_;   // in the context's trail
  Waiter* mail_ = nullptr;   // watches that have come back
  Waiter* spare_ = nullptr;  // allocated before a node is locked
  bool has_begun_ = false;
};

}  // namespace takt::detail
