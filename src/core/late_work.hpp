#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "os/os.hpp"
#include "task/job.hpp"

namespace takt::detail {

/// Tells endless work from finite work among the jobs that are submitted while shutdown drains.
///
/// Each such job has a *generation*: one more than that of the task which submitted it, where tasks
/// from before the shutdown have 0. A batch is one generation however large it is, but endless work
/// needs ever more of them. See src/api/README.md.
class LateWork {
 public:
  /// Generations up to this one always run, however long they take. If each task of some endless
  /// work submits `k` more, that is `k` to this power of tasks.
  static constexpr std::uint32_t last_sure_generation = 2;
  /// Divide and conquer stays within this many generations. What goes deeper is a chain.
  static constexpr std::uint32_t last_recursive_generation = 32;
  /// Ends a quick endless chain before its time is up. A finite chain must be shorter.
  static constexpr std::uint32_t last_generation = std::uint32_t{1} << 21;
  /// Bounds the memory of endless work that fans out. It counts jobs that exist at the same time.
  static constexpr std::size_t most_jobs = std::size_t{1} << 21;
  /// How long each kind may go on. Longer cuts off less that was about to end by itself, and delays
  /// the exit of a program with endless work.
  static constexpr std::chrono::seconds recursion_time{10};
  static constexpr std::chrono::seconds chain_time{4};

  /// `job` was submitted by the task `parent`, or if that is null, from outside any task. Without
  /// memory for the record, all but the sure generations are cut off.
  void add(const Job& job, const Job* parent, os::Deadline now) noexcept;
  /// From now on `alias` stands for the same task as `job`.
  void add_alias(const Job& alias, const Job& job) noexcept;

  /// For a job that is about to start: whether it must be cancelled instead.
  [[nodiscard]] bool is_cut_off(const Job& job, os::Deadline now) noexcept;
  /// The same for a job that is about to be submitted from outside any task.
  [[nodiscard]] bool are_outsiders_cut_off(os::Deadline now) noexcept;

  void clear() noexcept;

 private:
  struct Lineage {
    std::uint32_t generation = 0;
    os::Deadline since{};  // when its ancestors passed the sure generations
  };

  // These need the mutex.
  [[nodiscard]] Lineage lineage_of(const Job& job) const noexcept;
  [[nodiscard]] Lineage lineage_of_outsiders(os::Deadline now) noexcept;
  [[nodiscard]] bool judge(Lineage lineage, os::Deadline now) noexcept;
  void store(const Job& job, Lineage lineage) noexcept;

  std::mutex mutex_;  // guards the rest
  // No entry is erased. A later job at the same address is late too, and replaces the entry.
  std::unordered_map<const Job*, Lineage> lineages_;
  std::size_t unsure_jobs_ = 0;  // entries past the sure generations
  std::optional<os::Deadline> first_outsider_;
  std::uint32_t last_allowed_ = last_generation;
};

}  // namespace takt::detail
