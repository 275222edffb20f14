#pragma once

#include <algorithm>
#include <cstddef>

#include "base/errors.hpp"
#include "core/probe.hpp"
#include "sync/backoff.hpp"
#include "takt/detail/body.hpp"
#include "task/job.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// A body that was posted to the pool or a group. Its callable follows it in one block.
class PostedJob : public RawJob {
 public:
  /// Also makes room for it in the thread's deque. Whoever takes it from there waits for `let_run`.
  TAKT_FAST_PATH static PostedJob& make(Context& context, Label label, Body body, Group* group) {
    const BodyType& type = *body.type;
    std::byte* const block = context.heap.allocate(type.offset_after<PostedJob>() + type.size,
                                                   std::max(type.alignment, alignof(PostedJob)));
    OnExit undo{[&] { context.heap.free(block); }};
    body.construct(block + type.offset_after<PostedJob>());
    OnExit discard{[&] { type.discard(block + type.offset_after<PostedJob>()); }};
    context.run_queues.tasks(label.priority)
        .reserve();  // last: the callable's constructor may post
    discard.dismiss();
    undo.dismiss();
    PostedJob& post = *::new (block) PostedJob(label, group);
    record_submitted(context, post);
    return post;
  }

  void let_run(const BodyType& type) noexcept { type_.store(&type, release); }  // pairs with `type`

 private:
  PostedJob(Label label, Group* group) noexcept : RawJob(&step, label, group) {}

  [[nodiscard]] const BodyType& type() const noexcept {
    for (Backoff backoff;; backoff.pause()) {
      if (const BodyType* const known = type_.load(acquire)) [[likely]] {  // pairs with `let_run`
        return *known;
      }
    }
  }

  static void step(Context& context, RawJob& raw_job, Handoff handoff) noexcept;

  Atomic<const BodyType*> type_{nullptr};
};

}  // namespace takt::detail
