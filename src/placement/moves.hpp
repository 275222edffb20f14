#pragma once

#include <map>
#include <optional>
#include <span>
#include <system_error>
#include <vector>

#include "placement/os/affinity.hpp"

namespace takt::detail {

/// The changes that one request makes to masks: each read back, and all of them reversible.
class Moves {
 public:
  explicit Moves(Affinity& os) : os_(os) {}

  /// The mask that `thread` had when these moves first looked at it. None if it has ended.
  std::optional<CpuSet> before(ThreadId thread);
  /// Gives `thread` the first of `choices` that the OS accepts, and returns its mask after that.
  /// None if it has ended, which is no error, or if the OS accepts no choice.
  std::optional<CpuSet> move(ThreadId thread, std::span<const CpuSet> choices);
  /// Changes the process's own mask. False if the OS refuses.
  bool move_process(const CpuSet& from, const CpuSet& to);

  /// The first refusal by the OS, if any.
  [[nodiscard]] std::error_code error() const { return error_; }
  [[nodiscard]] const std::vector<ThreadId>& refused() const { return refused_; }

  /// Puts every mask back. A thread whose own is no longer possible gets `fallback`.
  void undo(const CpuSet& fallback);

 private:
  Affinity& os_;
  std::map<ThreadId, CpuSet> before_;
  std::optional<CpuSet> process_before_;
  std::vector<ThreadId> refused_;
  std::error_code error_;
};

}  // namespace takt::detail
