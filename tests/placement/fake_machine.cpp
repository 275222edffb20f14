#include "placement/fake_machine.hpp"

#include <cstddef>
#include <sstream>
#include <utility>

#include "placement/os/processor_groups.hpp"

namespace takt::test {
namespace {

using detail::GroupMask;

std::error_code error(std::errc code) { return std::make_error_code(code); }

// What the two kernels have in common.
template <class Base>
class Fake : public Base {
 public:
  explicit Fake(FakeKernel& fake) : kernel(fake) {}

  [[nodiscard]] std::vector<ThreadId> threads() const override {
    std::vector<ThreadId> ids;
    ids.reserve(kernel.masks.size());
    for (const auto& entry : kernel.masks) ids.push_back(entry.first);
    return ids;
  }
  [[nodiscard]] std::string name_of(ThreadId) const override { return "foreign"; }

 protected:
  std::error_code store(ThreadId thread, const CpuSet& set) {
    if (kernel.before_move) kernel.before_move(thread);
    if (!kernel.masks.contains(thread)) return error(std::errc::no_such_process);
    if (kernel.stubborn.contains(thread)) return error(std::errc::operation_not_permitted);
    if ((set & kernel.online).empty()) return error(std::errc::invalid_argument);
    kernel.masks[thread] = set;
    return {};
  }

  FakeKernel& kernel;
};

class FakeLinux final : public Fake<detail::Affinity> {
 public:
  using Fake::Fake;

  [[nodiscard]] CpuSet launch_cpus() const override { return *cpus_of(FakeMachine::main_thread); }
  [[nodiscard]] CpuSet process_cpus() const override {
    CpuSet all;
    for (const auto& entry : kernel.masks) all = all | entry.second;
    return available(all);
  }
  [[nodiscard]] CpuSet available(const CpuSet& set) const override { return set & kernel.online; }
  [[nodiscard]] std::vector<CpuSet> groups(const CpuSet& set) const override {
    std::vector<CpuSet> whole(set.empty() ? 0 : 1, set);
    return whole;
  }
  [[nodiscard]] std::optional<CpuSet> cpus_of(ThreadId thread) const override {
    if (!kernel.masks.contains(thread)) return std::nullopt;
    return available(kernel.masks[thread]);
  }
  std::error_code set_cpus(ThreadId thread, const CpuSet& set) override {
    return store(thread, set & kernel.cpuset);
  }
  std::error_code set_process_cpus(const CpuSet&) override { return {}; }
  void await_children(std::span<const ThreadId> moved) const override {
    if (!moved.empty()) kernel.masks.merge(kernel.unborn);
  }
};

std::uint64_t bits_of(const CpuSet& set, int group) {
  std::uint64_t bits = 0;
  for (int bit = 0; bit < 64; ++bit) bits |= set.contains(64 * group + bit) ? 1ULL << bit : 0;
  return bits;
}

CpuSet set_of(GroupMask mask) {
  return cpus((std::ostringstream{} << "0x" << std::hex << mask.mask).str() +
              std::string(static_cast<std::size_t>(16 * mask.group), '0'));
}

int first_group(const CpuSet& set) { return set.to_vector().front() / 64; }

class FakeWindows final : public Fake<detail::GroupedAffinity> {
 public:
  using Fake::Fake;

