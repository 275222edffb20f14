#include "takt/recorder.hpp"

#include <bit>
#include <exception>
#include <optional>
#include <utility>

#include "base/errors.hpp"
#include "core/runtime.hpp"
#include "recorder/critical_path.hpp"
#include "recorder/history.hpp"
#include "recorder/late_frames.hpp"
#include "recorder/output.hpp"
#include "recorder/timeline.hpp"
#include "recorder/trace.hpp"
#include "takt/scheduler.hpp"

namespace takt {
namespace detail {

class RecorderState final : public RecordingListener {
 public:
  RecorderState(Runtime& runtime, RecorderOptions options)
      : runtime_(&runtime), file_(std::move(options.late_frame_file)) {
    constexpr std::size_t least = 16;
    constexpr std::size_t most = std::size_t{1} << 24;
    if (options.events_per_thread < least || options.events_per_thread > most) {
      raise("RecorderOptions::events_per_thread is " + std::to_string(options.events_per_thread) +
            "; it must be from " + std::to_string(least) + " to " + std::to_string(most));
    }
    if (!file_.empty()) late_frames_.emplace([this] { save(); }, options.late_frame_pause);
    runtime.trace_control().add(*this, std::bit_ceil(options.events_per_thread));
  }
  ~RecorderState() { runtime_->trace_control().remove(*this); }
  RecorderState(const RecorderState&) = delete;
  RecorderState& operator=(const RecorderState&) = delete;

  [[nodiscard]] History history(std::string_view frame_name = {}) const {
    return History{Recording{*runtime_, since_, frame_name}};
  }

 private:
  void frame_was_late() noexcept override {
    if (late_frames_) late_frames_->note_one();
  }

  void save() const noexcept {
    static_cast<void>(guarded([this] {
      const std::string problem = save_file(file_, trace_of(history()));
      problem.empty()
          ? runtime_->log(LogLevel::info, "a frame was late; its trace is in " + file_)
          : runtime_->log(LogLevel::warning, "a frame was late, but the recorder " + problem);
    }));
  }

  Runtime* runtime_;
  Ticks since_ = ticks();
  std::string file_;
  std::optional<LateFrames> late_frames_;  // last, as its thread reads the rest
};

namespace {

void save_or_raise(const std::string& path, const std::string& text) {
  if (const std::string problem = save_file(path, text); !problem.empty()) raise(problem);
}

std::vector<PathStep> path_to(const History& history, const History::Work* work) {
  return work != nullptr ? steps_of(critical_path_of(history, *work)) : std::vector<PathStep>{};
}

}  // namespace
}  // namespace detail

Recorder::Recorder(Scheduler& scheduler, RecorderOptions options)
    : state_(std::make_unique<detail::RecorderState>(detail::Access::impl(scheduler),
                                                     std::move(options))) {}

Recorder::~Recorder() = default;

std::string Recorder::to_trace() const { return detail::trace_of(state_->history()); }

void Recorder::write_trace(const std::string& path) const {
  detail::save_or_raise(path, to_trace());
}

std::string Recorder::to_svg(WhichFrame frame, std::string_view name) const {
  const detail::History history = state_->history(name);
  return detail::timeline_of(history, history.find(frame, name));
}

void Recorder::write_svg(const std::string& path, WhichFrame frame, std::string_view name) const {
  detail::save_or_raise(path, to_svg(frame, name));
}

std::vector<PathStep> Recorder::critical_path(const Task<>& task) const {
  if (task.status() == Status::pending) return {};
  const detail::History history = state_->history();
  return detail::path_to(history, history.find(detail::Access::node(task)));
}

std::vector<PathStep> Recorder::critical_path(WhichFrame frame, std::string_view name) const {
  const detail::History history = state_->history(name);
  const detail::History::Slice* const found = history.find(frame, name);
  return detail::path_to(history, found != nullptr ? found->work : nullptr);
}

}  // namespace takt
