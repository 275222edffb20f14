#pragma once

#include "takt/detail/push_macros.hpp"

#include <chrono>

#include "takt/detail/export.hpp"
#include "takt/options.hpp"

namespace takt {

class Scheduler;

namespace detail {
struct OpenFrame;
}  // namespace detail

/// A frame's settings.
struct FrameOptions {
  /// How long the frame's work may take. A frame that takes longer counts as late.
  Duration budget = std::chrono::microseconds{16'667};
  /// Shown in reports. Must last until the frame has ended.
  const char* name = nullptr;
};

/// Tells the scheduler that a burst of work is under way. Hold one around a frame's work, not
/// around its wait for vsync.
///
/// Workers are woken as it opens, and stay ready through its serial gaps. When it ends or its
/// budget has passed, they sleep at once. Frames on several threads may overlap.
class TAKT_API Frame {
 public:
  /// Opens the frame.
  [[nodiscard]] explicit Frame(Scheduler& scheduler, FrameOptions options = {});
  /// Ends it. This waits for no task, but after `Placement::isolate` it lets the workers fall
  /// asleep first, which takes microseconds.
  ~Frame();

  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

 private:
  detail::OpenFrame* impl_;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
