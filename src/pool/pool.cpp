#include "pool/pool.hpp"

namespace takt::detail {
namespace {

// Forks first: a thread is standing by for each of those.
Pool::Loot take_from(Lanes& victim, Priority priority, Pool::Take take) noexcept {
  if (take == Pool::Take::tasks_and_forks) {
    if (Job* const job = victim.forks(priority).steal()) return {job, nullptr};
  }
  JobDeque& tasks = victim.tasks(priority);
  Job* const job = tasks.steal();
  return {job, job != nullptr ? &tasks : nullptr};
}

Pool::Loot steal_from(Lanes& own, Lanes& victim, Priority priority, Pool::Take take) noexcept {
  const Pool::Loot loot = take_from(victim, priority, take);
  if (loot.job != nullptr && &victim != &own) own.steals().add();
  return loot;
}

}  // namespace

void Pool::add(Lanes& lanes) noexcept {
  for (JobDeque& forks : lanes.forks_) {
    if (raid_cost_) forks.allow_hiding(*raid_cost_);
  }
  if (newest_ == nullptr) {
    lanes.next_.store(&lanes, relaxed);
  } else {
    lanes.number_ = newest_->number_ + 1;
    lanes.next_.store(newest_->next_.load(relaxed), relaxed);
    newest_->next_.store(&lanes, release);  // pairs with `any_from`
  }
  newest_ = &lanes;
}

bool Pool::has_work(Lanes& own, Priority priority, Take take) noexcept {
  return any_from(own, [=](Lanes& lanes) {
    return !lanes.tasks(priority).empty() ||
           (take == Take::tasks_and_forks && !lanes.forks(priority).empty());
  });
}

Pool::Loot Pool::steal(Lanes& own, Priority priority) noexcept {
  Loot loot;
  const auto rob = [&](Lanes& victim) {
    loot = steal_from(own, victim, priority, Take::tasks_and_forks);
    if (loot.job != nullptr) own.victim_ = &victim;
    return loot.job != nullptr;
  };
  const int group = own.cache_group();
  const auto rob_neighbour = [&](Lanes& victim) {
    return victim.cache_group() == group && rob(victim);
  };
  if (group == Lanes::no_group || !any_from(*own.victim_, rob_neighbour)) {
    any_from(*own.victim_, rob);
  }
  return loot;
}

Job* Pool::steal_in_turn(Lanes& own, Priority priority, Take take) noexcept {
  Job* job = nullptr;
  any_from(*own.turn_, [&](Lanes& victim) {
    job = steal_from(own, victim, priority, take).job;
    if (job != nullptr) own.turn_ = victim.next_.load(acquire);  // pairs with `add`
    return job != nullptr;
  });
  return job;
}

Job* Pool::search_urgent(Lanes& own) noexcept {
  if (Job* const job = steal_in_turn(own, Priority::high)) return job;
  urgent_.lower_if(own.number_, [&own] { return !has_work(own, Priority::high); });
  return nullptr;
}

}  // namespace takt::detail
