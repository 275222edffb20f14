#include "core/settings.hpp"

#include <algorithm>
#include <string>

#include "base/errors.hpp"
#include "os/os.hpp"

namespace takt::detail {
namespace {

constexpr int least_default_max_workers = 64;

void check_range(const char* setting, int value, int least, int most) {
  if (value >= least && value <= most) return;
  raise("Config::" + std::string{setting} + " is " + std::to_string(value) + ", but must be from " +
        std::to_string(least) + " to " + std::to_string(most));
}

}  // namespace

Config checked(Config config) {
  if (config.workers < 0) check_range("workers", config.workers, 0, most_threads_of_a_kind);
  const int max_workers = config.max_workers.value_or(
      std::min(most_threads_of_a_kind,
               std::max({least_default_max_workers, os::usable_cpus(), config.workers})));
  check_range("max_workers", max_workers, 0, most_threads_of_a_kind);
  if (!config.max_workers) check_range("workers", config.workers, 0, most_threads_of_a_kind);
  check_range("max_standby", config.max_standby, 0, most_threads_of_a_kind);
  check_range("max_blocking", config.max_blocking, 0, most_threads_of_a_kind);
  config.max_background =
      std::min(config.max_background.value_or(most_threads_of_a_kind), most_threads_of_a_kind);
  check_range("max_background", *config.max_background, 1, most_threads_of_a_kind);
  config.max_workers = max_workers;
  // A move is a system call, and the OS gives a real-time thread a CPU at once without one.
  if (config.worker_priority == ThreadPriority::realtime) config.migration = Migration::off;
  if (config.memory == nullptr) config.memory = std::pmr::new_delete_resource();
  return config;
}

int default_workers() { return std::clamp(os::usable_cpus() - 1, 1, most_threads_of_a_kind); }

}  // namespace takt::detail
