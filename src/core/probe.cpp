#include "core/probe.hpp"

#include <algorithm>
#include <chrono>
#include <concepts>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>

#include "base/errors.hpp"
#include "base/name_set.hpp"
#include "base/tuning.hpp"
#include "core/runtime.hpp"
#include "os/migration.hpp"
#include "takt/observer.hpp"
#include "task/event_names.hpp"
#include "task/route.hpp"

namespace takt::detail {
namespace {

// Without memory for a ring, the thread goes unrecorded.
TAKT_SLOW_PATH bool load_ring(Context& context, std::size_t capacity) noexcept {
  return !guarded([&] {
    auto ring = std::make_shared<TraceRing<Record>>(capacity);
    const std::lock_guard lock{context.trace.ring_lock};
    context.trace.ring.swap(ring);
  });
}

// A reading comes with the first record after each interval. So a long span ends with one, and has
// another at most an interval before its beginning. A real-time thread makes no such system call.
TAKT_SLOW_PATH void write_cpu_clock(Context& context, Ticks now) noexcept {
  context.trace.cpu_clock_due = now + roughly(tuning::cpu_clock_interval);
  if (context.runtime.is_realtime()) return;
  const std::optional<std::uint64_t> used = os::cpu_clock(context.identity.os_id.load(seq_cst));
  if (!used) return;
  const std::chrono::nanoseconds time{static_cast<std::int64_t>(*used)};
  context.trace.ring->append(
      {.time = now, .tag = Tag{std::chrono::duration_cast<std::chrono::microseconds>(time)}});
}

TAKT_FAST_PATH void write(Context& context, Record record) noexcept {
  const std::size_t capacity = context.runtime.trace_control().ring_capacity();
  const bool is_loaded =
      context.trace.ring != nullptr && context.trace.ring->capacity() == capacity;
  if (is_loaded || load_ring(context, capacity)) {
    if (record.time >= context.trace.cpu_clock_due) [[unlikely]] {
      write_cpu_clock(context, record.time);
    }
    if (record.text != nullptr && record.text != delay_name.data())
      record.text = context.trace.names.copy_of(record.text, capacity);
    context.trace.ring->append(record);
  }
  context.trace.last_ended = record.tag.mark() == Mark::ended ? record.subject : nullptr;
  context.trace.last_time = record.time;
}

TAKT_FAST_PATH Record about(const Job& job, Label label, Mark mark, Ticks time) noexcept {
  const std::uint32_t line =
      std::min<std::uint32_t>(label.site().line(), std::numeric_limits<std::uint16_t>::max());
  return {.time = time,
          .subject = &job,
          .text = line != 0 ? label.site().file_name() : label.name(),
          .tag = Tag{mark, job.kind(), static_cast<std::uint16_t>(line)}};
}

TAKT_FAST_PATH Record about(const Job& job, Mark mark, Ticks time) noexcept {
  return about(job, job.label(), mark, time);
}

// The goal of a wait may end at any moment, and its name with it.
TAKT_FAST_PATH void with_label(Mark mark, const Job& subject, std::invocable<Label> auto read) {
  if (mark != Mark::wait_began || subject.kind() == Job::Kind::raw_job)
    return read(subject.label());
  // NOLINTNEXTLINE(*-const-cast): only to take the lock
  read_label(const_cast<Node&>(static_cast<const Node&>(subject)), read);
}

TAKT_FAST_PATH void write_located(Context& context, Record record) noexcept {
  record.tag.locate(os::current_cpu(), context.identity.index.load(relaxed));
  write(context, record);
}

// A pipe's tasks may run on different threads, so only this says which of them held up the next.
TAKT_FAST_PATH void write_pipe(Context& context, const OrderedQueue* queue, Ticks time) noexcept {
  if (queue != nullptr && !queue->is_named())
    write(context, {.time = time, .other = queue, .tag = Tag{Mark::in_pipe}});
}

Activity activity_of(Mark mark) noexcept {
  if (mark == Mark::submitted) return Activity::submitting;
  return mark == Mark::wait_began ? Activity::stalled : Activity::busy;
}

SpanKind kind_of(Mark mark) noexcept {
  if (mark == Mark::task_began) return SpanKind::task;
  return mark == Mark::wait_began ? SpanKind::wait : SpanKind::loop;
}

// A wait's span ends after its goal has, and an observer may keep the name of a span for ever.
TAKT_SLOW_PATH const char* lasting_copy(const char* name) noexcept {
  constexpr std::size_t most_names = 16'384;
  struct Copies {
    std::mutex mutex;
    NameSet names;
  };
  const char* copy = nullptr;
  static_cast<void>(guarded([&] {
    static auto* const copies = new Copies;  // NOLINT(*-exception-at-new): it is guarded
    const std::lock_guard lock{copies->mutex};
    copy =
        copies->names.size() < most_names ? copies->names.intern(name) : copies->names.find(name);
  }));
  return copy;
}

Span span_of(Mark mark, const Job& subject, const char* name) noexcept {
  return {.kind = kind_of(mark), .name = name, .site = subject.label().site()};
}

}  // namespace

TAKT_SLOW_PATH void Probe::enter(Context& context, Mark mark, const Job* subject,
                                 const GroupBase* group, const OrderedQueue* queue) noexcept {
  trace_flags_ = context.trace.flags();
  if (subject == nullptr) trace_flags_ = trace_flags_.in_submitting();
  if (!trace_flags_.any()) return;
  context_ = &context;
  subject_ = subject;
  mark_ = mark;
  context.yield_point();
  if (trace_flags_.has(TraceFlag::timing))
    outer_ = context.trace.counters.switch_to(activity_of(mark), ticks());
  if (subject == nullptr) return;
  if (trace_flags_.has(TraceFlag::observing)) {
    with_label(mark, *subject, [&](Label label) {
      const bool needs_copy = mark == Mark::wait_began && label.name() != nullptr;
      observed_name_ = needs_copy ? lasting_copy(label.name()) : label.name();
    });
    context.runtime.config().observer->on_span_begin(span_of(mark, *subject, observed_name_));
  }
  if (trace_flags_.has(TraceFlag::recording)) {
    with_label(mark, *subject, [&](Label label) {
      Record record = about(*subject, label, mark, ticks());
      if (group != nullptr) record.other = &group->node();
      write_located(context, record);
      write_pipe(context, queue, record.time);
    });
  }
}

TAKT_SLOW_PATH void Probe::leave() noexcept {
  if (trace_flags_.has(TraceFlag::recording)) {
    const Ticks now = ticks();
    write(*context_,
          mark_ != Mark::wait_began ? about(*subject_, Mark::ended, now) : Record{.time = now});
  }
  if (trace_flags_.has(TraceFlag::observing)) {
    context_->runtime.config().observer->on_span_end(span_of(mark_, *subject_, observed_name_));
  }
  if (trace_flags_.has(TraceFlag::timing)) context_->trace.counters.switch_to(outer_, ticks());
  context_->yield_point();
}

// A link to a task that has just ended reuses the time of that end, which saves reading the clock.
TAKT_SLOW_PATH void write_link(Context& context, Mark mark, const Job& subject,
                               const Job& other) noexcept {
  const bool follows_at_once = context.trace.last_ended == &other;
  write(context, {.time = follows_at_once ? context.trace.last_time : ticks(),
                  .subject = &subject,
                  .other = &other,
                  .tag = Tag{mark}});
  if (follows_at_once) context.trace.last_ended = &other;
}

TAKT_SLOW_PATH void write_submitted(Context& context, Job& job) noexcept {
  if (job.is_continuation()) return;
  const Ticks now = ticks();
  write(context, about(job, Mark::submitted, now));
  if (job.kind() == Job::Kind::raw_job) return;
  for (const Edge& edge : static_cast<Node&>(job).edges()) {
    const Job* const other = edge.prerequisite.load(relaxed);
    if (other != nullptr)
      write(context, {.time = now, .subject = &job, .other = other, .tag = Tag{Mark::after}});
  }
}

TAKT_SLOW_PATH void write_completed(Context& context, const Node& node) noexcept {
  if (node.is_continuation()) return;
  if (std::exchange(context.trace.last_ended, nullptr) == &node) return;
  write(context, about(node, Mark::completed, ticks()));
}

void probe_frame(Context& context, const OpenFrame& frame, Mark mark) noexcept {
  if (context.trace.is_recording()) {
    write_located(context,
                  {.time = ticks(), .subject = &frame, .text = frame.name, .tag = Tag{mark}});
    if (mark == Mark::frame_ended_late) context.runtime.trace_control().note_late_frame();
  }
  if (context.trace.flags().has(TraceFlag::observing)) {
    Observer& observer = *context.runtime.config().observer;
    const Span span{.kind = SpanKind::frame, .name = frame.name};
    mark == Mark::frame_began ? observer.on_span_begin(span) : observer.on_span_end(span);
  }
  context.yield_point();
}

}  // namespace takt::detail
