#pragma once

// A placement over a made-up OS and scheduler, for machines that no test can run on.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <takt/placement.hpp>
#include <vector>

#include "placement/control.hpp"
#include "placement/cpus.hpp"

namespace takt::test {

using detail::ThreadId;

/// `count` cores of `siblings` CPUs each, numbered in a row, with `per_cache` cores to a cache.
std::vector<Core> cores(int count, int siblings = 1, int per_cache = 1024);

/// What a made-up kernel knows. Tests change it at will.
struct FakeKernel {
  std::map<ThreadId, CpuSet> masks;
  /// Linux trims masks to the online CPUs and the cpuset. Windows refuses any outside `process`.
  CpuSet online;
  CpuSet cpuset;
  CpuSet process;
  /// Where Windows 11 runs the calling thread, if not in the primary group.
  std::optional<int> callers_group;
  /// These refuse every mask.
  std::set<ThreadId> stubborn;
  /// Runs before each change of a thread's mask.
  std::function<void(ThreadId)> before_move;
  /// Threads that have their mask, but are not listed until their creator is waited for.
  std::map<ThreadId, CpuSet> unborn;
};

class FakeMachine {
 public:
  enum class Os : std::uint8_t { like_linux, like_windows };
  static constexpr ThreadId main_thread = 1;

  /// The process has one thread, on `launch` or else every CPU.
  explicit FakeMachine(const Topology& topology, Os os = Os::like_linux,
                       const std::optional<CpuSet>& launch = {});
  FakeMachine(const FakeMachine&) = delete;
  FakeMachine& operator=(const FakeMachine&) = delete;

  ThreadId start_foreign(ThreadId creator = main_thread);
  ThreadInfo start(ThreadRole role, const std::string& name, ThreadId creator = main_thread);
  void start_workers(int count, ThreadId creator = main_thread);
  ThreadInfo attach(const std::string& name, ThreadId thread = main_thread);
  /// Pins by the name of a thread that has joined.
  PlacementResult pin(const ThreadInfo& thread, const CpuSet& set) const;

  /// Masks as text, which a failing test prints well.
  [[nodiscard]] std::string mask(ThreadId thread) const;
  [[nodiscard]] std::vector<std::string> worker_masks() const;

  FakeKernel kernel;
  std::optional<int> worker_limit;
  bool workers_are_apart = false;
  std::map<int, std::optional<int>> cache_groups;
  std::vector<std::string> infos;
  std::vector<std::string> warnings;
  std::vector<ThreadInfo> workers;
  std::unique_ptr<detail::PlacementControl> placement;

 private:
  ThreadInfo join(ThreadRole role, const std::string& name, ThreadId thread);

  Os os_;
  ThreadId last_id_ = main_thread;
  int next_worker_ = 0;
  int next_other_ = 1000;
};

}  // namespace takt::test
