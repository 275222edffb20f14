#pragma once

#include <cstdint>

#include "sync/atomic.hpp"
#include "sync/cpu.hpp"

namespace takt::detail {

/// Who serves a named thread's queues, who is in them now, and whom a post must wake. The queues
/// outlive any thread, so starting and stopping one is only a change here. See README.md.
///
/// Every operation is seq_cst: each side writes its own word and then reads the other's.
template <class Thread>
class Duty {
 public:
  explicit Duty(Duty* fallback) noexcept : fallback_(fallback) {}

  /// False if there is a thread already.
  [[nodiscard]] bool attach(Thread* thread) noexcept {
    Thread* none = nullptr;
    return attached_.compare_exchange_strong(none, thread, seq_cst);
  }
  /// The caller must then arm the bell, and ring it if there is work.
  void detach() noexcept { attached_.store(nullptr, seq_cst); }

  [[nodiscard]] Thread* attached() const noexcept { return attached_.load(seq_cst); }

  /// The attached thread, or else the fallback's server.
  [[nodiscard]] Thread* server() const noexcept {
    for (const Duty* duty = this; duty != nullptr; duty = duty->fallback_) {
      if (Thread* const thread = duty->attached()) return thread;
    }
    return nullptr;
  }

  // The baton is the right to take tasks from the queues. A thread that has ceased to be the server
  // keeps it until its present task has returned, so tasks never overlap or change places.

  [[nodiscard]] Thread* holder() const noexcept { return holder_.load(seq_cst); }

  [[nodiscard]] bool take_baton(Thread* thread) noexcept {
    Thread* none = nullptr;
    return holder_.compare_exchange_strong(none, thread, seq_cst);
  }

  /// True if the server is another thread, which the caller must then wake: it may have found the
  /// baton taken, and gone to sleep.
  [[nodiscard]] bool return_baton(const Thread* thread) noexcept {
    holder_.store(nullptr, seq_cst);
    return server() != thread;
  }

  /// Whether `thread` may take a task now, given the baton.
  [[nodiscard]] bool is_open_to(const Thread* thread) const noexcept {
    const Thread* const now = holder();
    return now == thread || (now == nullptr && server() == thread);
  }

  // A thread arms the bell, looks at the queues, and sleeps. A producer pushes, and then looks
  // here.

  /// What a producer has to see to, after its push.
  enum class Notice : std::uint8_t { bell = 1, crashed = 2, closed = 4 };

  [[nodiscard]] bool has_any_notice() const noexcept { return notices_.load(seq_cst) != 0; }
  [[nodiscard]] bool has(Notice notice) const noexcept {
    return (notices_.load(seq_cst) & bit(notice)) != 0;
  }
  [[nodiscard]] bool refuses_work() const noexcept {
    return (notices_.load(seq_cst) & ~bit(Notice::bell)) != 0;
  }
  void put_up(Notice notice) noexcept { notices_.fetch_or(bit(notice), seq_cst); }
  /// True if it was up. For the bell, the caller must then wake both the holder and the server.
  bool take_down(Notice notice) noexcept {
    return (notices_.fetch_and(~bit(notice), seq_cst) & bit(notice)) != 0;
  }

 private:
  static constexpr std::uint32_t bit(Notice notice) { return static_cast<std::uint32_t>(notice); }

  // Read with every post and every task, and seldom written.
  alignas(cache_line) Atomic<std::uint32_t> notices_{bit(Notice::bell)};
  Atomic<Thread*> attached_{nullptr};
  Duty* fallback_;

  alignas(cache_line) Atomic<Thread*> holder_{nullptr};
};

}  // namespace takt::detail
