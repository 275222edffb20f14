#pragma once

#include <cstdint>
#include <memory>

#include "base/atomic.hpp"
#include "base/ticks.hpp"
#include "sync/spin_lock.hpp"
#include "sync/trace_ring.hpp"
#include "trace/counters.hpp"
#include "trace/current_command.hpp"
#include "trace/flags.hpp"
#include "trace/record.hpp"
#include "trace/recorded_names.hpp"

namespace takt::detail {

/// What one thread keeps for statistics, the recorder and the wait report.
class ThreadTrace {
 public:
  // Relaxed: a thread may learn of a change a little late.
  [[nodiscard]] TraceFlags flags() const noexcept {
    return {has_probes ? flags_.load(relaxed) : std::uint8_t{0}};
  }
  void set_flags(TraceFlags flags) noexcept { flags_.store(flags.bits, relaxed); }
  [[nodiscard]] bool is_recording() const noexcept { return flags().has(TraceFlag::recording); }

  ThreadCounters counters;
  CurrentCommand current_command;

  // The thread's own.
  const void* last_ended = nullptr;  // the subject of its latest record, if that was an `ended`
  Ticks last_time = 0;               // of its latest record
  Ticks cpu_clock_due = 0;           // when it may next read its CPU clock

  // The thread replaces the ring under the lock, and other threads copy the pointer under it.
  SpinLock ring_lock;
  std::shared_ptr<TraceRing<Record>> ring;
  RecordedNames names;

 private:
  alignas(cache_line) Atomic<std::uint8_t> flags_{0};
};

}  // namespace takt::detail
