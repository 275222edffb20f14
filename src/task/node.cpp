#include "task/node.hpp"

#include <cstring>
#include <utility>

namespace takt::detail {

Waiter* Node::take_waiters() noexcept {
  const State before = state_.lock();
  Waiter* const waiters = std::exchange(waiters_, nullptr);
  state_.unlock(before, false);
  return waiters;
}

TAKT_SLOW_PATH void Node::keep_name(Heap& heap) noexcept {
  char* copy = nullptr;
  if (const char* const name = label().name(); name != nullptr && state_.load().handles() != 0) {
    const std::size_t size = std::strlen(name) + 1;
    if (!guarded([&] { copy = reinterpret_cast<char*>(heap.allocate(size, 1)); }))
      std::memcpy(copy, name, size);
  }
  ::new (block() + sizeof(Node)) char*(copy);
}

TAKT_SLOW_PATH void Node::drop_outcome(Heap* heap, Status status) noexcept {
  destroy_outcome(status);
  release(heap);
}

TAKT_SLOW_PATH void Node::free_waiters(Heap* heap) noexcept {
  while (waiters_ != nullptr) free_pooled(heap, *std::exchange(waiters_, waiters_->next));
}

}  // namespace takt::detail
