#include "queue/steal_ring.hpp"

#include <cstddef>
#include <functional>

#include "base/tuning.hpp"
#include "sync/backoff.hpp"

namespace takt::detail {
namespace {

// Forks come first, since the thread that pushed one is about to wait for it.
StealRing::Stolen take_from(RunQueues& own, RunQueues& victim, Priority priority,
                            StealRing::Take take, auto steal) noexcept {
  StealRing::Stolen stolen{.victim = &victim};
  if (take == StealRing::Take::tasks_and_forks) stolen.job = steal(victim.forks(priority));
  if (stolen.job == nullptr) {
    if (victim.is_owned_by_worker() && &victim != &own && victim.tasks(priority).size() == 1) {
      for (int spin = 0; spin < tuning::spins_before_last_task; ++spin) cpu_relax();
    }
    stolen.job = steal(victim.tasks(priority));
    if (stolen.job == nullptr) return {};
    stolen.tasks = &victim.tasks(priority);
  }
  if (&victim != &own) own.steals().add();
  return stolen;
}

// A wide loop changes every thread's deque of forks, and a scan would wait for each in turn.
void prefetch_forks(RunQueues& first, Priority priority) noexcept {
  StealRing::any_from(first, [priority](RunQueues& victim) {
    victim.forks(priority).prefetch();
    return false;
  });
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

StealRing::Stolen StealRing::steal(RunQueues& own, Priority priority, Reach reach) noexcept {
  for (Backoff backoff;; backoff.pause()) {
    bool is_contended = false;
    const Stolen stolen = try_victims(own, priority, reach, is_contended);
    if (stolen.job != nullptr || !is_contended || reach == Reach::nearby) return stolen;
  }
}

StealRing::Stolen StealRing::steal_from(RunQueues& own, RunQueues& victim,
                                        Priority priority) noexcept {
  own.victim_ = victim.place_;
  return take_from(own, victim, priority, Take::tasks_and_forks, std::mem_fn(&JobDeque::steal));
}

// A thief that meets another goes on to the next victim, so that they do not form a convoy.
StealRing::Stolen StealRing::try_victims(RunQueues& own, Priority priority, Reach reach,
                                         bool& is_contended) noexcept {
  const auto try_steal = [&is_contended](JobDeque& deque) {
    const JobDeque::Attempt attempt = deque.try_steal();
    is_contended |= attempt.is_contended;
    return attempt.item;
  };
  Stolen stolen;
  const RunQueues::Place first = own.victim_;
  const auto try_among = [&](std::predicate<RunQueues&> auto is_wanted) {
    std::size_t tried = 0;
    any_from(first, [&](RunQueues& victim) {
      if (!is_wanted(victim)) return false;
      if (reach == Reach::all && ++tried == tuning::nearby_victims)
        prefetch_forks(victim, priority);
      stolen =
          take_from(own, victim, priority,
                    reach == Reach::all_tasks ? Take::tasks : Take::tasks_and_forks, try_steal);
      if (stolen.job == nullptr && (reach != Reach::nearby || ++tried < tuning::nearby_victims))
        return false;
      own.victim_ = victim.place_;
      return true;
    });
  };
  if (const int group = own.cache_group(); group != RunQueues::no_group)
    try_among([group](RunQueues& victim) { return victim.cache_group() == group; });
  if (stolen.job == nullptr) try_among([](RunQueues& /*victim*/) { return true; });
  return stolen;
}

Job* StealRing::steal_in_turn(RunQueues& own, Priority priority, Take take) noexcept {
  Job* job = nullptr;
  any_from(own.round_robin_, [&](RunQueues& victim) {
    job = take_from(own, victim, priority, take, std::mem_fn(&JobDeque::steal)).job;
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
