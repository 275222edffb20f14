#include "graph/gathering.hpp"

#include <algorithm>
#include <exception>
#include <limits>
#include <numeric>
#include <optional>

#include "base/errors.hpp"
#include "base/tuning.hpp"

namespace takt::detail {
namespace {

class Gathering {
 public:
  Gathering(const LoopCaller& caller, LoopSet claimed) noexcept
      : caller_(caller),
        runtime_(caller.context.runtime),
        claimed_(claimed),
        threads_(static_cast<std::size_t>(runtime_.workers().places()) + 1) {}

  // A loop's sources must have been considered before it.
  void consider(LoopNode& loop) noexcept {
    if ((loop.sources & claimed_ & ~loops_) != 0) return;
    if (loops_ != 0 && is_better_apart(loop)) return;
    ask_for_count(loop);
    // A loop that has stopped only needs to be ended.
    if (!has_stopped(loop) && !take_shape_of(loop)) return;
    loops_ |= latest_ = loop.self;
    serial_tail_ = std::max(serial_tail_, caller_.costs.serial_tail(loop.node));
  }

  [[nodiscard]] Gathered result() const noexcept { return {loops_, shape_.value_or(LoopShape{})}; }

 private:
  static bool has_stopped(const LoopNode& loop) noexcept {
    return (loop.band->stopped() & loop.self) != 0;
  }

  [[nodiscard]] bool is_better_apart(const LoopNode& loop) const noexcept {
    if (runtime_.schedule().is_on()) return runtime_.schedule().draw(2) == 0;
    return threads_ > 1 && caller_.costs.should_overlap(loop.node, serial_tail_);
  }

  void ask_for_count(LoopNode& loop) const noexcept {
    if (caller_.run.is_cancelled() || runtime_.is_cancelling()) loop.band->stop(loop);
    if (loop.count || has_stopped(loop)) return;
    caller_.activation.switch_to(caller_.context, *loop.job);
    const auto ask = [&loop] { loop.count = loop.spec->items(loop.spec->storage); };
    if (const std::exception_ptr error = guarded(ask)) caller_.fail(loop, error);
    if (caller_.activation.has_children()) caller_.await_children(loop);
  }

  [[nodiscard]] LoopShape shape_of(const LoopNode& loop) const noexcept {
    const LoopOptions& options = loop.spec->options;
    return {.items = *loop.count,
            .grain = std::max<std::size_t>(options.grain, 1),
            .slots = options.max_slots != 0 ? std::min(options.max_slots, threads_) : threads_,
            .expects_spikes = options.grain == 1};
  }

  // False if the counts differ, or if some loop would get fewer threads than on its own.
  bool take_shape_of(const LoopNode& loop) noexcept {
    const LoopShape own = shape_of(loop);
    if (!shape_) {
      shape_ = own;
      return true;
    }
    if (own.items != shape_->items || own.slots != shape_->slots) return false;
    const std::size_t factor =
        own.grain == shape_->grain ? 1 : own.grain / std::gcd(own.grain, shape_->grain);
    if (factor > std::numeric_limits<std::size_t>::max() / shape_->grain) return false;
    const LoopShape both{own.items, shape_->grain * factor, own.slots,
                         own.expects_spikes || shape_->expects_spikes};
    // Loops that cannot keep every thread busy would gain from running side by side, or from their
    // own grains. Only a chain with one grain has neither to lose.
    const bool has_few_grains =
        threads_ > 1 && both.grains() < tuning::ranges_per_thread * threads_;
    if (has_few_grains && own.grain != shape_->grain) return false;
    if ((has_few_grains || own.slots < threads_) && (loop.sources & latest_) == 0) return false;
    shape_ = both;
    return true;
  }

  const LoopCaller& caller_;
  Runtime& runtime_;
  LoopSet claimed_;
  std::size_t threads_;
  LoopSet loops_ = 0;
  LoopSet latest_ = 0;
  std::optional<LoopShape> shape_;
  float serial_tail_ = 0;
};

}  // namespace

Gathered gather(const LoopCaller& caller, LoopNode& ready, LoopSet claimed) noexcept {
  const FloatingPointScope mode{caller.mode};
  Gathering gathering{caller, claimed};
  gathering.consider(ready);
  ready.band->for_each(claimed & ~ready.self, [&](LoopNode& loop) { gathering.consider(loop); });
  return gathering.result();
}

}  // namespace takt::detail
