#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "base/atomic.hpp"
#include "sync/backoff.hpp"
#include "takt/task.hpp"

namespace takt::detail {

/// Where a node is in its life. README.md draws the transitions.
enum class Phase : std::uint8_t {
  blocked,    ///< Some prerequisites have not ended.
  ready,      ///< In a deque. Any thread may claim it.
  in_queue,   ///< In an ordered queue. Only that queue's consumer may claim it to run.
  running,    ///< Claimed: one thread owns its body, and will end it.
  finishing,  ///< Its body has returned, and it waits for `complete_after` children.
  done,
  failed,
  cancelled,
};

/// How urgent a node is now. See "Priorities" in src/dependency/README.md.
struct Urgency {
  Priority priority = Priority::normal;
  bool is_own_high = false;  ///< The user has made this very task `high`.
  bool is_set = false;       ///< `set_priority` has reached it.

  [[nodiscard]] static Urgency launched_at(Priority priority) noexcept {
    return {priority, priority == Priority::high, false};
  }
  friend bool operator==(Urgency, Urgency) = default;
};

/// One value of a node's state word.
class State {
 public:
  /// The most prerequisites that the word can count.
  static constexpr std::uint32_t max_pending = (1U << 24) - 1;

  State(Phase phase, std::uint32_t pending, std::uint32_t handles, Urgency urgency = {}) noexcept
      : word_(static_cast<Word>(phase) + pending * one_pending + handles * one_handle +
              bits_of(urgency)) {}

  [[nodiscard]] Phase phase() const noexcept { return static_cast<Phase>(word_ & phase_bits); }
  [[nodiscard]] bool has_started() const noexcept { return phase() >= Phase::running; }
  [[nodiscard]] bool has_ended() const noexcept { return phase() >= Phase::done; }
  [[nodiscard]] bool awaits_edges() const noexcept {
    return phase() == Phase::blocked || phase() == Phase::finishing;
  }
  [[nodiscard]] Status status() const noexcept {
    return has_ended() ? static_cast<Status>((word_ & phase_bits) - status_offset)
                       : Status::pending;
  }

  /// How many of its edges have not been signalled. It means nothing while the node is queued.
  [[nodiscard]] std::uint32_t pending() const noexcept {
    return static_cast<std::uint32_t>(word_ / one_pending) & max_pending;
  }
  [[nodiscard]] std::uint32_t handles() const noexcept {
    return static_cast<std::uint32_t>(word_ / one_handle);
  }

  [[nodiscard]] Priority priority() const noexcept {
    return static_cast<Priority>((word_ & priority_bits) / one_priority);
  }
  [[nodiscard]] Urgency urgency() const noexcept {
    return {priority(), (word_ & own_high) != 0, (word_ & priority_set) != 0};
  }
  /// For a queued node: whether a change of priority has left an entry for it at `priority`.
  [[nodiscard]] bool has_leftover(Priority priority) const noexcept {
    return (word_ & leftover(priority)) != 0;
  }

  // These give changed values, for `AtomicState::reset` and `AtomicState::revise`.

  [[nodiscard]] State in(Phase phase) const noexcept {
    return State{(word_ & ~phase_bits) | static_cast<Word>(phase)};
  }
  [[nodiscard]] State with(Urgency urgency) const noexcept {
    return State{(word_ & ~(priority_bits | own_high | priority_set)) | bits_of(urgency)};
  }
  [[nodiscard]] State with_leftover(Priority priority, bool exists) const noexcept {
    return State{exists ? word_ | leftover(priority) : word_ & ~leftover(priority)};
  }
  [[nodiscard]] State with_upstream_failed() const noexcept {
    return State{word_ | upstream_failed};
  }

  /// The node has waiters, whose threads must be told when it changes.
  [[nodiscard]] bool has_waiters() const noexcept { return (word_ & waited_for) != 0; }
  /// A prerequisite failed or was cancelled, or the node is to be cancelled once they have ended.
  [[nodiscard]] bool has_upstream_failed() const noexcept { return (word_ & upstream_failed) != 0; }
  /// It is running, and its activation has been published.
  [[nodiscard]] bool shows_activation() const noexcept { return (word_ & activation_shown) != 0; }
  /// `cancel` came after it had started, or while it is blocked, `EdgeObservers` follows its edges.
  [[nodiscard]] bool is_asked_to_stop() const noexcept { return (word_ & asked_to_stop) != 0; }

