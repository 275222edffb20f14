#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/ticks.hpp"
#include "base/tuning.hpp"
#include "core/runtime.hpp"
#include "parallel/plan.hpp"
#include "takt/chunk.hpp"
#include "thread/loop_costs.hpp"

namespace takt::detail {

/// What one call of a loop should cost, by the earlier calls from the same thread.
class Prediction {
 public:
  /// `code` and `target` stand for the body's type and for its `target_of`.
  Prediction(Context& caller, const LoopOptions& options, const LoopPlan& plan, std::uintptr_t code,
             std::uintptr_t target) noexcept
      : costs_(&caller.loop_costs),
        key_{code, target, reinterpret_cast<std::uintptr_t>(options.name),
             static_cast<std::uintptr_t>(std::bit_width(plan.items))},
        items_(plan.items) {
    if (caller.runtime.schedule().is_on()) return;
    cost_ = costs_->predict(key_, items_).value_or(LoopPlan::unknown_cost);
    // Few grains may each be large, or wait for each other, whatever they did last time. A grain of
    // 1 says that any one item may be slow.
    if (plan.grains < tuning::loop_sample_ratio || options.grain == 1)
      cost_ = std::max(*cost_, LoopPlan::unknown_cost);
  }

  /// In ticks. There is none under a seed, where no clock has a say.
  [[nodiscard]] std::optional<double> cost() const noexcept { return cost_; }

  /// Any thread may say what the call did cost.
  void note(Ticks real_cost) const noexcept { costs_->note(key_, items_, real_cost); }

 private:
  LoopCosts* costs_;
  LoopCosts::Key key_;
  std::size_t items_;
  std::optional<double> cost_;
};

}  // namespace takt::detail
