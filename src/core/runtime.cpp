#include "core/runtime.hpp"

#include <algorithm>
#include <cstdio>
#include <string>
#include <utility>

#include "base/errors.hpp"
#include "core/entry_scope.hpp"
#include "dependency/submit.hpp"
#include "exec/execute.hpp"
#include "exec/posted_job.hpp"

namespace takt::detail {
namespace {

constexpr int most_workers = 4096;  // with as many standby threads, it fits `IdleState`'s counts
constexpr int least_default_max_workers = 64;

void check_range(const char* setting, int value, int least, int most) {
  if (value >= least && value <= most) return;
  raise("Config::" + std::string{setting} + " is " + std::to_string(value) + ", but must be from " +
        std::to_string(least) + " to " + std::to_string(most));
}

// Fills in what has a default that depends on the machine.
Config checked(Config config) {
  if (config.workers < 0) check_range("workers", config.workers, 0, most_workers);
  const int max_workers = config.max_workers.value_or(std::min(
      most_workers, std::max({least_default_max_workers, os::usable_cpus(), config.workers})));
  check_range("max_workers", max_workers, 0, most_workers);
  if (!config.max_workers) check_range("workers", config.workers, 0, most_workers);
  check_range("max_standby", config.max_standby, 0, most_workers);
  config.max_background = std::min(config.max_background.value_or(most_workers), most_workers);
  check_range("max_background", *config.max_background, 1, most_workers);
  config.max_workers = max_workers;
  if (config.memory == nullptr) config.memory = std::pmr::new_delete_resource();
  return config;
}

void print(std::string_view text) noexcept {
  std::fprintf(stderr, "takt: %.*s\n", static_cast<int>(text.size()), text.data());
}

}  // namespace

int default_workers() { return std::clamp(os::usable_cpus() - 1, 1, most_workers); }

Runtime::Runtime(Config config)
    : Route(*this),
      config_(checked(std::move(config))),
      usable_cpus_(os::usable_cpus()),
      spin_(config_.spin),
      trace_control_(*this),
      schedule_(*this),
      arena_(Arena::make(this, *config_.memory)),
      contexts_(*this, *arena_),
      // A hidden fork would not pass the turn.
      steal_ring_(schedule_.is_on() ? std::nullopt : os::prepare_to_fence_every_thread()),
      shutdown_(*this),
      thread_registry_(*this),
      timers_(*this, *arena_),
      workers_(*this, config_),
      named_threads_(*this, workers_.capacity() + 1) {}

Runtime::~Runtime() {
  arena_->gate().shut();
  contexts_.end_leases();
  contexts_.for_each([this](Context& context) {
    for (Waiter* watch = context.inbox.take(); watch != nullptr;) {
      watch->node->release(nullptr);
      free_pooled(nullptr, *std::exchange(watch, watch->next));
    }
    named_threads_.shrink(context);
  });
}

Node* Runtime::launch(Context& context, Job::Kind kind, Label label, const NodeList& after,
                      Body body) {
  return launch_node(context, shutdown_.admits(context, label.priority), nullptr, kind, label,
                     after, body);
}

TAKT_WHOLE_PATH void Runtime::post(Context& context, Label label, Body body) {
  if (shutdown_.admits(context, label.priority) == Admission::refused) return;
  PostedJob& raw_job = PostedJob::make(context, label, body, nullptr);
  raw_job.let_run(*body.type);
  offer(context, raw_job);
}

TAKT_SLOW_PATH void Runtime::announce_without_workers(Context& context) noexcept {
  if (pool_wake_flag_.exchange(false, seq_cst)) wake_pool_runners();
  if (!is_closed()) return;
  // Shutdown may have looked for the last time, so the thread that pushed cancels its own.
  const EntryScope entry{context};
  for (const Priority priority : all_priorities) {
    while (Job* const job = context.run_queues.tasks(priority).steal()) run_job(context, *job);
  }
}

void Runtime::wake_pool_runners() noexcept {
  contexts_.for_each([this](Context& context) {
    if (!workers_.is_asleep(context)) context.parker.unpark();
  });
  named_threads_.call_wake_hooks();
}

void Runtime::prepare_thread(const ThreadInfo& thread) const noexcept {
  os::set_thread_name(thread.name);
  floating_point_mode_.adopt();
}

void Runtime::log(LogLevel level, std::string_view text) const noexcept {
  if (config_.log) {
    config_.log(level, text);
  } else if (level != LogLevel::info) {
    print(text);
  }
}

TAKT_SLOW_PATH void Runtime::report(const std::exception_ptr& error) const noexcept {
  if (config_.on_error) return config_.on_error(error);
  print("an exception escaped a posted task: " + describe(error));
  std::terminate();
}

}  // namespace takt::detail