 private:
  friend class AtomicState;
  using Word = std::uint64_t;

  static constexpr Word phase_bits = 7;
  static constexpr Word locked = 1U << 3;
  static constexpr Word waited_for = 1U << 4;
  static constexpr Word upstream_failed = 1U << 5;
  static constexpr Word asked_to_stop = 1U << 6;
  static constexpr Word activation_shown = 1U << 7;
  static constexpr Word one_pending = 1U << 8;
  static constexpr Word marked_for_sweep = Word{1} << 32;
  static constexpr Word one_priority = Word{1} << 33;
  static constexpr Word priority_bits = 3 * one_priority;
  static constexpr Word own_high = Word{1} << 35;
  static constexpr Word priority_set = Word{1} << 36;
  static constexpr Word one_handle = Word{1} << 37;
  static constexpr Word status_offset =
      static_cast<Word>(Phase::done) - static_cast<Word>(Status::done);

  explicit State(Word word) noexcept : word_(word) {}

  static Word bits_of(Urgency urgency) noexcept {
    return static_cast<Word>(urgency.priority) * one_priority |
           (urgency.is_own_high ? own_high : 0) | (urgency.is_set ? priority_set : 0);
  }
  // A queued node has no pending edges, so these use the bits of that count.
  static Word leftover(Priority priority) noexcept {
    return one_pending << static_cast<unsigned>(priority);
  }

  [[nodiscard]] State claimed() const noexcept {
    return State{phase() == Phase::blocked ? word_ : word_ & ~(max_pending * one_pending)}.in(
        Phase::running);
  }

  Word word_;
};

/// A node's state word, and every transition that it can make.
///
/// The word holds a lock for waiters, who must look at a node that they do not own. Every change of
/// phase and every signal waits for it, so nothing that its holder reads can go away.
class AtomicState {
 public:
  /// What signalling edges led to.
  enum class Signal : std::uint8_t {
    more_to_come,
    released,         ///< The node is now in the phase that was asked for.
    upstream_failed,  ///< The caller has claimed it, and must end it without running it.
    finished,         ///< It was finishing. The caller has claimed it, and must end it.
    ended_early       ///< It was claimed while blocked, and that was its last edge.
  };
  struct Signalled {
    Signal signal;
    State state;
  };

  explicit AtomicState(State initial) noexcept : word_(initial.word_) {}

  [[nodiscard]] State load() const noexcept { return State{word_.load(seq_cst)}; }

  /// For a node that no other thread knows of yet.
  void reset(State state) noexcept { word_.store(state.word_, relaxed); }

  void add_handle() noexcept { word_.fetch_add(State::one_handle, relaxed); }  // the caller has one

  /// Returns the state before. Pairs with `end` and itself, to order the result's destruction.
  State drop_handle() noexcept {
    const State now{word_.load(acquire)};
    if (now.handles() == 1 && now.has_ended()) return now;  // nobody will read the count again
    return State{word_.fetch_sub(State::one_handle, acq_rel)};
  }

  /// Claims the node if it is in phase `from`.
  [[nodiscard]] bool claim(Phase from) noexcept {
    return change([from](State now) { return when(now.phase() == from, now.claimed()); }).phase() ==
           from;
  }

  /// For the thread that has taken an entry for the node from a deque of priority `found_at`.
  /// Claims the node if it is ready, unless it has been made less urgent, and so has another entry.
  [[nodiscard]] bool claim_from_deque(Priority found_at) noexcept {
    const State before = change([found_at](State now) {
      return when(now.phase() == Phase::ready,
                  now.priority() <= found_at ? now.claimed() : now.with_leftover(found_at, false));
    });
    return before.phase() == Phase::ready && before.priority() <= found_at;
  }

  /// Claims the node if it has not started. Otherwise sets the flag that asks it to stop.
  [[nodiscard]] bool claim_or_ask_to_stop() noexcept {
    return !change([](State now) {
              return when(true, now.has_started() ? State{now.word_ | State::asked_to_stop}
                                                  : now.claimed());
            }).has_started();
  }

