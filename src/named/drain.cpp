#include "named/drain.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "core/runtime.hpp"
#include "exec/execute.hpp"
#include "named/consumer.hpp"
#include "named/named_threads.hpp"
#include "named/refusal.hpp"

namespace takt::detail {
namespace {

void run_command(Context& context, NamedQueue& queue, const CommandList::Record& record,
                 Priority priority, Exceptions exceptions) {
  const Command command{record.contents};
  RawJob description{nullptr, {command.identity(), record.flag, priority}};
  context.trace.current_command.set(description.label());
  const Activation activation{context, description, &queue, nullptr};
  const auto run = [&] { activation.call(context, record.type->run, command.storage()); };
  if (const std::exception_ptr error =
          exceptions == Exceptions::caught ? guarded(run) : guarded_from_cancellation(run))
      [[unlikely]] {
    queue.escaped(context, error);
  }
}

// False if it had been cancelled.
bool run_node(Context& context, Node& node, Exceptions exceptions) {
  const bool claimed = node.state().claim(Phase::in_queue);
  if (claimed) {
    context.trace.current_command.set(node.label());
    run_claimed(context, node, Handoff::forbidden,
                node.kind() == Job::Kind::post ? exceptions : Exceptions::caught);
  }
  node.release(&context.heap);
  return claimed;
}

}  // namespace

bool Drain::has_work() const noexcept {
  return root_.any_in_family([this](NamedState& named) { return has_work(named); });
}

bool Drain::has_work(NamedState& named) const noexcept {
  if (!named.has_work() || !named.consumer().is_open_to(&context_)) return false;
  return std::ranges::any_of(named.queues(), [this](const NamedQueue* queue) {
    return covers(*queue) && !queue->commands().empty();
  });
}

bool Drain::covers(const NamedQueue& queue) const noexcept {
  return (only_ == nullptr || only_ == &queue) && !queue.is_held_up_by(context_);
}

bool Drain::mark() noexcept {
  bool any = false;
  root_.for_each_in_family([&](NamedState& named) {
    if (!has_work(named)) return;
    any = true;
    if (const ConsumerLock lock{context_, named}; lock.is_held()) {
      for (NamedQueue* queue : named.queues()) {
        if (covers(*queue)) queue->commands().mark();
      }
    }
    // `run` would be too late for one that has been destroyed meanwhile, and has left the family.
    if (named.refuses_work()) discard_queued(context_, named);
  });
  return any;
}

std::size_t Drain::run() {
  context_.flush_decrements();
  ChunkReserve& reserve = context_.runtime.services().named_threads->chunk_reserve();
  if (!reserve.is_full()) static_cast<void>(guarded([&] { reserve.refill(context_.heap); }));
  std::size_t ran = 0;
  root_.for_each_in_family([&](NamedState& named) {
    if (has_work(named)) {
      const ConsumerLock lock{context_, named};
      for (NamedQueue* queue : named.queues()) {
        if (lock.is_held() && covers(*queue)) ran += run(*queue, lock.is_nested());
      }
    }
    if (named.refuses_work()) discard_queued(context_, named);
  });
  return ran;
}

// A nested drain goes on even if another thread has become the server: that one cannot have the
// consumer lock until the task below has returned, and that task may be waiting for this queue.
std::size_t Drain::run(NamedQueue& queue, bool is_nested) {
  NamedState& named = queue.named();
  CommandQueue& commands = queue.commands();
  // Only for its own thread are the options sure not to be passing to another named thread.
  const bool uncaught = named.started() == &context_ && !named.options().catch_exceptions;
  const Exceptions exceptions = uncaught ? Exceptions::uncaught : Exceptions::caught;
  const InsideQueue inside{context_, queue};
  std::size_t ran = 0;
  while (CommandList* const list = commands.next()) {
    const Priority priority =
        list == &commands.list(Priority::high) ? Priority::high : Priority::normal;
    if (priority > lowest_) break;
    if (named.refuses_work() || (!is_nested && named.consumer().server() != &context_) || enough_())
      break;
    const CommandList::Record record = list->pop(context_.heap);
    if (record.type != nullptr) [[likely]] {
      run_command(context_, queue, record, priority, exceptions);
      ++ran;
    } else if (record.pointer != nullptr && run_node(context_, *record.pointer, exceptions)) {
      ++ran;
    }
  }
  return ran;
}

}  // namespace takt::detail
