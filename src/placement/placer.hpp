#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <system_error>
#include <vector>

#include "placement/moves.hpp"
#include "placement/policy.hpp"
#include "takt/detail/thread_control.hpp"
#include "takt/placement.hpp"

namespace takt::detail {

/// What a placement asks of its scheduler.
struct SchedulerHooks {
  /// Returns once the threads that have been started have joined. Only this one is not for
  /// listeners.
  std::function<void()> await_threads;
  std::function<void(std::optional<int>)> limit_workers;
  std::function<void(int, std::optional<int>)> set_cache_group;
  std::function<void(LogLevel, std::string_view)> log;
  std::function<void(bool)> set_workers_apart;
};

/// What came of adopting a policy.
struct Adoption {
  /// If set, the old policy stands and every mask is as it was.
  std::error_code error{};
  std::vector<PlacedThread> refused{};
  /// How many threads were in scope, and the CPUs that they have now.
  int threads = 0;
  CpuSet cpus{};
  /// The CPUs that the workers are pinned to, as far as the OS allows.
  CpuSet worker_cpus{};
  std::string isolation{};
  /// The pinned threads that have been let loose, because the process has none of their CPUs.
  std::vector<std::string> displaced{};
};

/// Keeps every thread's mask in line with a policy, as the policy changes and threads come and go.
class Placer final : public ThreadListener {  // NOLINT(*-virtual-class-destructor): it is final
 public:
  /// Which of the scheduler's threads a request is about.
  using Scope = std::function<bool(const ThreadInfo&)>;
  /// Which other threads it is about.
  enum class Foreign : std::uint8_t {
    none,
    heirs,  ///< Those that inherited a pin from the thread that started them.
    all,    ///< The process mask changes.
  };

  /// `existing` are the scheduler's threads now. They keep their masks when they join.
  Placer(Affinity& os, std::optional<Topology> topology, SchedulerHooks hooks,
         std::span<const ThreadInfo> existing);

  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] const SchedulerHooks& hooks() const { return hooks_; }
  [[nodiscard]] Policy policy() const;
  /// The scheduler's threads, in order of index.
  [[nodiscard]] std::vector<ThreadInfo> members() const;

  /// Moves the threads in scope to where `policy` wants them: all of them, or none.
  Adoption adopt(Policy policy, const Scope& scope, Foreign foreign = Foreign::none);
  /// Drops the policy, and restores every mask that the OS will take.
  void release();

  void thread_joined(const ThreadInfo& thread) noexcept override;
  void thread_leaving(const ThreadInfo& thread) noexcept override;

 private:
  struct Member {
    ThreadInfo info;
    /// The pin that it was given, if any, and what the OS left out of that.
    CpuSet pin{};
    CpuSet trimmed{};
  };

  /// All that a refused request must leave as it was.
  struct State {
    Layout layout;
    /// By thread index.
    std::map<int, Member> members{};
    /// The mask to which each thread returns once the policy lets go of it.
    std::map<ThreadId, CpuSet> homes{};
  };

  enum class IfRefused : std::uint8_t { fail, go_home };

  Adoption apply(Policy policy, const Scope& scope, Foreign foreign, Moves& moves);
  void lay_out(Policy policy);
  void remember_home(ThreadId thread, const CpuSet& now);
  [[nodiscard]] std::vector<CpuSet> homes_of(ThreadId thread, const CpuSet& now) const;
  std::optional<CpuSet> settle(Member& member, IfRefused if_refused, Moves& moves);
  void follow_isolation(Moves& moves);
  void sweep(Moves& moves, Adoption& adoption);
  void release_heirs(Moves& moves);
  [[nodiscard]] bool is_heir(ThreadId thread, const CpuSet& now) const;
  [[nodiscard]] bool has_inherited_a_policy(const ThreadInfo& thread, const CpuSet& now) const;
  [[nodiscard]] const Member* member_with(ThreadId thread) const;
  [[nodiscard]] CpuSet worker_cpus() const;
  void tell_cache_group(const ThreadInfo& thread) const;
  void tell_of_workers();

  Affinity& os_;
  const Machine machine_;
  const SchedulerHooks hooks_;

  // The scheduler's lock of its thread list may be held when this is taken, never the reverse.
  mutable std::mutex mutex_;
  State state_;
  std::optional<int> worker_limit_;
  // The threads that were there before the placement, until they have joined.
  std::set<ThreadId> existing_;
  // A thread that has one of the pins ever given out, and is younger than the first, inherited it.
  std::vector<CpuSet> given_out_;
  std::set<ThreadId> elders_;
};

}  // namespace takt::detail
