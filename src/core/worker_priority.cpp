#include "core/worker_priority.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "os/os.hpp"
#include "os/realtime.hpp"

namespace takt::detail {

WorkerPriority::WorkerPriority(const Config& config, const ContextTable& contexts) noexcept
    : config_(&config), contexts_(&contexts) {
  if (is_realtime()) os::count_realtime_schedulers(1);
}

WorkerPriority::~WorkerPriority() {
  if (is_realtime()) os::count_realtime_schedulers(-1);
}

void WorkerPriority::apply(Context& worker) noexcept {
  if (config_->worker_priority == ThreadPriority::normal) return;
  os::realtime_roles = is_realtime() ? 1 : 0;
  const std::error_code refusal =
      is_realtime() ? os::enter_realtime() : os::set_thread_priority(config_->worker_priority);
  if (refusal) warn("the priority asked for in Config::worker_priority", refusal);
  worker.worker.has_realtime_level = is_realtime() && !refusal;
  worker.worker.attachments_seen = 0;
  follow_attached_threads(worker);
}

void WorkerPriority::withdraw() const noexcept {
  if (is_realtime()) os::leave_realtime();
}

// Below the driver's level, a thread in between could hold up a worker that the driver waits for.
// Above it, a spinning worker could hold up the driver.
void WorkerPriority::take_their_level(Context& worker) noexcept {
  worker.worker.attachments_seen = attachments_.load(seq_cst);
  if (!worker.worker.has_realtime_level) return;
  std::optional<int> highest;
  contexts_->for_each([&highest](const Context& other) {
    const std::uint64_t thread = other.identity.os_id.load(seq_cst);
    if (thread != 0 && other.identity.named.load(seq_cst) != nullptr)
      highest = std::max(highest, os::realtime_level_of(thread));
  });
  if (!highest) return;
  if (const std::error_code refusal = os::set_realtime_level(*highest))
    warn("to give the workers the real-time level of the attached thread", refusal);
}

void WorkerPriority::warn(const char* request, std::error_code refusal) noexcept {
  if (has_warned_.exchange(true, seq_cst)) return;
  static_cast<void>(guarded([&] {
    write_log(*config_, LogLevel::warning,
              "the OS refused " + std::string{request} + ": " + refusal.message());
  }));
}

}  // namespace takt::detail