  /// Only sets that flag, in any phase, and even under the lock. False if it was set already.
  [[nodiscard]] bool ask_to_stop() noexcept {
    return !State{word_.fetch_or(State::asked_to_stop, seq_cst)}.is_asked_to_stop();
  }

  /// Counts `edges` prerequisites as ended. After the last, a blocked node goes to phase `next`.
  Signalled signal(std::uint32_t edges, bool upstream_failure, Phase next) noexcept {
    Signalled result{Signal::more_to_come, State{0}};
    change([&](State now) {
      result = after_signal(now, edges, upstream_failure, next);
      return when(true, result.state);
    });
    return result;
  }

  /// Moves a running node to `finishing`, with one pending edge. Returns the state before.
  State await_children() noexcept {
    return change([](State now) {
      return when(true, State{now.in(Phase::finishing).word_ + State::one_pending});
    });
  }

  /// Ends a running node with `status`, and adds `handles`. Returns the state before.
  State end(Status status, std::uint32_t handles) noexcept {
    const auto phase = static_cast<Phase>(static_cast<State::Word>(status) + State::status_offset);
    return change([&](State now) {
      return when(true, State{now.in(phase).word_ + handles * State::one_handle});
    });
  }

  /// Says that `DeadEdges` has listed the node. False if it had already.
  [[nodiscard]] bool mark_for_sweep() noexcept {
    return (word_.fetch_or(State::marked_for_sweep, seq_cst) & State::marked_for_sweep) == 0;
  }
  void unmark_for_sweep() noexcept { word_.fetch_and(~State::marked_for_sweep, seq_cst); }

  State lock() noexcept {
    return change([](State now) { return when(true, State{now.word_ | State::locked}); });
  }

  /// For the holder of the lock, who got `before` from `lock`. `after` differs only in what nobody
  /// else can change meanwhile. Relaxed: `unlock` publishes it.
  void revise(State before, State after) noexcept {
    word_.fetch_xor(before.word_ ^ after.word_, relaxed);
  }

  /// Waits until the lock is free. Whoever takes it afterwards sees what the caller has written.
  void await_unlocked() noexcept {
    change([](State now) { return when(true, now); });
  }

  /// `before` is what `lock` gave. `has_waiters` is the new value of that flag.
  void unlock(State before, bool has_waiters) noexcept {
    const State::Word flips =
        State::locked | (before.has_waiters() != has_waiters ? State::waited_for : 0);
    word_.fetch_xor(flips, seq_cst);
  }
  /// Unlocks, and changes what `shows_activation` says.
  void unlock_and_toggle_activation() noexcept {
    word_.fetch_xor(State::locked | State::activation_shown, seq_cst);
  }

 private:
  static std::optional<State> when(bool condition, State next) noexcept {
    return condition ? std::optional{next} : std::nullopt;
  }

  static Signalled after_signal(State now, std::uint32_t edges, bool upstream_failure,
                                Phase next) noexcept {
    const State state{(now.word_ - edges * State::one_pending) |
                      (upstream_failure ? State::upstream_failed : 0)};
    if (state.pending() != 0) return {Signal::more_to_come, state};
    if (state.phase() == Phase::finishing) return {Signal::finished, state.in(Phase::running)};
    if (state.phase() != Phase::blocked) return {Signal::ended_early, state};
    if (state.has_upstream_failed()) return {Signal::upstream_failed, state.in(Phase::running)};
    return {Signal::released, state.in(next)};
  }

  // Applies `step` to the unlocked word, unless it gives nothing. Returns the state before.
  TAKT_FAST_PATH State change(std::invocable<State> auto step) noexcept {
    State::Word word = word_.load(acquire);  // pairs with the exchange below, if `step` refuses
    for (Backoff backoff;;) {
      if ((word & State::locked) != 0) [[unlikely]] {
        backoff.pause();
        word = word_.load(acquire);
        continue;
      }
      const std::optional<State> next = step(State{word});
      if (!next || word_.compare_exchange_weak(word, next->word_, seq_cst)) return State{word};
    }
  }

  Atomic<State::Word> word_;
};

}  // namespace takt::detail
