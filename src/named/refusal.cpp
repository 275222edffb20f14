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

void discard_marked(Context& context, NamedQueue& queue) noexcept {
  const InsideQueue inside{context, queue};
  while (CommandList* const list =
             queue.named().refuses_work() ? queue.commands().next() : nullptr) {
    const CommandList::Record record = list->pop(context.heap);
    if (record.type != nullptr) {
      context.runtime.shutdown().note_cancelled();
      record.type->discard(Command{record.contents}.storage());
    }
    if (record.pointer != nullptr) refuse(context, queue.named(), *record.pointer);
  }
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

void close(Context& context, NamedState& named) noexcept {
  named.consumer().set(NamedState::Flag::closed);
  purge(context, named);
  if (Context* const server = named.consumer().server()) wake_server(*server);
}

void refuse(Context& context, const NamedState& named, Node& node) noexcept {
  if (node.state().claim(Phase::in_queue)) {
    context.runtime.shutdown().note_cancelled();
    end_unstarted(context, node, named.refusal());
  }
  node.release(&context.heap);
}

void discard_queued(Context& context, NamedState& named) noexcept {
  const auto can_empty = [&context](const NamedQueue* queue) {
    return !queue->is_held_up_by(context) && !queue->commands().empty();
  };
  // Whoever pushed while this thread had the lock has left its task to this thread.
  while (named.refuses_work() && std::ranges::any_of(named.queues(), can_empty)) {
    const ConsumerLock lock{context, named};
    if (!lock.is_held()) return;
    for (NamedQueue* queue : named.queues()) {
      if (!can_empty(queue)) continue;
      queue->commands().mark();
      discard_marked(context, *queue);
    }
  }
}

// Posted commands can stay behind a stuck consumer, as nobody waits for them.
void purge(Context& context, NamedState& named) noexcept {
  if (!named.has_work()) return;
  const EntryScope entry{context};
  discard_queued(context, named);
  std::vector<Node*> nodes;
  for (NamedQueue* queue : named.queues()) {
    for (const Priority priority : {Priority::high, Priority::normal}) {
      queue->commands().list(priority).remove_pointers(
          [&named] { return named.refuses_work(); },
          [&nodes](Node& node) { nodes.push_back(&node); });
    }
  }
  for (Node* node : nodes) refuse(context, named, *node);
}

}  // namespace takt::detail
