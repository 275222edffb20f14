#pragma once

#include <cstdint>

#include "base/atomic.hpp"
#include "base/cpu.hpp"

namespace takt::detail {

/// Who serves a named thread's queues, who is in them now, and whom a post must wake. The queues
/// outlive any thread, so starting and stopping one is only a change here. See README.md.
///
/// Every operation is seq_cst: each side writes its own word and then reads the other's.
template <class Thread>
class ConsumerState {
 public:
  explicit ConsumerState(ConsumerState* fallback) noexcept : fallback_(fallback) {}

  /// False if there is a thread already.
  [[nodiscard]] bool attach(Thread* thread) noexcept {
    Thread* none = nullptr;
    return attached_.compare_exchange_strong(none, thread, seq_cst);
  }
  /// The caller must then set the wake flag, and wake the new server if there is work.
  void detach() noexcept { attached_.store(nullptr, seq_cst); }

  [[nodiscard]] Thread* attached() const noexcept { return attached_.load(seq_cst); }

  /// The attached thread, or else the fallback's server.
  [[nodiscard]] Thread* server() const noexcept {
    for (const ConsumerState* consumer = this; consumer != nullptr;
         consumer = consumer->fallback_) {
      if (Thread* const thread = consumer->attached()) return thread;
    }
    return nullptr;
  }

  // The consumer lock is the right to take tasks from the queues. A thread that has ceased to be
  // the server keeps it until its present task has returned, so tasks never overlap or change
  // order.

  [[nodiscard]] Thread* holder() const noexcept { return holder_.load(seq_cst); }

  [[nodiscard]] bool try_lock(Thread* thread) noexcept {
    Thread* none = nullptr;
    return holder_.compare_exchange_strong(none, thread, seq_cst);
  }

  /// True if the server is another thread, which the caller must then wake: it may have found the
  /// consumer lock taken, and gone to sleep.
  [[nodiscard]] bool unlock(const Thread* thread) noexcept {
    holder_.store(nullptr, seq_cst);
    return server() != thread;
  }

  /// Whether `thread` may take a task now, given the consumer lock.
  [[nodiscard]] bool is_open_to(const Thread* thread) const noexcept {
    const Thread* const now = holder();
    return now == thread || (now == nullptr && server() == thread);
  }

  // A consumer sets the wake flag, looks at the queues, and sleeps. A producer pushes, and then
  // reads the flags.

  /// What a producer must act on after its push.
  enum class Flag : std::uint8_t { wake = 1, crashed = 2, closed = 4 };

  [[nodiscard]] bool has_any_flag() const noexcept { return flags_.load(seq_cst) != 0; }
  [[nodiscard]] bool has(Flag flag) const noexcept {
    return (flags_.load(seq_cst) & bit(flag)) != 0;
  }
  [[nodiscard]] bool refuses_work() const noexcept {
    return (flags_.load(seq_cst) & ~bit(Flag::wake)) != 0;
  }
  void set(Flag flag) noexcept { flags_.fetch_or(bit(flag), seq_cst); }
  /// True if it was set. For the wake flag, the caller must then wake both the holder and the
  /// server.
  bool clear(Flag flag) noexcept {
    return (flags_.fetch_and(~bit(flag), seq_cst) & bit(flag)) != 0;
  }

 private:
  static constexpr std::uint32_t bit(Flag flag) { return static_cast<std::uint32_t>(flag); }

  // Read with every post and every task, and seldom written.
  alignas(cache_line) Atomic<std::uint32_t> flags_{bit(Flag::wake)};
  Atomic<Thread*> attached_{nullptr};
  ConsumerState* fallback_;

  alignas(cache_line) Atomic<Thread*> holder_{nullptr};
};

}  // namespace takt::detail
