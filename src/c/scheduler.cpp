#include "takt/scheduler.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "c/arguments.hpp"
#include "c/call.hpp"
#include "c/handles.hpp"
#include "c/text.hpp"
#include "core/settings.hpp"
#include "takt/takt.h"

namespace takt::c {
namespace {

// The core checks these counts too, but without exceptions it would abort.
bool is_count_set(Call& call, int count, const char* argument) noexcept {
  return call.require_range(count, 0, detail::most_threads_of_a_kind, argument) && count != 0;
}

// All but the log, which takes memory.
Config read_config(Call& call, int workers, const takt_scheduler_options& given) noexcept {
  Config config;
  call.require_range(workers, TAKT_DEFAULT_WORKERS, detail::most_threads_of_a_kind, "workers");
  if (workers != TAKT_DEFAULT_WORKERS) config.workers = workers;
  if (is_count_set(call, given.max_workers, "max_workers")) config.max_workers = given.max_workers;
  if (is_count_set(call, given.max_background, "max_background"))
    config.max_background = given.max_background;
  if (is_count_set(call, given.max_blocking, "max_blocking"))
    config.max_blocking = given.max_blocking;
  config.worker_priority = read_thread_priority(call, given.worker_priority, "worker_priority");
  config.migration = read_enum(call, given.no_migration,
                               std::array{Migration::automatic, Migration::off}, "no_migration");
  call.check(given.stack_size <= PTRDIFF_MAX, "stack_size", "is out of range");
  config.stack_size = static_cast<std::size_t>(given.stack_size);
  call.require_range(given.watchdog_ns, 0, TAKT_FOREVER, "watchdog_ns");
  if (given.watchdog_ns != 0) config.watchdog = duration_of(given.watchdog_ns);
  if (given.shuffle_seed != 0) config.shuffle_seed = given.shuffle_seed;
  return config;
}

auto log_through(const takt_scheduler_options& given) noexcept {
  return [log = given.log, data = given.data](LogLevel level, std::string_view text) {
    // A log must not throw, so without memory for the copy the message is lost.
    static_cast<void>(detail::guarded(
        [&] { log(data, level == LogLevel::warning ? 1 : 0, std::string{text}.c_str()); }));
  };
}

}  // namespace
}  // namespace takt::c

namespace c = takt::c;

takt_result takt_scheduler_create(int workers, const takt_scheduler_options* options,
                                  takt_scheduler** scheduler) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  const takt_scheduler_options given = call.read(options);
  takt::Config config = c::read_config(call, workers, given);
  return call.make(scheduler, [&] {
    if (given.log != nullptr) config.log = c::log_through(given);
    return reinterpret_cast<takt_scheduler*>(new takt::Scheduler(std::move(config)));
  });
}

void takt_scheduler_destroy(takt_scheduler* scheduler) { delete c::scheduler_at(scheduler); }

takt_result takt_scheduler_shutdown(takt_scheduler* scheduler, int cancel) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  return call.run([&] { c::scheduler_at(scheduler)->shutdown({.cancel = cancel != 0}); });
}

takt_result takt_scheduler_set_workers(takt_scheduler* scheduler, int workers) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  call.check(workers >= 0, "workers", "is negative");
  return call.run([&] { c::scheduler_at(scheduler)->set_workers(workers); });
}

int takt_scheduler_workers(takt_scheduler* scheduler) {
  return scheduler != nullptr ? c::scheduler_at(scheduler)->workers() : -1;
}

size_t takt_scheduler_max_slots(takt_scheduler* scheduler) {
  return scheduler != nullptr ? c::scheduler_at(scheduler)->max_slots() : 0;
}

takt_result takt_scheduler_intern(takt_scheduler* scheduler, const char* name, const char** copy) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  call.require(name, "name");
  call.require(copy, "copy");
  return call.make(copy, [&] { return c::scheduler_at(scheduler)->intern(name); });
}

takt_result takt_scheduler_explain_waits(takt_scheduler* scheduler, char** text) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  call.require(text, "text");
  return call.make(text,
                   [&] { return c::copy_for_caller(c::scheduler_at(scheduler)->explain_waits()); });
}
