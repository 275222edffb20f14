#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "sync/backoff.hpp"

namespace takt::detail {

/// Decides when a worker sleeps and when one is woken, so that no work waits while a worker that
/// may run is asleep. See README.md.
///
/// A worker is *awake* (and then perhaps *searching*), *asleep*, or blocked, with its place lent.
/// The *target* is how many should be awake while there is work.
class IdleState {
 public:
  /// The counts at one moment.
  class State {
   public:
    explicit State(std::uint64_t word) noexcept : word_(word) {}

    [[nodiscard]] int searching() const noexcept { return field(one_searching); }
    [[nodiscard]] int awake() const noexcept { return field(one_awake); }
    [[nodiscard]] int asleep() const noexcept { return field(one_asleep); }
    [[nodiscard]] int target() const noexcept { return field(one_target); }

    /// Whether another thread should run, for work that `searchers` threads could take.
    [[nodiscard]] bool has_free_place(int searchers = 1) const noexcept {
      return awake() < target() && searching() < searchers;
    }
    /// The same, and a sleeper can be woken for it.
    [[nodiscard]] bool wants_worker(int searchers = 1) const noexcept {
      return has_free_place(searchers) && asleep() > 0;
    }
    /// The same, but nobody is asleep, so it would take a new thread.
    [[nodiscard]] bool lacks_thread(int searchers = 1) const noexcept {
      return has_free_place(std::min(searchers, 1)) && asleep() == 0;
    }
    [[nodiscard]] bool has_surplus() const noexcept { return awake() > target(); }

   private:
    [[nodiscard]] int field(std::uint64_t unit) const noexcept {
      return static_cast<std::uint16_t>(word_ / unit);
    }

    std::uint64_t word_;
  };

  explicit IdleState(int workers) : sleepers_(static_cast<std::size_t>(workers) / bits + 1) {}

  /// Exact after a `full_fence`, and a hint otherwise.
  [[nodiscard]] State state() const noexcept { return State{word_.load(relaxed)}; }

  // For any thread that has published work, and then fenced.

  /// Picks a sleeper if one is wanted, and counts it as awake and searching. The caller unparks it.
  std::optional<int> claim_sleeper(int searchers = 1) noexcept {
    std::uint64_t word = word_.load(relaxed);
    do {
      if (!State{word}.wants_worker(searchers)) return std::nullopt;
    } while (
        !word_.compare_exchange_weak(word, word + one_searching + one_awake - one_asleep, seq_cst));
    return take_lowest_sleeper();
  }

  // A worker calls these for itself. Some can leave work with nobody searching for it. After those
  // the caller must *look again*: fence, look for work, and call `claim_sleeper` if there is some.

  /// A new worker, or one that is no longer blocked, counts itself as awake.
  void take_place() noexcept { word_.fetch_add(one_awake, seq_cst); }

  /// A worker that blocks or ends stops counting as awake. It must look again.
  void lend_place() noexcept { word_.fetch_sub(one_awake, seq_cst); }

  void begin_search() noexcept { word_.fetch_add(one_searching, seq_cst); }

  /// The worker must look again, unless another does so in its place.
  void end_search() noexcept { word_.fetch_sub(one_searching, seq_cst); }

  /// The worker must look again, and then park while `is_asleep`. It wakes as a searcher.
  void fall_asleep(int worker, bool searching) noexcept {
    // The bit is set first, so that a thread which takes a sleeper from the count finds a bit.
    sleepers_[word_of(worker)].bits.fetch_or(bit_of(worker), seq_cst);
    word_.fetch_add(falling_asleep(searching), seq_cst);
  }

  /// The same if too many are awake, so that of several workers who see that, only enough go to
  /// sleep. False if the worker stays as it was.
  [[nodiscard]] bool fall_asleep_if_surplus(int worker, bool searching) noexcept {
    Atomic<std::uint64_t>& set = sleepers_[word_of(worker)].bits;
    set.fetch_or(bit_of(worker), seq_cst);
    for (std::uint64_t word = word_.load(seq_cst); State{word}.has_surplus();) {
      if (word_.compare_exchange_weak(word, word + falling_asleep(searching), seq_cst)) return true;
    }
    if ((set.fetch_and(~bit_of(worker), seq_cst) & bit_of(worker)) != 0) return false;
    word_.fetch_add(falling_asleep(searching), seq_cst);  // it has been woken in another's place
    return true;
  }

  /// Counts a sleeper as awake and searching. False if another thread is waking it, or is about to.
  [[nodiscard]] bool wake_self(int worker) noexcept {
    Atomic<std::uint64_t>& set = sleepers_[word_of(worker)].bits;
    if ((set.fetch_and(~bit_of(worker), seq_cst) & bit_of(worker)) == 0) return false;
    for (std::uint64_t word = word_.load(seq_cst); State{word}.asleep() != 0;) {
      if (word_.compare_exchange_weak(word, word + one_searching + one_awake - one_asleep, seq_cst))
        return true;
    }
    set.fetch_or(bit_of(worker), seq_cst);  // whoever took the count is looking for a bit
    return false;
  }

  [[nodiscard]] bool is_asleep(int worker) const noexcept {
    return (sleepers_[word_of(worker)].bits.load(seq_cst) & bit_of(worker)) != 0;
  }

  /// One thread at a time. The caller must look again.
  void set_target(int target) noexcept {
    const auto change = static_cast<std::uint64_t>(std::int64_t{target} - state().target());
    word_.fetch_add(change * one_target, seq_cst);
  }

 private:
  static constexpr std::uint64_t one_searching = 1;
  static constexpr std::uint64_t one_awake = one_searching << 16;
  static constexpr std::uint64_t one_asleep = one_awake << 16;
  static constexpr std::uint64_t one_target = one_asleep << 16;
  static constexpr std::size_t bits = 64;

  struct Sleepers {
    Atomic<std::uint64_t> bits{0};
  };

  static std::uint64_t falling_asleep(bool searching) noexcept {
    return one_asleep - one_awake - (searching ? one_searching : 0);
  }
  static std::size_t word_of(int worker) noexcept {
    return static_cast<std::size_t>(worker) / bits;
  }
  static std::uint64_t bit_of(int worker) noexcept {
    return std::uint64_t{1} << (static_cast<std::size_t>(worker) % bits);
  }

  // It picks the lowest index, so that the same few threads stay warm, and standby threads stay
  // asleep.
  int take_lowest_sleeper() noexcept {
    for (Backoff backoff;; backoff.pause()) {
      for (std::size_t at = 0; at < sleepers_.size(); ++at) {
        Atomic<std::uint64_t>& word = sleepers_[at].bits;
        for (std::uint64_t set = word.load(relaxed); set != 0;) {
          if (word.compare_exchange_weak(set, set & (set - 1), seq_cst)) {
            return static_cast<int>(at * bits) + std::countr_zero(set);
          }
        }
      }
    }
  }

  alignas(cache_line) Atomic<std::uint64_t> word_{0};
  alignas(cache_line) std::vector<Sleepers> sleepers_;
};

}  // namespace takt::detail
