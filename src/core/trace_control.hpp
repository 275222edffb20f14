#pragma once

#include <cstddef>
#include <mutex>
#include <optional>

#include "base/atomic.hpp"
#include "base/linked_list.hpp"
#include "base/tick_rate.hpp"
#include "takt/config.hpp"
#include "thread/context_table.hpp"
#include "trace/flags.hpp"

namespace takt::detail {

/// A recorder, as the runtime knows it.
class RecordingListener : public LinkedList<RecordingListener>::Link {
 public:
  RecordingListener() = default;
  RecordingListener(const RecordingListener&) = delete;
  RecordingListener& operator=(const RecordingListener&) = delete;

  /// On the frame's thread, once its end is on the ring. It must be quick, and not call takt.
  virtual void frame_was_late() noexcept = 0;

 protected:
  ~RecordingListener() = default;
};

/// Turns timing and recording on and off. Each context has its own copy of the `TraceFlags`.
class TraceControl {
 public:
  TraceControl(const Config& config, ContextTable& contexts);

  /// Gives the flags to a new context, which other threads can find already.
  void copy_flags_to(Context& context) noexcept;

  void set_timing(bool on);
  [[nodiscard]] bool is_timing() noexcept;

  /// Threads record for as long as there is a listener. All share the rings, whose capacity is the
  /// power of two that the first asked for.
  void add(RecordingListener& listener, std::size_t capacity);
  void remove(RecordingListener& listener) noexcept;
  /// For the console: the scheduler itself counts as one listener, or no longer does.
  void set_recording(bool on, std::size_t capacity);
  [[nodiscard]] bool is_recording() noexcept;
  /// When recording was last turned on.
  [[nodiscard]] std::optional<Ticks> recorded_since() noexcept;
  [[nodiscard]] std::size_t ring_capacity() const noexcept { return capacity_.load(seq_cst); }
  void note_late_frame() noexcept;

  [[nodiscard]] TickRate tick_rate() const noexcept { return TickRate{born_}; }

 private:
  // These need the mutex.
  void set(TraceFlag flag, bool on) noexcept;
  void begin_recording(std::size_t capacity) noexcept;
  void end_recording_if_unwanted() noexcept;

  ContextTable* contexts_;
  Moment born_ = Moment::now();
  Atomic<std::size_t> capacity_{1};

  std::mutex mutex_;  // guards the rest
  TraceFlags trace_flags_{};
  LinkedList<RecordingListener> listeners_;
  bool records_by_itself_ = false;
  std::optional<Ticks> recorded_since_;
};

}  // namespace takt::detail
