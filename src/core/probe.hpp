#pragma once

// A probe is a point at which a thread can be timed, recorded or observed, or at which a seeded
// schedule can switch threads. While none of those is on, a probe costs one load and a branch.

#include "base/cpu.hpp"
#include "task/node.hpp"
#include "thread/context.hpp"
#include "trace/record.hpp"

namespace takt::detail {

struct OpenFrame;

/// A span of a thread's time: one that a `Mark` begins, or with `submitted`, a submitting call.
class [[nodiscard]] Probe {
 public:
  /// `group` is the one that the subject is a job of, and `queue` the one that it came from.
  TAKT_FAST_PATH Probe(Context& context, Mark mark, const Job* subject = nullptr,
                       const GroupBase* group = nullptr,
                       const OrderedQueue* queue = nullptr) noexcept {
    if (context.trace.flags().any()) [[unlikely]] {
      enter(context, mark, subject, group, queue);
    }
  }
  TAKT_FAST_PATH ~Probe() {
    if (has_probes && context_ != nullptr) [[unlikely]] {
      leave();
    }
  }
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;

 private:
  void enter(Context& context, Mark mark, const Job* subject, const GroupBase* group,
             const OrderedQueue* queue) noexcept;
  void leave() noexcept;

  Context* context_ = nullptr;
  // The rest is set only with a context.
  const Job* subject_;
  const char* observed_name_;
  TraceFlags trace_flags_;
  Mark mark_;
  Activity outer_;
};

void write_link(Context& context, Mark mark, const Job& subject, const Job& other) noexcept;
void write_submitted(Context& context, Job& job) noexcept;
void write_completed(Context& context, const Node& node) noexcept;

TAKT_FAST_PATH void record_submitted(Context& context, Job& job) noexcept {
  if (context.trace.is_recording()) [[unlikely]] {
    write_submitted(context, job);
  }
}

TAKT_FAST_PATH void record_completed(Context& context, const Node& node) noexcept {
  if (context.trace.is_recording()) [[unlikely]] {
    write_completed(context, node);
  }
}

/// `mark` is `after` or `part`.
TAKT_FAST_PATH void record_link(Context& context, Mark mark, const Job& subject,
                                const Job& other) noexcept {
  if (context.trace.is_recording()) [[unlikely]] {
    write_link(context, mark, subject, other);
  }
}

void probe_frame(Context& context, const OpenFrame& frame, Mark mark) noexcept;

}  // namespace takt::detail
