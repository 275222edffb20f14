#pragma once

#include <algorithm>
#include <cstddef>

#include "runtime/context.hpp"
#include "runtime/errors.hpp"
#include "runtime/probe.hpp"
#include "takt/detail/body.hpp"
#include "task/job.hpp"

namespace takt::detail {

/// A body that was posted to the pool or a group. Its callable follows it in one block.
class Post : public Piece {
 public:
  /// Also makes room for it in the thread's deque.
  TAKT_FAST_PATH static Post& make(Context& context, Label label, Body body, Crew* crew) {
    const BodyType& type = *body.type;
    std::byte* const block = context.heap.allocate(storage_offset(type) + type.size,
                                                   std::max(type.alignment, alignof(Post)));
    OnExit undo{[&] { context.heap.free(block); }};
    body.construct(block + storage_offset(type));
    OnExit discard{[&] { type.discard(block + storage_offset(type)); }};
    context.lanes.tasks(label.priority).reserve();  // last: the callable's constructor may post
    discard.dismiss();
    undo.dismiss();
    Post& post = *::new (block) Post(label, type, crew);
    record_submitted(context, post);
    return post;
  }

 private:
  Post(Label label, const BodyType& type, Crew* crew) noexcept
      : Piece(&step, label, crew), type_(&type) {}

  static std::size_t storage_offset(const BodyType& type) noexcept {
    return round_up(sizeof(Post), type.alignment);
  }
  static void step(Context& context, Piece& piece, Handoff handoff) noexcept;

  const BodyType* type_;
};

}  // namespace takt::detail
