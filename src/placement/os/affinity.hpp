#pragma once

// Everything that placement asks of the operating system. One source file per OS implements it.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <vector>

#include "takt/cpu_set.hpp"

namespace takt::detail {

using ThreadId = std::uint64_t;

/// The affinity masks of this process and its threads.
class Affinity {
 public:
  virtual ~Affinity() = default;

  /// What the process was given, as far as can be told now. Empty if takt cannot place threads.
  [[nodiscard]] virtual CpuSet launch_cpus() const = 0;
  /// Where the process's threads may run now.
  [[nodiscard]] virtual CpuSet process_cpus() const = 0;
  /// Those of `cpus` that are online and, as far as can be told, in the cpuset. Both can change.
  [[nodiscard]] virtual CpuSet available(const CpuSet& cpus) const = 0;
  /// `cpus` in as few parts as possible, none empty, such that each can be one thread's mask.
  [[nodiscard]] virtual std::vector<CpuSet> groups(const CpuSet& cpus) const = 0;

  /// May miss threads that start, or are listed next to one that ends, during the call.
  [[nodiscard]] virtual std::vector<ThreadId> threads() const = 0;
  /// Empty if it has none.
  [[nodiscard]] virtual std::string name_of(ThreadId thread) const = 0;
  /// None if it has ended.
  [[nodiscard]] virtual std::optional<CpuSet> cpus_of(ThreadId thread) const = 0;

  /// May apply only a part of `cpus`. Gives `std::errc::no_such_process` if the thread has ended.
  [[nodiscard]] virtual std::error_code set_cpus(ThreadId thread, const CpuSet& cpus) = 0;
  /// Sets the process's own mask, where there is such a thing. That may overwrite every thread's.
  [[nodiscard]] virtual std::error_code set_process_cpus(const CpuSet& cpus) = 0;
  /// Returns once any thread that one of `moved` was starting, with its old mask, can be listed.
  virtual void await_children(std::span<const ThreadId> moved) const = 0;
};

std::unique_ptr<Affinity> native_affinity();

}  // namespace takt::detail
