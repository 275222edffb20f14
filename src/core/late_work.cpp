#include "core/late_work.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace takt::detail {

void LateWork::add(const Job& job, const Job* parent, os::Deadline now) noexcept {
  const std::lock_guard lock{mutex_};
  if (parent == nullptr) return store(job, lineage_of_outsiders(now));
  const Lineage before = lineage_of(*parent);
  store(job,
        {before.generation + 1, before.generation > last_sure_generation ? before.since : now});
}

void LateWork::add_alias(const Job& alias, const Job& job) noexcept {
  const std::lock_guard lock{mutex_};
  store(alias, lineage_of(job));
}

bool LateWork::is_cut_off(const Job& job, os::Deadline now) noexcept {
  const std::lock_guard lock{mutex_};
  return judge(lineage_of(job), now);
}

bool LateWork::are_outsiders_cut_off(os::Deadline now) noexcept {
  const std::lock_guard lock{mutex_};
  return judge(lineage_of_outsiders(now), now);
}

void LateWork::clear() noexcept {
  const std::lock_guard lock{mutex_};
  decltype(lineages_){}.swap(lineages_);
  unsure_jobs_ = 0;
}

LateWork::Lineage LateWork::lineage_of(const Job& job) const noexcept {
  const auto found = lineages_.find(&job);
  return found != lineages_.end() ? found->second : Lineage{};
}

// What causes an outside thread to submit cannot be seen, so all such jobs count as one chain.
LateWork::Lineage LateWork::lineage_of_outsiders(os::Deadline now) noexcept {
  if (!first_outsider_) first_outsider_ = now;
  return {last_recursive_generation + 1, *first_outsider_};
}

// The first job to overstay cuts off all of its kind, or many endless chains could each use up the
// time in turn.
bool LateWork::judge(Lineage lineage, os::Deadline now) noexcept {
  if (lineage.generation > last_recursive_generation) {
    if (lineage.generation > last_generation || now - lineage.since > chain_time)
      last_allowed_ = std::min(last_allowed_, last_recursive_generation);
  } else if (lineage.generation > last_sure_generation && now - lineage.since > recursion_time) {
    last_allowed_ = last_sure_generation;
  }
  return lineage.generation > last_allowed_;
}

void LateWork::store(const Job& job, Lineage lineage) noexcept {
  const std::exception_ptr error = guarded([&] {
    Lineage& entry = lineages_[&job];
    if (entry.generation > last_sure_generation) --unsure_jobs_;
    if (lineage.generation > last_sure_generation) ++unsure_jobs_;
    entry = lineage;
  });
  if (error || unsure_jobs_ > most_jobs) last_allowed_ = last_sure_generation;
}

}  // namespace takt::detail
