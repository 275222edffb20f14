#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <exception>
#include <mutex>
#include <string>
#include <string_view>

#include "named/duty.hpp"
#include "runtime/host_thread.hpp"
#include "runtime/port.hpp"
#include "runtime/roster.hpp"
#include "takt/named_thread.hpp"

namespace takt::detail {

/// Everything behind a `NamedThread`: its queues, who serves them, and its health.
class Host {
 public:
  using Notice = Duty<Context>::Notice;

  Host(Runtime& runtime, std::string_view name, int index, Host* fallback,
       NamedThreadOptions options);

  [[nodiscard]] Runtime& runtime() const noexcept { return ports_[0].runtime(); }
  [[nodiscard]] const ThreadInfo& info() const noexcept { return entry_.info; }
  [[nodiscard]] std::string describe() const { return "named thread \"" + info().name + '"'; }
  [[nodiscard]] const NamedThreadOptions& options() const noexcept { return options_; }
  [[nodiscard]] Port& main() noexcept { return ports_[0]; }
  [[nodiscard]] Port& local() noexcept { return ports_[1]; }
  [[nodiscard]] std::array<Port, 2>& ports() noexcept { return ports_; }
  [[nodiscard]] Duty<Context>& duty() noexcept { return duty_; }
  [[nodiscard]] HostThread& thread() noexcept { return thread_; }

  [[nodiscard]] bool has_work() const noexcept {
    return !ports_[0].queue().empty() || !ports_[1].queue().empty();
  }
  /// Whether its server is in a pump or a wait.
  [[nodiscard]] bool is_served() const noexcept;

  /// Calls `visit` on this host and all that fall back on it, until it gives true.
  template <std::predicate<Host&> Visit>
  bool any_in_family(const Visit& visit) {  // NOLINT(misc-no-recursion): as deep as the fallbacks
    if (visit(*this)) return true;
    for (Host* at = first_dependant_.load(seq_cst); at != nullptr;
         at = at->next_sibling_.load(seq_cst)) {
      if (at->any_in_family(visit)) return true;
    }
    return false;
  }

  void for_each_in_family(std::invocable<Host&> auto visit) {
    any_in_family([&](Host& host) {
      visit(host);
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
    if (duty_.has_any_notice()) [[unlikely]] {
      heed_notices(context);
    }
  }
  /// Makes sure that whoever serves it now knows of its work, present or future.
  void rouse() noexcept;
  void arm_wake_hook() noexcept;
  void call_wake_hook() noexcept;

  void request_return() noexcept;
  [[nodiscard]] bool is_asked_to_return() const noexcept { return asked_to_return_.load(seq_cst); }
  void forget_request_to_return() noexcept { asked_to_return_.store(false, seq_cst); }

  // Health. While it refuses work, whoever finds any in its queues fails or cancels that.

  [[nodiscard]] bool refuses_work() const noexcept { return duty_.refuses_work(); }
  [[nodiscard]] bool is_closed() const noexcept { return duty_.has(Notice::closed); }
  [[nodiscard]] bool has_crashed() const noexcept { return duty_.has(Notice::crashed); }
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
  friend class Hosts;

  void heed_notices(Context& context) noexcept;
  void ring() noexcept;

  std::array<Port, 2> ports_;
  Duty<Context> duty_;

  Roster::Entry entry_;
  NamedThreadOptions options_;
  Host* fallback_;
  Host* older_ = nullptr;
  Atomic<Host*> first_dependant_{nullptr};
  Atomic<Host*> next_sibling_{nullptr};
  Atomic<bool> wake_hook_armed_;
  Atomic<bool> asked_to_return_{false};
  Gate wake_hook_gate_;  // the hook's captures need not outlive the `NamedThread`
  HostThread thread_;

  std::mutex attach_mutex_;
  mutable std::mutex crash_mutex_;  // guards the rest
  std::exception_ptr crash_;
  std::string crash_text_;
};

}  // namespace takt::detail
