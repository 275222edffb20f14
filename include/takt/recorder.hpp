#pragma once

#include "takt/detail/push_macros.hpp"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "takt/detail/export.hpp"
#include "takt/options.hpp"
#include "takt/task.hpp"

namespace takt {

class Scheduler;

namespace detail {
class RecorderState;
}  // namespace detail

/// A recorder's settings.
struct RecorderOptions {
  /// How many of its latest events each thread keeps: from 16 to 2^24, rounded up to a power of
  /// two. An event takes 40 bytes, and a task about three events. Recorders that exist together
  /// share the buffers of the first.
  std::size_t events_per_thread = 65'536;
  /// If set, a thread of the recorder's writes the trace to this file when a `Frame` ends late,
  /// and tells the log.
  std::string late_frame_file{};
  /// For how long after that late frames are ignored. The next one then replaces the file.
  Duration late_frame_pause = std::chrono::seconds{10};
};

/// One of the frames that have begun and ended within a recording. A call that takes one also
/// takes a name, and then chooses among the frames of that name. Those with none are "frame".
enum class WhichFrame : std::uint8_t {
  slowest,      ///< The one that took longest.
  latest,       ///< The one that ended last.
  latest_late,  ///< The last to end of those that outlasted their budget.
};

/// One link of a critical path. Its times follow each other in the order `blocked`, `ready`,
/// `running`. A task that launched the next step, or waited for one, counts only up to then.
struct PathStep {
  /// The name of the task, event or frame, or else where it was made, as in "game.cpp:12".
  std::string name{};
  /// The thread that ran it; empty if none did.
  std::string thread{};
  /// Time in which a thread was in it, including `off_cpu`.
  std::chrono::nanoseconds running{};
  /// Time in which it could have run, but no thread had taken it up, less the time of the
  /// steps that were in its way.
  std::chrono::nanoseconds ready{};
  /// Time behind a timer, or an event that no task triggered.
  std::chrono::nanoseconds blocked{};
  /// The part of `running` in which the thread had no CPU: it was preempted, or it slept or
  /// blocked. It is right to about 0.25 ms. It is measured only on Linux, and not on a real-time
  /// scheduler.
  std::chrono::nanoseconds off_cpu{};
  /// Whether it is here because it held up a later step: it had the thread or pipe for which that
  /// step was ready, or was the last part of that step's loop or `join`. Only the delay counts.
  bool in_the_way = false;
};

/// Keeps a scheduler's latest events, in bounded memory, for as long as it exists.
///
/// Any thread may call any member, while the scheduler goes on. None of them disturbs the
/// recording. Names are taken to be UTF-8. It must not outlive the scheduler.
class TAKT_API Recorder {
 public:
  /// Starts recording.
  /// @throws Error if a setting is out of range, or takt was built with `TAKT_PROBES=OFF`.
  explicit Recorder(Scheduler& scheduler, RecorderOptions options = {});
  /// Finishes writing the trace of a late frame, if there is one.
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  /// The recording in Chrome's trace format, which Perfetto opens.
  [[nodiscard]] std::string to_trace() const;
  /// Writes `to_trace()` to a file.
  /// @throws Error if it cannot be written.
  void write_trace(const std::string& path) const;

  /// A frame as a self-contained SVG timeline, with its critical path marked. If there is no frame,
  /// it shows the whole recording.
  [[nodiscard]] std::string to_svg(WhichFrame frame = WhichFrame::slowest,
                                   std::string_view name = {}) const;
  /// Writes `to_svg(frame, name)` to a file.
  /// @throws Error if it cannot be written.
  void write_svg(const std::string& path, WhichFrame frame = WhichFrame::slowest,
                 std::string_view name = {}) const;

  /// The chain that decided when `task` ended, first step first, as far back as the recording goes.
  /// It is empty if the task did not end within the recording.
  [[nodiscard]] std::vector<PathStep> critical_path(const Task<>& task) const;
  /// Likewise for a frame, back to its beginning. The frame's own code appears under its name.
  [[nodiscard]] std::vector<PathStep> critical_path(WhichFrame frame,
                                                    std::string_view name = {}) const;

 private:
  std::unique_ptr<detail::RecorderState> state_;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
