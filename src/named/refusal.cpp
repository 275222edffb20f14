#include "named/refusal.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "core/sleep.hpp"
#include "dependency/complete.hpp"
#include "named/consumer.hpp"

namespace takt::detail {
namespace {

std::size_t discard_marked(Context& context, NamedQueue& queue) noexcept {
  std::size_t ended = 0;
  const InsideQueue inside{context, queue};
  while (CommandList* const list =
             queue.named().refuses_work() ? queue.commands().next() : nullptr) {
    const CommandList::Record record = list->pop(context.heap);
    if (record.type != nullptr) {
      context.runtime.shutdown().note_cancelled();
      record.type->discard(Command{record.contents}.storage());
      ++ended;
    }
    if (record.pointer != nullptr) ended += refuse(context, queue.named(), *record.pointer);
  }
  return ended;
}

}  // namespace

void crash(Context& context, NamedState& named, const std::exception_ptr& error,
           std::string text) noexcept {
  if (text.empty()) text = describe(error);
  named.runtime().log(LogLevel::warning, named.describe() + " crashed: " + text);
  if (named.set_crashed(error, std::move(text))) purge(context, named);
}

void revive(Context& context, NamedState& named) noexcept {
  if (!named.has_crashed()) return;
  purge(context, named);
  named.consumer().clear(NamedState::Flag::crashed);
}

std::size_t close(Context& context, NamedState& named) noexcept {
  named.consumer().set(NamedState::Flag::closed);
  const std::size_t ended = purge(context, named);
  if (Context* const server = named.consumer().server()) wake_server(*server);
  return ended;
}

std::size_t refuse(Context& context, const NamedState& named, Node& node) noexcept {
  const bool claimed = node.state().claim(Phase::in_queue);
  if (claimed) {
    context.runtime.shutdown().note_cancelled();
    end_unstarted(context, node, named.refusal());
  }
  node.release(&context.heap);
  return claimed ? 1 : 0;
}

std::size_t discard_queued(Context& context, NamedState& named) noexcept {
  const auto can_empty = [&context](const NamedQueue* queue) {
    return !queue->is_held_up_by(context) && !queue->commands().empty();
  };
  std::size_t ended = 0;
  // Whoever pushed while this thread had the lock has left its task to this thread.
  while (named.refuses_work() && std::ranges::any_of(named.queues(), can_empty)) {
    const ConsumerLock lock{context, named};
    if (!lock.is_held()) break;
    for (NamedQueue* queue : named.queues()) {
      if (!can_empty(queue)) continue;
      queue->commands().mark();
      ended += discard_marked(context, *queue);
    }
  }
  return ended;
}

// Posted commands can stay behind a stuck consumer, as nobody waits for them.
std::size_t purge(Context& context, NamedState& named) noexcept {
  if (!named.has_work()) return 0;
  const EntryScope entry{context};
  std::size_t ended = discard_queued(context, named);
  std::vector<Node*> nodes;
  for (NamedQueue* queue : named.queues()) {
    for (const Priority priority : {Priority::high, Priority::normal}) {
      queue->commands().list(priority).remove_pointers(
          [&named] { return named.refuses_work(); },
          [&nodes](Node& node) { nodes.push_back(&node); });
    }
  }
  for (Node* node : nodes) ended += refuse(context, named, *node);
  return ended;
}

}  // namespace takt::detail
