#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>

#include "base/tuning.hpp"
#include "parallel/plan.hpp"
#include "takt/chunk.hpp"

namespace takt::detail {

/// Splits a loop into a *sample* and the *rest*. The sample is the last few grains of each of
/// several equal segments, so it meets any run of slow items that is as long as a segment, and
/// holds only a small part of that run.
class LoopSample {
 public:
  /// The plan has at least `loop_sample_ratio` grains, which makes two segments.
  explicit LoopSample(const LoopPlan& plan) noexcept : items_(plan.items) {
    const std::size_t points = plan.grains < tuning::vector_loop_grains
                                   ? tuning::sample_points
                                   : tuning::vector_sample_points;
    const std::size_t segment =
        std::max(LoopPlan::aligned(plan.grains / points), tuning::loop_sample_ratio / 2);
    stride_ = segment * plan.grain;
    width_ = std::max<std::size_t>(segment / tuning::loop_sample_ratio, 1) * plan.grain;
    segments_ = items_ / stride_;
  }

  [[nodiscard]] std::size_t size() const noexcept { return segments_ * width_; }
  [[nodiscard]] std::size_t rest_size() const noexcept { return items_ - size(); }
  /// How many items of the rest lie between two points of the sample. It is whole grains.
  [[nodiscard]] std::size_t gap() const noexcept { return stride_ - width_; }

  void run(const std::invocable<Chunk> auto& body) const {
    for (std::size_t at = 1; at <= segments_; ++at) body({at * stride_ - width_, at * stride_, 0});
  }

  /// `part` counts only the items of the rest. `body` gets them under their real indexes.
  void run_rest(Chunk part, const std::invocable<Chunk> auto& body) const {
    for (std::size_t at = std::min(part.begin / gap(), segments_); part.begin != part.end; ++at) {
      const std::size_t end = at == segments_ ? part.end : std::min(part.end, (at + 1) * gap());
      body({part.begin + at * width_, end + at * width_, part.slot});
      part.begin = end;
    }
  }

 private:
  std::size_t items_;
  std::size_t stride_;
  std::size_t width_;
  std::size_t segments_;
};

}  // namespace takt::detail
