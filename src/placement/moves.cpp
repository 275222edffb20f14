#include "placement/moves.hpp"

#include <tuple>

namespace takt::detail {

std::optional<CpuSet> Moves::before(ThreadId thread) {
  if (const auto found = before_.find(thread); found != before_.end()) return found->second;
  std::optional<CpuSet> cpus = os_.cpus_of(thread);
  if (cpus) before_[thread] = *cpus;
  return cpus;
}

std::optional<CpuSet> Moves::move(ThreadId thread, std::span<const CpuSet> choices) {
  if (!before(thread)) return std::nullopt;
  std::error_code error = std::make_error_code(std::errc::invalid_argument);
  for (const CpuSet& cpus : choices) {
    if (cpus.empty()) continue;
    error = os_.set_cpus(thread, cpus);
    if (!error) return os_.cpus_of(thread);
    if (error == std::errc::no_such_process) return std::nullopt;
  }
  refused_.push_back(thread);
  if (!error_) error_ = error;
  return std::nullopt;
}

bool Moves::move_process(const CpuSet& from, const CpuSet& to) {
  error_ = os_.set_process_cpus(to);
  if (!error_) process_before_ = from;
  return !error_;
}

void Moves::undo(const CpuSet& fallback) {
  // Nothing is left to try if the OS refuses a mask that it has just given out.
  if (process_before_) std::ignore = os_.set_process_cpus(*process_before_);
  for (const auto& [thread, cpus] : before_) {
    if (os_.cpus_of(thread) != cpus && os_.set_cpus(thread, cpus)) {
      std::ignore = os_.set_cpus(thread, fallback);
    }
  }
}

}  // namespace takt::detail
