#include "runtime/probe.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <mutex>

#include "runtime/activation.hpp"
#include "runtime/crew.hpp"
#include "runtime/errors.hpp"
#include "runtime/runtime.hpp"
#include "takt/observer.hpp"

namespace takt::detail {
namespace {

// Without memory for a tape, the thread goes unrecorded.
TAKT_SLOW_PATH bool load_tape(Context& context, std::size_t capacity) noexcept {
  return !guarded([&] {
    auto tape = std::make_shared<Tape<Record>>(capacity);
    const std::lock_guard lock{context.inspection_lock};
    context.tape.swap(tape);
  });
}

TAKT_FAST_PATH void write(Context& context, const Record& record) noexcept {
  const std::size_t capacity = context.runtime.watchers().tape_capacity();
  const bool is_loaded = context.tape != nullptr && context.tape->capacity() == capacity;
  if (is_loaded || load_tape(context, capacity)) context.tape->append(record);
  context.last_ended = record.tag.mark() == Mark::ended ? record.subject : nullptr;
  context.last_time = record.time;
}

TAKT_FAST_PATH Record about(const Job& job, Mark mark, Ticks time) noexcept {
  const Label label = job.label();
  const std::uint32_t line =
      std::min<std::uint32_t>(label.site().line(), std::numeric_limits<std::uint16_t>::max());
  return {.time = time,
          .subject = &job,
          .text = line != 0 ? label.site().file_name() : label.name(),
          .tag = Tag{mark, job.kind(), static_cast<std::uint16_t>(line)}};
}

TAKT_FAST_PATH void write_located(Context& context, Record record) noexcept {
  record.tag.locate(os::current_cpu(), context.thread_index.load(relaxed));
  write(context, record);
}

Activity activity_of(Mark mark) noexcept {
  if (mark == Mark::submitted) return Activity::submitting;
  return mark == Mark::wait_began ? Activity::stalled : Activity::busy;
}

SpanKind kind_of(Mark mark) noexcept {
  if (mark == Mark::task_began) return SpanKind::task;
  return mark == Mark::wait_began ? SpanKind::wait : SpanKind::loop;
}

Span span_of(Mark mark, const Job& subject) noexcept {
  return {.kind = kind_of(mark), .name = subject.label().name(), .site = subject.label().site()};
}

}  // namespace

TAKT_SLOW_PATH void Probe::enter(Context& context, Mark mark, const Job* subject) noexcept {
  interests_ = context.interests();
  if (subject == nullptr) interests_ = interests_.in_submitting();
  if (!interests_.any()) return;
  context_ = &context;
  subject_ = subject;
  mark_ = mark;
  context.pass_turn();
  if (interests_.has(Interest::timing))
    outer_ = context.meter.switch_to(activity_of(mark), ticks());
  if (subject == nullptr) return;
  if (interests_.has(Interest::observing)) {
    context.runtime.config().observer->on_span_begin(span_of(mark, *subject));
  }
  if (interests_.has(Interest::recording)) {
    Record record = about(*subject, mark, ticks());
    const Crew* const crew = mark == Mark::task_began ? context.activation->crew() : nullptr;
    if (crew != nullptr) record.other = &crew->node();
    write_located(context, record);
  }
}

TAKT_SLOW_PATH void Probe::leave() noexcept {
  if (interests_.has(Interest::recording)) {
    const Ticks now = ticks();
    write(*context_,
          mark_ != Mark::wait_began ? about(*subject_, Mark::ended, now) : Record{.time = now});
  }
  if (interests_.has(Interest::observing)) {
    context_->runtime.config().observer->on_span_end(span_of(mark_, *subject_));
  }
  if (interests_.has(Interest::timing)) context_->meter.switch_to(outer_, ticks());
  context_->pass_turn();
}

// One to a task that has just ended saves reading the clock.
TAKT_SLOW_PATH void write_link(Context& context, Mark mark, const Job& subject,
                               const Job& other) noexcept {
  const bool follows_at_once = context.last_ended == &other;
  write(context, {.time = follows_at_once ? context.last_time : ticks(),
                  .subject = &subject,
                  .other = &other,
                  .tag = Tag{mark}});
  if (follows_at_once) context.last_ended = &other;
}

TAKT_SLOW_PATH void write_submitted(Context& context, Job& job) noexcept {
  if (job.kind() == Job::Kind::follower) return;
  const Ticks now = ticks();
  write(context, about(job, Mark::submitted, now));
  if (job.kind() == Job::Kind::piece) return;
  for (const Edge& edge : static_cast<Node&>(job).edges()) {
    const Job* const other = edge.prerequisite.load(relaxed);
    if (other != nullptr)
      write(context, {.time = now, .subject = &job, .other = other, .tag = Tag{Mark::after}});
  }
}

TAKT_SLOW_PATH void write_completed(Context& context, const Node& node) noexcept {
  if (node.kind() == Job::Kind::follower) return;
  if (std::exchange(context.last_ended, nullptr) == &node) return;
  write(context, about(node, Mark::completed, ticks()));
}

void probe_frame(Context& context, const OpenFrame& frame, Mark mark) noexcept {
  if (context.is_recording()) {
    write_located(context,
                  {.time = ticks(), .subject = &frame, .text = frame.name, .tag = Tag{mark}});
    if (mark == Mark::frame_ended_late) context.runtime.watchers().note_late_frame();
  }
  if (context.interests().has(Interest::observing)) {
    Observer& observer = *context.runtime.config().observer;
    const Span span{.kind = SpanKind::frame, .name = frame.name};
    mark == Mark::frame_began ? observer.on_span_begin(span) : observer.on_span_end(span);
  }
  context.pass_turn();
}

}  // namespace takt::detail
