#include "dependency/stale_entries.hpp"

#include <array>
#include <span>

#include "base/tuning.hpp"
#include "core/runtime.hpp"
#include "dependency/pool_entry.hpp"
#include "os/realtime.hpp"
#include "queue/steal_ring.hpp"

namespace takt::detail {
namespace {

using JobBatch = std::array<Job*, tuning::jobs_per_freeze>;

bool is_stale(Job& job) noexcept {
  return job.kind() != Job::Kind::raw_job && node_behind(job).state().load().has_started();
}

void release_first(Context& context, const JobBatch& jobs, std::size_t count) noexcept {
  for (Job* job : std::span{jobs}.first(count)) redeem(context.heap, *job).release(&context.heap);
}

// Calls `wanted` on each job in the deque, and `take` on each batch of those that it wants.
void sweep(JobDeque& deque, std::predicate<Job&> auto wanted, auto take) noexcept {
  JobBatch found{};
  JobDeque::Index first = deque.begin();
  for (std::size_t swept = 0, size = deque.size(); swept < size; swept += found.size()) {
    take(found, deque.extract(first, wanted, found));
    first += tuning::jobs_per_freeze;
  }
}

// In a real-time scheduler a thread freezes only its own deques, and the workers drop the stale
// entries of the others as they steal them.
void for_each_deque_to_sweep(Context& context, std::invocable<JobDeque&> auto visit) {
  if (!context.runtime.is_realtime() ||
      (context.runtime.workers().count() == 0 && !os::is_realtime_thread()))
    return StealRing::for_each_deque(context.run_queues, visit);
  for (const Priority priority : all_priorities) visit(context.run_queues.tasks(priority));
}

bool has_live_job(Context& context, JobDeque& deque) noexcept {
  JobBatch found{};
  while (const std::size_t count = deque.steal_while(is_stale, found))
    release_first(context, found, count);
  return !deque.empty();
}

}  // namespace

void note_stale_entry(Context& context) noexcept {
  std::size_t& stale = context.scheduling.stale_entries;
  const std::size_t batch = context.runtime.is_realtime() ? tuning::realtime_stale_entries
                                                          : tuning::stale_entries_per_sweep;
  if (++stale % batch != 0) return;
  std::size_t queued = 0;
  for_each_deque_to_sweep(context, [&](JobDeque& deque) { queued += deque.size(); });
  // Only when that would halve the deques, which keeps the cost per entry constant.
  if (stale < queued / 2) return;
  stale = 0;
  for_each_deque_to_sweep(context, [&](JobDeque& deque) {
    sweep(deque, is_stale,
          [&](const JobBatch& jobs, std::size_t count) { release_first(context, jobs, count); });
  });
  for (const Priority priority : all_priorities)
    context.run_queues.tasks(priority).drop_newest_gaps();
}

std::size_t count_live_jobs(JobDeque& deque) noexcept {
  std::size_t live = 0;
  const auto count = [&live](Job& job) {
    if (!is_stale(job)) ++live;
    return false;
  };
  sweep(deque, count, [](const JobBatch&, std::size_t) {});
  return live;
}

void drop_oldest_stale_entries(Context& context) noexcept {
  StealRing::for_each_deque(context.run_queues,
                            [&](JobDeque& deque) { has_live_job(context, deque); });
}

bool has_live_frame_work(Context& context) noexcept {
  return StealRing::any_from(context.run_queues, [&context](RunQueues& queues) {
    return std::ranges::any_of(
        std::array{Priority::high, Priority::normal}, [&](Priority priority) {
          return !queues.forks(priority).empty() || has_live_job(context, queues.tasks(priority));
        });
  });
}

}  // namespace takt::detail
