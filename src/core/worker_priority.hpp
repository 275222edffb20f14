#pragma once

#include <system_error>

#include "base/atomic.hpp"
#include "takt/config.hpp"
#include "thread/context_table.hpp"

namespace takt::detail {

/// Gives the pool's threads `Config::worker_priority`, and logs the first refusal.
///
/// Real-time workers start at the lowest real-time level, and then take that of the driver's
/// thread. They look it up themselves, as that thread may make no such system call.
class WorkerPriority {
 public:
  WorkerPriority(const Config& config, const ContextTable& contexts) noexcept;
  ~WorkerPriority();
  WorkerPriority(const WorkerPriority&) = delete;
  WorkerPriority& operator=(const WorkerPriority&) = delete;

  // On a thread of the pool.

  /// As it starts.
  void apply(Context& worker) noexcept;
  /// As it ends.
  void withdraw() const noexcept;
  /// As it wakes, before it has any job.
  void follow_attached_threads(Context& worker) noexcept {
    if (worker.worker.attachments_seen != attachments_.load(seq_cst)) take_their_level(worker);
  }

  /// A thread has attached to a named thread of a real-time scheduler.
  void note_attachment() noexcept { attachments_.fetch_add(1, seq_cst); }

 private:
  [[nodiscard]] bool is_realtime() const noexcept {
    return config_->worker_priority == ThreadPriority::realtime;
  }
  void take_their_level(Context& worker) noexcept;
  void warn(const char* request, std::error_code refusal) noexcept;

  const Config* config_;
  const ContextTable* contexts_;
  Atomic<unsigned> attachments_{0};
  Atomic<bool> has_warned_{false};
};

}  // namespace takt::detail
