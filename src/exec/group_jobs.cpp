#include "exec/group_jobs.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <span>

#include "base/errors.hpp"
#include "base/tuning.hpp"
#include "core/runtime.hpp"

namespace takt::detail {
namespace {

using Block = JobIndex::Block;

// Others may have looked while the job was out, so it is announced like a new one.
TAKT_SLOW_PATH void put_back(Context& context, Job& job) noexcept {
  Group* const group = RawJob::group_of(job);
  if (group == nullptr) return offer(context, job);
  group->add(context);  // a thief may finish the job before `offer` has returned
  group->offer(context, static_cast<RawJob&>(job));
  group->subtract(context, 1);
}

// The newest goes in first, so that the thread pops the oldest first. Needs room for them.
void push_all(Context& context, Group& group, Priority priority, std::span<Job*> jobs) noexcept {
  JobDeque& own = context.run_queues.tasks(priority);
  const JobDeque::Index first = own.end();
  for (std::size_t at = jobs.size(); at-- != 0;) own.push(jobs[at]);
  group.announce(context, priority, first);
}

Job* take_from(Context& context, Group& group, Block block) noexcept {
  if (!block.deque->may_hold(block.first, Block::size)) return nullptr;
  // Another thread keeps every other job, as it is probably working on the same group.
  const bool takes_all = std::ranges::any_of(all_priorities, [&](Priority priority) {
    return block.deque == &context.run_queues.tasks(priority);
  });
  std::size_t seen = 0;
  const auto wanted = [&](Job& job) {
    return RawJob::group_of(job) == &group && (++seen % 2 != 0 || takes_all);
  };
  std::array<Job*, Block::size> found{};
  const std::size_t count = block.deque->extract(block.first, wanted, found);
  if (count == 0) return nullptr;
  if (seen != count) group.index().add(context, block);
  if (seen != 1)
    push_all(context, group, found[0]->priority(), std::span{found}.subspan(1, count - 1));
  return found[0];
}

}  // namespace

Job* pop_job_of(Context& context, Group& group) noexcept {
  for (const Priority priority : all_priorities) {
    Job* const job = context.run_queues.tasks(priority).pop();
    if (job == nullptr) continue;
    if (RawJob::group_of(*job) == &group) return job;
    put_back(context, *job);
  }
  return nullptr;
}

Job* take_job_of(Context& context, Group& group) {
  if (Job* const job = pop_job_of(context, group)) return job;
  context.flush_decrements();
  if (group.is_idle()) return nullptr;
  for (const Priority priority : all_priorities)
    context.run_queues.tasks(priority).reserve(Block::size);
  while (const std::optional<Block> block = group.index().take()) {
    if (Job* const job = take_from(context, group, *block)) return job;
  }
  return nullptr;
}

bool steal_more_like(Context& context, const Job& job, JobDeque& victim) noexcept {
  Group* const group = RawJob::group_of(job);
  if (group == nullptr || !group->is_awaited()) return false;
  const std::size_t share = std::min<std::size_t>(victim.size() / 2, tuning::jobs_per_freeze);
  JobDeque& own = context.run_queues.tasks(job.priority());
  if (share < tuning::fewest_in_stolen_batch ||
      guarded([&] { own.reserve(tuning::jobs_per_freeze); }))
    return false;

  std::array<Job*, tuning::jobs_per_freeze> found{};
  const std::size_t count =
      victim.steal_while([group](Job& next) { return RawJob::group_of(next) == group; },
                         std::span{found}.first(share));
  if (count != 0) push_all(context, *group, job.priority(), std::span{found}.first(count));
  return count != 0;
}

}  // namespace takt::detail
