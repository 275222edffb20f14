#pragma once

#include <cstddef>
#include <cstdint>

#include "dependency/needs.hpp"
#include "task/node.hpp"
#include "thread/context.hpp"
#include "wait/subgoals.hpp"

namespace takt::detail {

/// The `Waiter` records of one wait: putting them on nodes, and reading those that come back.
///
/// A record is not taken back when its wait returns. It bears the wait's number, by which its
/// thread knows to throw it away, or to use it again.
class Subscriptions {
 public:
  Subscriptions(Context& context, Subgoals& subgoals) noexcept;
  ~Subscriptions();
  Subscriptions(const Subscriptions&) = delete;
  Subscriptions& operator=(const Subscriptions&) = delete;

  /// Has the thread notified of the node's next change, and with `wants_end`, woken as it ends.
  /// False if that was arranged already. Throws what the memory resource throws.
  bool subscribe(Node& node, SubgoalId subgoal, bool wants_end);

  [[nodiscard]] bool has_notice() const noexcept {
    return notices_ != nullptr || !context_.waiting.inbox.empty();
  }

  struct Notice {
    NodeRef node;
    SubgoalId subgoal;
  };
  /// Moves the records in the thread's inbox to the waits that they belong to.
  void collect() noexcept;
  /// One of the notices that have been collected. Its node is null if there is none.
  [[nodiscard]] Notice next_notice() noexcept;

  /// How many of the notices collected since `forget_all` told of a blocked task being cancelled.
  [[nodiscard]] std::size_t cancellations() const noexcept { return cancellations_; }

  /// Disowns every record so far.
  void forget_all() noexcept;

 private:
  [[nodiscard]] Subscriptions* of_wait(std::uint64_t number) const noexcept;
  [[nodiscard]] bool is_abandoned(const Waiter& waiter) const noexcept;

  Context& context_;
  Subgoals& subgoals_;
  Subscriptions* outer_;
  std::uint64_t number_;  // greater than that of every outer wait
  Waiter* notices_ = nullptr;
  std::size_t cancellations_ = 0;
  Waiter* spare_ = nullptr;  // allocated before a node is locked
};

}  // namespace takt::detail
