#pragma once

#include <algorithm>
#include <cstddef>

#include "runtime/context.hpp"
#include "runtime/errors.hpp"
#include "runtime/probe.hpp"
#include "sync/backoff.hpp"
#include "takt/detail/body.hpp"
#include "task/job.hpp"

namespace takt::detail {

/// A body that was posted to the pool or a group. Its callable follows it in one block.
class Post : public Piece {
 public:
  /// Also makes room for it in the thread's deque. Whoever takes it from there waits for `let_run`.
  TAKT_FAST_PATH static Post& make(Context& context, Label label, Body body, Crew* crew) {
    const BodyType& type = *body.type;
    std::byte* const block = context.heap.allocate(type.offset_after<Post>() + type.size,
                                                   std::max(type.alignment, alignof(Post)));
    OnExit undo{[&] { context.heap.free(block); }};
    body.construct(block + type.offset_after<Post>());
    OnExit discard{[&] { type.discard(block + type.offset_after<Post>()); }};
    context.lanes.tasks(label.priority).reserve();  // last: the callable's constructor may post
    discard.dismiss();
    undo.dismiss();
    Post& post = *::new (block) Post(label, crew);
    record_submitted(context, post);
    return post;
  }

  void let_run(const BodyType& type) noexcept { type_.store(&type, release); }  // pairs with `type`

 private:
  Post(Label label, Crew* crew) noexcept : Piece(&step, label, crew) {}

  [[nodiscard]] const BodyType& type() const noexcept {
    for (Backoff backoff;; backoff.pause()) {
      if (const BodyType* const known = type_.load(acquire)) [[likely]] {  // pairs with `let_run`
        return *known;
      }
    }
  }

  static void step(Context& context, Piece& piece, Handoff handoff) noexcept;

  Atomic<const BodyType*> type_{nullptr};
};

}  // namespace takt::detail
