#pragma once

#include <vector>

#include "inspect/recorder/history.hpp"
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

}  // namespace takt::detail
