#include "exec/group_jobs.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "base/errors.hpp"
#include "dependency/group.hpp"
#include "exec/execute.hpp"

namespace takt::detail {
namespace {

// How many jobs are looked at in one freeze of a deque, which keeps its owner and thieves waiting.
constexpr JobDeque::Index jobs_per_freeze = 64;

// Others may have looked while the job was out, so it is announced like a new one.
TAKT_SLOW_PATH void put_back(Context& context, Job& job) noexcept {
  Group* const group = RawJob::group_of(job);
  if (group == nullptr) return offer(context, job);
  Node& node = group->node();
  node.retain();
  group->offer(context, static_cast<RawJob&>(job));
  node.release(&context.heap);
}

// Having found the first piece at some depth, it looks as far again and stops. So digging many
// pieces out from under many other jobs takes linear time.
Job* gather_from(Context& context, Group& group, JobDeque& from, JobDeque& own,
                 FunctionRef<bool()> give_up) {
  // Another thread keeps every other one: it is probably working on the same group.
  const auto wanted = [&group, all = &from == &own, take = false](Job& job) mutable {
    return RawJob::group_of(job) == &group && (all || (take = !take));
  };
  std::array<Job*, jobs_per_freeze> found{};
  Job* first = nullptr;
  bool moved = false;
  std::size_t last_round = std::numeric_limits<std::size_t>::max();
  JobDeque::Search search;
  for (std::size_t round = 0; round <= last_round && !search.finished && !give_up(); ++round) {
    if (const std::exception_ptr error = guarded([&] { own.reserve(jobs_per_freeze); })) {
      if (first != nullptr) break;
      rethrow_if(error);
    }
    std::span<Job*> jobs = std::span{found}.first(from.extract(search, wanted, found));
    if (first == nullptr && !jobs.empty()) {
      first = jobs.back();
      jobs = jobs.first(jobs.size() - 1);
      last_round = 2 * round;
    }
    for (Job* job : jobs) own.push(job);
    moved |= !jobs.empty();
  }
  if (moved) {
    context.runtime.announce(context, first->priority());
    group.alert();
  }
  return first;
}

}  // namespace

Job* take_own_raw_job(Context& context, Group& group) noexcept {
  for (const Priority priority : all_priorities) {
    Job* const job = context.run_queues.tasks(priority).pop();
    if (job == nullptr) continue;
    if (RawJob::group_of(*job) == &group) return job;
    put_back(context, *job);
  }
  return nullptr;
}

Job* gather_raw_jobs(Context& context, Group& group, FunctionRef<bool()> give_up) {
  full_fence();  // after the watch, as `Group::offer` fences before it looks for one
  Job* raw_job = nullptr;
  for (const Priority priority : all_priorities) {
    JobDeque& own = context.run_queues.tasks(priority);
    const bool found = StealRing::any_from(context.run_queues, [&](RunQueues& run_queues) {
      JobDeque& from = run_queues.tasks(priority);
      if (!from.empty()) raw_job = gather_from(context, group, from, own, give_up);
      return raw_job != nullptr;
    });
    if (found) break;
  }
  return raw_job;
}

bool steal_more_like(Context& context, const Job& job, JobDeque& victim) noexcept {
  constexpr std::size_t fewest = 4;  // a freeze costs about as much as this many steals
  Group* const group = RawJob::group_of(job);
  if (group == nullptr || !group->is_awaited()) return false;
  const std::size_t share = std::min<std::size_t>(victim.size() / 2, jobs_per_freeze);
  JobDeque& own = context.run_queues.tasks(job.priority());
  if (share < fewest || guarded([&] { own.reserve(jobs_per_freeze); })) return false;

  std::array<Job*, jobs_per_freeze> found{};
  std::size_t count =
      victim.steal_while([group](Job& next) { return RawJob::group_of(next) == group; },
                         std::span{found}.first(share));
  if (count == 0) return false;
  while (count != 0) own.push(found[--count]);  // so that it pops the oldest first
  context.runtime.announce(context, job.priority());
  group->alert();
  return true;
}

}  // namespace takt::detail
