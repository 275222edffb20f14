#include "takt/stats.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <span>
#include <utility>

#include "core/runtime.hpp"
#include "inspect/thread_name.hpp"
#include "named/named_state.hpp"
#include "named/named_threads.hpp"
#include "takt/scheduler.hpp"

namespace takt {
namespace detail {
namespace {

std::size_t queued_on(Context& context) {
  std::size_t count = 0;
  for (const Priority priority : all_priorities) count += context.run_queues.tasks(priority).size();
  context.runtime.services().named_threads->for_each([&](NamedState& named) {
    if (named.consumer().server() != &context) return;
    for (NamedQueue* queue : named.queues()) count += queue->commands().size();
  });
  return count;
}

std::vector<ThreadStats> thread_stats(Runtime& runtime) {
  runtime.thread_registry().await_expected();
  const TickRate time = runtime.trace_control().tick_rate();
  std::multimap<int, ThreadStats> by_index;
  runtime.contexts().for_each([&](Context& context) {
    const ThreadCounters& counters = context.trace.counters;
    ThreadStats stats{.name = thread_name(context),
                      .tasks = has_probes ? counters.tasks.value() : 0,
                      .steals = context.run_queues.steals().value(),
                      .wake_ups = counters.wake_ups.value(),
                      .queued = queued_on(context),
                      .busy = time(counters.spent_on(Activity::busy)),
                      .stalled = time(counters.spent_on(Activity::stalled)),
                      .submitting = time(counters.spent_on(Activity::submitting))};
    const auto identity = runtime.thread_registry().info_of(context);
    const bool has_figures = stats.tasks + stats.wake_ups + stats.queued != 0 ||
                             (stats.busy + stats.stalled + stats.submitting).count() != 0;
    if (!identity && !has_figures) return;
    by_index.emplace(identity ? identity->index : std::numeric_limits<int>::max(),
                     std::move(stats));
  });
  std::vector<ThreadStats> result;
  for (auto& [index, stats] : by_index) result.push_back(std::move(stats));
  return result;
}

FrameStats frame_stats(const FrameHistory& history) {
  std::map<std::string, std::vector<std::chrono::nanoseconds>> by_name;
  for (const auto& [name, time] : history.latest()) {
    by_name[name.c_str()].emplace_back(time);
  }
  const std::uint64_t late = history.late();
  FrameStats stats{.count = history.count(), .late = late};
  for (auto& [name, times] : by_name) {
    std::ranges::sort(times);
    const auto percentile = [sorted = std::span{times}](std::size_t percent) {
      return sorted[(sorted.size() * percent - 1) / 100];
    };
    stats.times.push_back(
        {name, times.size(), percentile(50), percentile(90), percentile(99), times.back()});
  }
  return stats;
}

}  // namespace
}  // namespace detail

Stats Scheduler::stats() const {
  return {.threads = detail::thread_stats(*impl_),
          .frames = detail::frame_stats(impl_->frames().history())};
}

void Scheduler::set_timing(bool on) { impl_->trace_control().set_timing(on); }

bool Scheduler::timing() const noexcept { return impl_->trace_control().is_timing(); }

}  // namespace takt
