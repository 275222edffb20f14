#include "queue/steal_ring.hpp"

namespace takt::detail {
namespace {

// Forks come first, since the thread that pushed one is about to wait for it.
StealRing::Stolen take_from(RunQueues& victim, Priority priority, StealRing::Take take) noexcept {
  if (take == StealRing::Take::tasks_and_forks) {
    if (Job* const job = victim.forks(priority).steal()) return {job, nullptr, victim.owner()};
  }
  JobDeque& tasks = victim.tasks(priority);
  Job* const job = tasks.steal();
  return {job, job != nullptr ? &tasks : nullptr, victim.owner()};
}

StealRing::Stolen steal_from(RunQueues& own, RunQueues& victim, Priority priority,
                             StealRing::Take take) noexcept {
  const StealRing::Stolen stolen = take_from(victim, priority, take);
  if (stolen.job != nullptr && &victim != &own) own.steals().add();
  return stolen;
}

}  // namespace

void StealRing::add(RunQueues& run_queues) {
  for (JobDeque& forks : run_queues.forks_) {
    if (forced_publish_cost_) forks.allow_private_pushes(*forced_publish_cost_);
  }
  run_queues.place_ = run_queues.victim_ = run_queues.round_robin_ = ring_.add(run_queues);
  run_queues.number_ = added_++;
  run_queues.place_.activate();
}

bool StealRing::has_work(RunQueues& own, Priority priority, Take take) noexcept {
  return any_from(own, [=](RunQueues& run_queues) {
    return !run_queues.tasks(priority).empty() ||
           (take == Take::tasks_and_forks && !run_queues.forks(priority).empty());
  });
}

StealRing::Stolen StealRing::steal(RunQueues& own, Priority priority) noexcept {
  Stolen stolen;
  const auto try_victim = [&](RunQueues& victim) {
    stolen = steal_from(own, victim, priority, Take::tasks_and_forks);
    if (stolen.job != nullptr) own.victim_ = victim.place_;
    return stolen.job != nullptr;
  };
  const int group = own.cache_group();
  const auto try_neighbour = [&](RunQueues& victim) {
    return victim.cache_group() == group && try_victim(victim);
  };
  if (group == RunQueues::no_group || !any_from(own.victim_, try_neighbour)) {
    any_from(own.victim_, try_victim);
  }
  return stolen;
}

Job* StealRing::steal_in_turn(RunQueues& own, Priority priority, Take take) noexcept {
  Job* job = nullptr;
  any_from(own.round_robin_, [&](RunQueues& victim) {
    job = steal_from(own, victim, priority, take).job;
    if (job != nullptr) own.round_robin_ = victim.place_.next();
    return job != nullptr;
  });
  return job;
}

Job* StealRing::search_urgent(RunQueues& own) noexcept {
  if (Job* const job = steal_in_turn(own, Priority::high)) return job;
  urgent_.lower_if(own.number_, [&own] { return !has_work(own, Priority::high); });
  return nullptr;
}

}  // namespace takt::detail