 private:
  [[nodiscard]] std::vector<GroupMask> active_groups() const override {
    std::vector<GroupMask> all;
    for (int group = 0; bits_of(kernel.online, group) != 0; ++group) {
      all.push_back({group, bits_of(kernel.online, group)});
    }
    return all;
  }
  [[nodiscard]] detail::ProcessMasks process_masks() const override {
    const int group = first_group(kernel.process);
    for (const auto& entry : kernel.masks) {
      if (first_group(entry.second) != group) return {};
    }
    const int own = kernel.callers_group.value_or(group);
    return {own, bits_of(kernel.process, group), bits_of(kernel.online, own),
            kernel.process.to_vector().back() / 64 != group};
  }
  [[nodiscard]] std::optional<GroupMask> thread_mask(ThreadId thread) const override {
    if (!kernel.masks.contains(thread)) return std::nullopt;
    const int group = first_group(kernel.masks[thread]);
    return GroupMask{group, bits_of(kernel.masks[thread], group)};
  }
  std::error_code set_thread_mask(ThreadId thread, GroupMask mask) override {
    const CpuSet set = set_of(mask);
    return (set - kernel.process).empty() ? store(thread, set) : error(std::errc::invalid_argument);
  }
  std::error_code set_process_mask(std::uint64_t mask) override {
    if (process_masks().process == 0) return error(std::errc::invalid_argument);
    kernel.process = set_of({first_group(kernel.process), mask});
    for (auto& entry : kernel.masks) entry.second = kernel.process;
    return {};
  }
};

CpuSet primary_group_of(const CpuSet& set) {
  return set_of({first_group(set), bits_of(set, first_group(set))});
}

}  // namespace

std::vector<Core> cores(int count, int siblings, int per_cache) {
  std::vector<Core> result;
  for (int i = 0; i < count; ++i) {
    result.push_back({.cache = i / per_cache});
    result.back().cpus.insert(i * siblings, (i + 1) * siblings - 1);
  }
  return result;
}

FakeMachine::FakeMachine(const Topology& topology, Os os, const std::optional<CpuSet>& launch)
    : os_(os) {
  kernel.online = kernel.cpuset = topology.cpus();
  kernel.process = kernel.masks[main_thread] = launch.value_or(topology.cpus());
  std::unique_ptr<detail::Affinity> affinity = std::make_unique<FakeLinux>(kernel);
  if (os == Os::like_windows) {
    kernel.masks[main_thread] = primary_group_of(kernel.process);
    affinity = std::make_unique<FakeWindows>(kernel);
  }
  detail::SchedulerHooks hooks{
      [] {}, [this](std::optional<int> limit) { worker_limit = limit; },
      [this](int thread, std::optional<int> group) { cache_groups[thread] = group; },
      [this](LogLevel level, std::string_view text) {
        (level == LogLevel::info ? infos : warnings).emplace_back(text);
      },
      [this](bool apart) { workers_are_apart = apart; }};
  placement = std::make_unique<detail::PlacementControl>(
      std::move(affinity), topology, std::move(hooks), std::vector<ThreadInfo>{});
}

ThreadId FakeMachine::start_foreign(ThreadId creator) {
  kernel.masks[++last_id_] =
      os_ == Os::like_linux ? kernel.masks.at(creator) : primary_group_of(kernel.process);
  return last_id_;
}

ThreadInfo FakeMachine::join(ThreadRole role, const std::string& name, ThreadId thread) {
  ThreadInfo info{name, role, role == ThreadRole::worker ? next_worker_++ : next_other_++, thread};
  if (detail::is_worker(role)) workers.push_back(info);
  placement->thread_joined(info);
  return info;
}

ThreadInfo FakeMachine::start(ThreadRole role, const std::string& name, ThreadId creator) {
  return join(role, name, start_foreign(creator));
}

void FakeMachine::start_workers(int count, ThreadId creator) {
  for (int i = 0; i < count; ++i) start(ThreadRole::worker, "worker", creator);
}

ThreadInfo FakeMachine::attach(const std::string& name, ThreadId thread) {
  return join(ThreadRole::named, name, thread);
}

PlacementResult FakeMachine::pin(const ThreadInfo& thread, const CpuSet& set) const {
  return placement->pin({thread.index, thread.name}, set);
}

std::string FakeMachine::mask(ThreadId thread) const { return kernel.masks.at(thread).to_string(); }

std::vector<std::string> FakeMachine::worker_masks() const {
  std::vector<std::string> masks;
  masks.reserve(workers.size());
  for (const ThreadInfo& worker : workers) masks.push_back(mask(worker.os_id));
  return masks;
}

}  // namespace takt::test
