#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "base/atomic.hpp"
#include "base/linked_list.hpp"
#include "sync/spin_lock.hpp"
#include "task/node.hpp"

namespace takt::detail {

class Activation;
class ActivationNode;

/// The running activations that one node cannot end without: those of a group's jobs, of a queue's
/// tasks, or of the threads that help a loop. Each is listed only once it has forked or waited.
class ActivationList {
 public:
  struct Entry : LinkedList<Entry>::Link {
    ActivationNode* activation = nullptr;
    ActivationList* list = nullptr;
  };

  void add(Entry& entry) noexcept {
    const std::lock_guard lock{lock_};
    entries_.add(entry);
  }
  void remove(Entry& entry) noexcept {
    const std::lock_guard lock{lock_};
    entries_.remove(entry);
  }

  /// Holds a lock meanwhile, so `visit` may retain what it is given.
  void for_each(std::invocable<ActivationNode&> auto visit) {
    const std::lock_guard lock{lock_};
    for (Entry* at = entries_.newest(); at != nullptr; at = LinkedList<Entry>::older(*at)) {
      visit(*at->activation);
    }
  }

 private:
  SpinLock lock_;
  LinkedList<Entry> entries_;
};

/// What other threads can see of a running task: its forks, its helpers, and what it waits for.
///
/// An `Activation` lives on its thread's stack, where nobody else may look. When it first forks or
/// waits, it is *published* as one of these. Being a node, this can be retained, and can have
/// waiters. See src/wait/README.md.
class ActivationNode : public Node {
 public:
  /// The wait that the activation is in.
  struct CurrentWait {
    Node* goal = nullptr;      // null if it is in none
    std::uint64_t number = 0;  // tells this wait from the thread's others
    bool is_timed = false;
    bool in_destructor = false;
    Label waiter{};  // the task, for an error message
  };

  /// `activation` and `job` are null for a thread's top level, outside any task.
  ActivationNode(Context& context, Activation* activation, const Job* job) noexcept
      : Node(Kind::activation), context_(&context), activation_(activation), job_(job) {}

  [[nodiscard]] Context& context() const noexcept { return *context_; }
  /// Only for a thread that holds one of its forks, which keeps the activation from returning.
  [[nodiscard]] Activation* activation() const noexcept { return activation_; }
  [[nodiscard]] bool began_with(const Job& job) const noexcept { return job_ == &job; }

  /// The activation above it on its thread's stack, and those that run its forks elsewhere.
  [[nodiscard]] ActivationList& children() noexcept { return children_; }

  /// Holds a lock meanwhile, so `read` may retain the goal.
  auto read_wait(std::invocable<const CurrentWait&> auto read) {
    const std::lock_guard lock{lock_};
    return read(wait_);
  }
  [[nodiscard]] bool is_in_wait(std::uint64_t number) {
    return read_wait([number](const CurrentWait& wait) { return wait.number == number; });
  }
  /// Whether it is in a `BlockingScope`, or otherwise blocked where its scheduler cannot see.
  [[nodiscard]] bool is_blocking() noexcept {
    const std::lock_guard lock{lock_};
    return blocking_scopes_ != 0;
  }

  /// What ends with the last of the task's `complete_after` children so far, retained; or null.
  [[nodiscard]] Node* retain_last_child() noexcept {
    const std::lock_guard lock{lock_};
    if (last_child_ != nullptr) last_child_->retain();
    return last_child_;
  }
  /// Takes over a reference to `child`, and returns the one that it held before. The caller must
  /// then notify the task's waiters.
  [[nodiscard]] Node* exchange_last_child(Node* child) noexcept {
    const std::lock_guard lock{lock_};
    return std::exchange(last_child_, child);
  }
  /// Only once the body has returned, so that nobody adds a child.
  [[nodiscard]] bool has_last_child() const noexcept { return last_child_ != nullptr; }

  // For its own thread, which must then notify this node's waiters, or those of the list's owner.

  /// Returns the wait before.
  CurrentWait exchange_wait(const CurrentWait& wait) noexcept {
    const std::lock_guard lock{lock_};
    return std::exchange(wait_, wait);
  }
  void begin_blocking() noexcept {
    const std::lock_guard lock{lock_};
    ++blocking_scopes_;
  }
  void end_blocking() noexcept {
    const std::lock_guard lock{lock_};
    if (blocking_scopes_ != 0) --blocking_scopes_;
  }

  void join_list(ActivationList& list) noexcept {
    ActivationList::Entry& entry = entries_[lists_joined_++];
    entry.activation = this;
    entry.list = &list;
    list.add(entry);
  }
  void leave_lists() noexcept {
    while (lists_joined_ != 0) {
      ActivationList::Entry& entry = entries_[--lists_joined_];
      entry.list->remove(entry);
    }
  }

 private:
  Context* context_;
  Activation* activation_;
  const Job* job_;  // only compared
  ActivationList children_;

  // Its entries in up to three lists: that of the activation below it on the stack, that of its
  // group or its fork's origin, and that of its queue.
  std::array<ActivationList::Entry, 3> entries_{};
  std::uint8_t lists_joined_ = 0;

  SpinLock lock_;  // guards the rest
  int blocking_scopes_ = 0;
  CurrentWait wait_;
  Node* last_child_ = nullptr;
};

/// A branch of a join, or an invitation to a loop: a job in a thread's deque of forks.
class ForkJob : public RawJob {
 public:
  ForkJob(Step step, Label label, ActivationNode& origin) noexcept
      : RawJob(step, label), origin_(&origin) {}

  /// The activation that called the join or the loop.
  [[nodiscard]] ActivationNode& origin() const noexcept { return *origin_; }
  [[nodiscard]] bool comes_from(const ActivationNode& origin) const noexcept {
    return origin_ == &origin;
  }

 private:
  ActivationNode* origin_;
};

}  // namespace takt::detail
