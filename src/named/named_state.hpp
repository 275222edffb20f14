#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <exception>
#include <mutex>
#include <string>

#include "named/named_queue.hpp"
#include "queue/consumer_state.hpp"
#include "sync/gate.hpp"
#include "takt/named_thread.hpp"
#include "thread/thread_registry.hpp"

namespace takt::detail {

/// What all threads share of a `NamedThread`: its queues, who serves them, and its health. Its
/// *family* is itself and the named threads that fall back on it.
///
/// Its address stays valid as long as the scheduler, but it passes to a new `NamedThread` once the
/// old one has gone and nothing `keep`s it. See README.md.
class NamedState {
 public:
  using Flag = ConsumerState<Context>::Flag;

  virtual ~NamedState() = default;
  NamedState(const NamedState&) = delete;
  NamedState& operator=(const NamedState&) = delete;

  [[nodiscard]] Runtime& runtime() const noexcept { return *runtime_; }
  [[nodiscard]] const ThreadInfo& info() const noexcept { return entry_.info; }
  [[nodiscard]] std::string describe() const { return "named thread \"" + info().name + '"'; }
  [[nodiscard]] const NamedThreadOptions& options() const noexcept { return options_; }
  [[nodiscard]] NamedQueue& main() const noexcept { return *queues_[0]; }
  [[nodiscard]] NamedQueue& local() const noexcept { return *queues_[1]; }
  [[nodiscard]] const std::array<NamedQueue*, 2>& queues() const noexcept { return queues_; }
  [[nodiscard]] ConsumerState<Context>& consumer() noexcept { return consumer_; }

  [[nodiscard]] bool has_work() const noexcept {
    return !main().commands().empty() || !local().commands().empty();
  }
  /// For whoever may still send it work, or serve it, after its `NamedThread` has gone.
  void keep() const noexcept { main().node().retain(); }
  void let_go() const noexcept { main().node().release(nullptr); }

  /// Whether its server is in a pump or a wait.
  [[nodiscard]] bool is_served() const noexcept;

  /// Calls `visit` on each of its family, until that gives true.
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

  /// In a real-time scheduler, sets a context aside for the next thread that attaches.
  void prepare_for_attach();
  /// The calling thread's context, or the one that was set aside.
  [[nodiscard]] Context& context_for_attach();
  /// @throws Error if this has a thread already, or the thread has a name.
  void attach(Context& context);
  /// Detaches `context`, if it is still attached. Any thread.
  void dismiss(Context& context) noexcept;

  /// The context of the thread that `NamedThread::start` made, while that runs.
  [[nodiscard]] Context* started() const noexcept { return started_.load(seq_cst); }
  void set_started(Context* context) noexcept { started_.store(context, seq_cst); }

  // Waking.

  /// For the thread that has cleared the wake flag.
  void wake_consumers() noexcept;
  /// After its server has changed: makes sure that the new one knows of its work, present or
  /// future, and tells the threads that wait for its tasks.
  void recheck_work() noexcept;
  void arm_wake_hook() noexcept;
  void call_wake_hook() noexcept;
  /// Returns once no call is under way. The hook's captures need not outlive the `NamedThread`.
  void end_wake_hook() noexcept { wake_hook_gate_.shut(); }

  void request_return() noexcept;
  [[nodiscard]] bool is_asked_to_return() const noexcept { return asked_to_return_.load(seq_cst); }
  void forget_request_to_return() noexcept { asked_to_return_.store(false, seq_cst); }

  // Health. named/refusal.hpp has what follows from a change in it.

  [[nodiscard]] bool refuses_work() const noexcept { return consumer_.refuses_work(); }
  [[nodiscard]] bool is_closed() const noexcept { return consumer_.has(Flag::closed); }
  [[nodiscard]] bool has_crashed() const noexcept { return consumer_.has(Flag::crashed); }
  [[nodiscard]] std::string error() const;
  /// What a task that it refuses fails with, or null if that task is cancelled.
  [[nodiscard]] std::exception_ptr refusal() const noexcept;
  /// False if it had crashed already.
  [[nodiscard]] bool set_crashed(const std::exception_ptr& error, std::string text) noexcept;

 protected:
  /// It is closed until `NamedThreads::add` opens it.
  NamedState(Runtime& runtime, NamedState* fallback);
  void set_queues(NamedQueue& main, NamedQueue& local) noexcept { queues_ = {&main, &local}; }

 private:
  friend class NamedThreads;

  /// Retired states, oldest first.
  struct Spares {
    NamedState* first = nullptr;
    NamedState* last = nullptr;
  };

  void open(NamedThreadOptions options) noexcept;
  [[nodiscard]] bool is_unused() const noexcept;

  Runtime* runtime_;
  std::array<NamedQueue*, 2> queues_{};
  ConsumerState<Context> consumer_;

  ThreadRegistry::Entry entry_;
  NamedThreadOptions options_;
  NamedState* fallback_;
  NamedState* older_ = nullptr;
  Atomic<NamedState*> first_dependant_{nullptr};
  Atomic<NamedState*> next_sibling_{nullptr};
  Atomic<Context*> started_{nullptr};
  Atomic<bool> wake_hook_armed_{false};
  Atomic<bool> asked_to_return_{false};
  Gate wake_hook_gate_;

  // Under the mutex of `NamedThreads`.
  Spares spare_dependants_;
  NamedState* next_spare_ = nullptr;
  bool is_retired_ = false;
  bool is_in_family_ = false;  // of its fallback

  SpareContext spare_context_;
  std::mutex dismiss_mutex_;        // the thread may end just as its `NamedThread` is destroyed
  mutable std::mutex crash_mutex_;  // guards the rest
  std::exception_ptr crash_;
  std::string crash_text_;
};

}  // namespace takt::detail
