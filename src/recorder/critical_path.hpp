#pragma once

#include <span>
#include <string>
#include <vector>

#include "recorder/history.hpp"
#include "takt/recorder.hpp"

namespace takt::detail {

/// A step of a critical path, and where to draw it.
struct Stretch {
  PathStep step;
  const History::Slice* slice;  // null if nothing ran
  History::Time end;
};

/// The chain that decided when a task or a frame ended, first step first.
[[nodiscard]] std::vector<Stretch> critical_path_of(const History& history,
                                                    const History::Work& work);

/// A path's steps as they are reported. Where it goes round and round through carried loops, each
/// loop is one step, with the sum of its times.
[[nodiscard]] std::vector<PathStep> steps_of(std::span<const Stretch> path);

/// A step's name as tables show it.
[[nodiscard]] inline std::string caption_of(const PathStep& step) {
  return step.in_the_way ? step.name + " (in the way)" : step.name;
}

}  // namespace takt::detail
