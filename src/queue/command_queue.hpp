#pragma once

#include "base/tuning.hpp"
#include "memory/heap.hpp"
#include "queue/command.hpp"
#include "takt/options.hpp"

namespace takt::detail {

/// A named thread's main or local queue: a list of commands for each priority, and the rule for
/// which list goes next.
class CommandQueue {
 public:
  // Any thread.

  CommandList& list(Priority priority) noexcept {
    return priority == Priority::high ? high_ : normal_;
  }
  [[nodiscard]] bool empty() const noexcept { return normal_.empty() && high_.empty(); }
  [[nodiscard]] std::size_t size() noexcept { return normal_.size() + high_.size(); }

  // Only the thread that holds the consumer lock.

  /// Begins a drain of what is queued now.
  void mark() noexcept {
    high_.mark();
    normal_.mark();
  }

  /// The list to pop next, or null when the drain is over. A high task that arrived during the
  /// drain joins it only to overtake a normal one, so a drain always ends.
  [[nodiscard]] CommandList* next() noexcept {
    if (!high_.at_mark()) return &high_;
    if (normal_.at_mark()) return nullptr;
    if (overtakes_ < tuning::most_overtakes && !high_.empty()) [[unlikely]] {
      ++overtakes_;
      high_.mark();
      return &high_;
    }
    overtakes_ = 0;
    return &normal_;
  }

  void shrink(Heap& heap) noexcept {
    high_.shrink(heap);
    normal_.shrink(heap);
  }

  /// Whether one of its tasks is on the stack of the consumer lock's holder.
  [[nodiscard]] bool is_entered() const noexcept { return entered_; }
  void set_entered(bool entered) noexcept { entered_ = entered; }

 private:
  CommandList high_;
  CommandList normal_;
  int overtakes_ = 0;  // limited, or a high task that posts itself again would starve the others
  bool entered_ = false;
};

}  // namespace takt::detail
