#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <exception>
#include <mutex>
#include <string>
#include <string_view>

#include "api/started_thread.hpp"
#include "named/named_queue.hpp"
#include "queue/consumer_state.hpp"
#include "takt/named_thread.hpp"
#include "thread/thread_registry.hpp"

namespace takt::detail {

/// Everything behind a `NamedThread`: its queues, who serves them, and its health.
class NamedState {
 public:
  using Flag = ConsumerState<Context>::Flag;

  NamedState(Runtime& runtime, std::string_view name, int index, NamedState* fallback,
             NamedThreadOptions options);

  [[nodiscard]] Runtime& runtime() const noexcept { return named_queues_[0].runtime(); }
  [[nodiscard]] const ThreadInfo& info() const noexcept { return entry_.info; }
  [[nodiscard]] std::string describe() const { return "named thread \"" + info().name + '"'; }
  [[nodiscard]] const NamedThreadOptions& options() const noexcept { return options_; }
  [[nodiscard]] NamedQueue& main() noexcept { return named_queues_[0]; }
  [[nodiscard]] NamedQueue& local() noexcept { return named_queues_[1]; }
  [[nodiscard]] std::array<NamedQueue, 2>& named_queues() noexcept { return named_queues_; }
  [[nodiscard]] ConsumerState<Context>& consumer() noexcept { return consumer_; }
  [[nodiscard]] StartedThread& thread() noexcept { return thread_; }

  [[nodiscard]] bool has_work() const noexcept {
    return !named_queues_[0].queue().empty() || !named_queues_[1].queue().empty();
  }
  /// Whether its server is in a pump or a wait.
  [[nodiscard]] bool is_served() const noexcept;

  /// Calls `visit` on this host and all that fall back on it, until it gives true.
  template <std::predicate<NamedState&> Visit>
  bool any_in_family(const Visit& visit) {  // NOLINT(misc-no-recursion): as deep as the fallbacks
    if (visit(*this)) return true;
    for (NamedState* at = first_dependant_.load(seq_cst); at != nullptr;
         at = at->next_sibling_.load(seq_cst)) {
      if (at->any_in_family(visit)) return true;
    }
    return false;
  }

  void for_each_in_family(std::invocable<NamedState&> auto visit) {
    any_in_family([&](NamedState& named) {
      visit(named);
      return false;
    });
  }

  // Who serves it.

  /// @throws Error if either has a partner already.
  void attach(Context& context);
  /// Detaches `context`, if it is still attached. Any thread.
  void dismiss(Context& context) noexcept;

  // Waking.

  void after_push(Context& context) noexcept {
    if (consumer_.has_any_flag()) [[unlikely]] {
      handle_flags(context);
    }
  }
  /// Makes sure that whoever serves it now knows of its work, present or future.
  void recheck_work() noexcept;
  void arm_wake_hook() noexcept;
  void call_wake_hook() noexcept;

  void request_return() noexcept;
  [[nodiscard]] bool is_asked_to_return() const noexcept { return asked_to_return_.load(seq_cst); }
  void forget_request_to_return() noexcept { asked_to_return_.store(false, seq_cst); }

  // Health. While it refuses work, whoever finds any in its queues fails or cancels that.

  [[nodiscard]] bool refuses_work() const noexcept { return consumer_.refuses_work(); }
  [[nodiscard]] bool is_closed() const noexcept { return consumer_.has(Flag::closed); }
  [[nodiscard]] bool has_crashed() const noexcept { return consumer_.has(Flag::crashed); }
  [[nodiscard]] std::string error() const;

  void crash(Context& context, const std::exception_ptr& error, std::string text = {}) noexcept;
  void revive(Context& context) noexcept;
  void close(Context& context) noexcept;
  /// For the end of its `NamedThread`.
  void retire(Context& context) noexcept;

  /// Ends a node instead of running it, and releases it.
  void refuse(Context& context, Node& node) noexcept;
  void purge(Context& context) noexcept;

 private:
  friend class NamedThreads;

  void handle_flags(Context& context) noexcept;
  void ring() noexcept;

  std::array<NamedQueue, 2> named_queues_;
  ConsumerState<Context> consumer_;

  ThreadRegistry::Entry entry_;
  NamedThreadOptions options_;
  NamedState* fallback_;
  NamedState* older_ = nullptr;
  Atomic<NamedState*> first_dependant_{nullptr};
  Atomic<NamedState*> next_sibling_{nullptr};
  Atomic<bool> wake_hook_armed_;
  Atomic<bool> asked_to_return_{false};
  Gate wake_hook_gate_;  // the hook's captures need not outlive the `NamedThread`
  StartedThread thread_;

  std::mutex attach_mutex_;
  mutable std::mutex crash_mutex_;  // guards the rest
  std::exception_ptr crash_;
  std::string crash_text_;
};

}  // namespace takt::detail
