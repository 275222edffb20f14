#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/atomic.hpp"
#include "base/cpu.hpp"

namespace takt::detail {

/// Workers that wait to be *called* to a `Source` of work. Each spins on a cache line of its own,
/// so it costs other threads nothing meanwhile. See README.md.
template <class Source>
class OnCallSet {
 public:
  explicit OnCallSet(int workers)
      : members_(static_cast<std::size_t>(workers)), teams_(members_.size() / team_size + 1) {}

  // A worker calls these for itself.

  /// Every operation is `seq_cst`, so this can be one half of a handshake with `call`.
  void join(int worker) noexcept {
    const std::size_t team = static_cast<std::size_t>(worker) / team_size;
    for (std::size_t used = teams_used_.load(seq_cst);
         used <= team && !teams_used_.compare_exchange_weak(used, team + 1, seq_cst);) {
    }
    teams_[team].bits.fetch_or(bit_of(worker), seq_cst);
  }

  /// Whether a call has come since `join`.
  [[nodiscard]] bool is_called(int worker) const noexcept {
    const Member& member = members_[static_cast<std::size_t>(worker)];
    return member.calls.load(seq_cst) > member.times_picked;
  }

  /// Ends what `join` began. Gives the source of the call, or null if none has arrived.
  Source* leave(int worker) noexcept {
    Member& member = members_[static_cast<std::size_t>(worker)];
    if (is_called(worker)) {
      ++member.times_picked;
      return member.source.load(acquire);  // pairs with `call`
    }
    Team& team = teams_[static_cast<std::size_t>(worker) / team_size];
    if ((team.bits.fetch_and(~bit_of(worker), seq_cst) & bit_of(worker)) == 0)
      ++member.times_picked;
    return nullptr;
  }

  // Any thread.

  [[nodiscard]] bool empty() const noexcept {
    return std::ranges::none_of(std::span{teams_}.first(teams_used_.load(seq_cst)),
                                [](const Team& team) { return team.bits.load(seq_cst) != 0; });
  }

  /// Calls up to `count` workers, and returns how many. Threads that call at the same time keep out
  /// of each other's way by passing different values of `start`. With 0 it prefers the lowest
  /// indices.
  int call(Source& source, int count, std::size_t start = 0) noexcept {
    int called = 0;
    const std::size_t used = teams_used_.load(seq_cst);
    for (std::size_t step = 0; step < used && called < count; ++step) {
      const std::size_t team = (start + step) % used;
      for (Bits picked = pick(teams_[team], count - called); picked != 0; picked &= picked - 1) {
        Member& member =
            members_[team * team_size + static_cast<std::size_t>(std::countr_zero(picked))];
        member.source.store(&source, release);  // pairs with `leave`
        member.calls.fetch_add(1, seq_cst);
        ++called;
      }
    }
    return called;
  }

 private:
  using Bits = std::uint32_t;
  // So many workers share a cache line. Fewer meet there less often, and make a caller read more
  // lines.
  static constexpr std::size_t team_size = 8;

  struct alignas(cache_line) Team {
    Atomic<Bits> bits{0};  // those that have joined, and have not been picked
  };

  // A caller may be preempted between picking a worker and calling it. The worker counts both, so
  // that it does not take a late call for a new one.
  struct alignas(cache_line) Member {
    Atomic<std::uint64_t> calls{0};
    Atomic<Source*> source{nullptr};
    std::uint64_t times_picked = 0;  // before the last `join`; only the worker uses it
  };

  static Bits bit_of(int worker) noexcept {
    return Bits{1} << static_cast<std::size_t>(worker) % team_size;
  }

  // Clears up to `count` of the lowest bits, and returns them.
  static Bits pick(Team& team, int count) noexcept {
    for (Bits bits = team.bits.load(seq_cst); bits != 0;) {
      Bits rest = bits;
      for (int left = count; left > 0; --left) rest &= rest - 1;
      if (team.bits.compare_exchange_weak(bits, rest, seq_cst)) return bits & ~rest;
    }
    return 0;
  }

  std::vector<Member> members_;
  std::vector<Team> teams_;
  Atomic<std::size_t> teams_used_{0};
};

}  // namespace takt::detail
