#include "graph/costs.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/tuning.hpp"

namespace takt::detail {
namespace {

float median_of(float a, float b, float c) noexcept {
  return std::clamp(a, std::min(b, c), std::max(b, c));
}

void raise_to(float& value, float least) noexcept { value = std::max(value, least); }

}  // namespace

GraphCosts::GraphCosts(const Blueprint& blueprint, std::span<const GraphLink> links)
    : blueprint_(&blueprint),
      links_(links),
      has_carried_links_(std::ranges::any_of(links, &GraphLink::is_carried)),
      samples_(blueprint.size(), blueprint.memory()),
      estimates_(blueprint.size(), blueprint.memory()),
      paths_(blueprint.size(), blueprint.memory()),
      ranks_(blueprint.size(), blueprint.memory()) {
  for (NodeIndex node = 0; node < blueprint.size(); ++node) {
    has_loops_ |= blueprint[node].is_loop();
    expects_spikes_ |= blueprint[node].options.grain == 1;
  }
  // A node that a carried loop waits for must go before that loop's sources in the first run too.
  plan_.is_ranked = has_carried_links_;
  if (has_loops_) rank();
}

RunPlan GraphCosts::plan_run(Runtime& runtime) noexcept {
  if (runtime.schedule().is_on()) {
    // Any order that the edges allow is that of some ranks.
    for (float& rank : ranks_) rank = static_cast<float>(runtime.schedule().draw(1U << 24U));
    return plan_ = {.is_ranked = true};
  }
  if (std::exchange(has_new_samples_, false)) {
    estimate();
    const int cpus = std::min(runtime.workers().places() + 1, runtime.usable_cpus());
    const auto least_to_rank = static_cast<double>(roughly(tuning::ranked_node_cost_per_cpu));
    plan_.is_tiny = !expects_spikes_ && work() < roughly(tuning::tiny_graph_cost);
    plan_.is_ranked = work_ >= least_to_rank * cpus * blueprint_->size();
    if (plan_.is_ranked || has_loops_) rank();
  }
  plan_.is_timed = (plan_.is_ranked && !plan_.is_tiny) || runs_to_time_ != 0 ||
                   untimed_runs_ >= tuning::runs_per_timing;
  return plan_;
}

void GraphCosts::note_run(Ticks time) noexcept {
  const Ticks before = std::exchange(last_run_time_, time);
  if (plan_.is_timed) {
    has_new_samples_ = true;
    untimed_runs_ = 0;
    if (runs_to_time_ != 0) --runs_to_time_;
  } else {
    ++untimed_runs_;
    if (time > 2 * before) runs_to_time_ = 2;  // enough to move a median of three
  }
}

// The median of three follows a jump within two runs, and ignores a thread that lost its CPU once.
// The first run is cold, so the second estimate is the lesser of two.
void GraphCosts::estimate() noexcept {
  work_ = 0;
  for (std::size_t node = 0; node < samples_.size(); ++node) {
    const auto [time, width] = samples_[node];
    Estimate& estimate = estimates_[node];
    const auto [last, before_last] = estimate.earlier;
    estimate = {is_known_ ? median_of(time, last, before_last) : time, {time, last}};
    work_ += static_cast<double>(estimate.time * width);
  }
  is_known_ = true;
}

// A node that a loop waits for also counts the loops that can be carried into that one. It then
// starts before them, and has ended by the time that they look for loops to run with.
void GraphCosts::rank() noexcept {
  const auto time_of = [this](NodeIndex node) { return estimates_[node].time; };
  std::ranges::fill(paths_, Paths{});
  std::ranges::transform(estimates_, ranks_.begin(), &Estimate::time);
  for (const auto [first, second, is_carried] :
       links_.first(has_carried_links_ ? links_.size() : 0)) {
    if (is_carried)
      raise_to(paths_[second].carried_before, paths_[first].carried_before + time_of(first));
  }
  for (const auto [first, second, is_carried] : std::views::reverse(links_)) {
    const Paths& later = paths_[second];
    raise_to(ranks_[first],
             time_of(first) + ranks_[second] + (is_carried ? 0 : later.carried_before));
    if (!has_loops_) continue;
    const bool is_serial = !(*blueprint_)[second].is_loop();
    raise_to(paths_[first].serial_tail, later.serial_tail + (is_serial ? time_of(second) : 0));
    if (is_carried) raise_to(paths_[first].carried_after, later.carried_after + time_of(second));
  }
}

bool GraphCosts::should_overlap(NodeIndex loop, float tail) const noexcept {
  const Paths& paths = paths_[loop];
  const float rest = estimates_[loop].time + paths.carried_after;
  const float overlap = std::min(tail - paths.serial_tail, rest);
  return overlap > static_cast<float>(roughly(tuning::shortest_overlap)) &&
         overlap > (paths.carried_before + rest) / tuning::overlap_share;
}

}  // namespace takt::detail
