#include "task/node.hpp"

#include <utility>

namespace takt::detail {

Watch* Node::take_watches() noexcept {
  const State before = state_.lock();
  Watch* const watches = std::exchange(watches_, nullptr);
  state_.unlock(before, false);
  return watches;
}

TAKT_SLOW_PATH void Node::drop_outcome(Heap* heap, Status status) noexcept {
  destroy_outcome(status);
  release(heap);
}

TAKT_SLOW_PATH void Node::free_watches(Heap* heap) noexcept {
  while (watches_ != nullptr) free_pooled(heap, *std::exchange(watches_, watches_->next));
}

}  // namespace takt::detail
