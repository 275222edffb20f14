#include "named/drain.hpp"

#include <utility>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "dependency/group.hpp"
#include "exec/execute.hpp"

namespace takt::detail {
namespace {

// The right to take tasks from a host's queues, if it was free or this thread had it already.
class [[nodiscard]] ConsumerLock {
 public:
  ConsumerLock(Context& context, NamedState& named) noexcept
      : context_(context),
        named_(named),
        is_nested_(named.consumer().holder() == &context),
        is_held_(is_nested_ || named.consumer().try_lock(&context)) {}

  ~ConsumerLock() {
    if (is_held_ && !is_nested_ && named_.consumer().unlock(&context_)) named_.recheck_work();
  }
  ConsumerLock(const ConsumerLock&) = delete;
  ConsumerLock& operator=(const ConsumerLock&) = delete;

  [[nodiscard]] bool is_held() const noexcept { return is_held_; }
  [[nodiscard]] bool is_nested() const noexcept { return is_nested_; }

 private:
  Context& context_;
  NamedState& named_;
  bool is_nested_;
  bool is_held_;
};

// Marks a queue as having a task on this thread's stack.
class [[nodiscard]] Inside {
 public:
  Inside(Context& context, NamedQueue& named_queue) noexcept
      : context_(context),
        named_queue_(named_queue),
        outer_(std::exchange(context.serving, &named_queue.named())),
        outer_current_command_(context.current_command.get()) {
    named_queue.queue().set_entered(true);
  }
  ~Inside() {
    named_queue_.queue().set_entered(false);
    context_.serving = outer_;
    context_.current_command.set(outer_current_command_);
  }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;

 private:
  Context& context_;
  NamedQueue& named_queue_;
  NamedState* outer_;
  CurrentCommand::Description outer_current_command_;
};

void run_command(Context& context, NamedQueue& named_queue, const CommandList::Record& record,
                 Priority priority, Exceptions exceptions) {
  const Command command{record.contents};
  RawJob description{nullptr, {command.identity(), record.flag, priority}};
  context.current_command.set(description.label());
  const Activation activation{context, description, &named_queue, nullptr};
  const auto run = [&] { activation.call(context, record.type->run, command.storage()); };
  if (exceptions == Exceptions::uncaught) return run();
  if (const std::exception_ptr error = guarded(run)) [[unlikely]] {
    named_queue.escaped(context, error);
  }
}

// False if it had been cancelled.
bool run_node(Context& context, Node& node, Exceptions exceptions) {
  const bool claimed = node.state().claim(Phase::in_queue);
  if (claimed) {
    context.current_command.set(node.label());
    run_claimed(context, node, Handoff::forbidden,
                node.kind() == Job::Kind::post ? exceptions : Exceptions::caught);
  }
  node.release(&context.heap);
  return claimed;
}

void discard_marked(Context& context, NamedQueue& named_queue) noexcept {
  const Inside inside{context, named_queue};
  while (CommandList* const list =
             named_queue.named().refuses_work() ? named_queue.queue().next() : nullptr) {
    const CommandList::Record record = list->pop(context.heap);
    if (record.type != nullptr) record.type->discard(Command{record.contents}.storage());
    if (record.pointer != nullptr) named_queue.named().refuse(context, *record.pointer);
  }
}

}  // namespace

bool Drain::has_work() const noexcept {
  return root_.any_in_family([this](NamedState& named) { return has_work(named); });
}

bool Drain::has_work(NamedState& named) const noexcept {
  if (!named.has_work() || !named.consumer().is_open_to(&context_)) return false;
  return std::ranges::any_of(named.named_queues(), [this](const NamedQueue& named_queue) {
    return covers(named_queue) && !named_queue.queue().empty();
  });
}

bool Drain::covers(const NamedQueue& named_queue) const noexcept {
  return (only_ == nullptr || only_ == &named_queue) && !named_queue.is_held_up_by(context_);
}

bool Drain::mark() noexcept {
  bool any = false;
  root_.for_each_in_family([&](NamedState& named) {
    if (!has_work(named)) return;
    any = true;
    const ConsumerLock lock{context_, named};
    if (!lock.is_held()) return;
    for (NamedQueue& named_queue : named.named_queues()) {
      if (covers(named_queue)) named_queue.queue().mark();
    }
  });
  return any;
}

std::size_t Drain::run() {
  Group::flush_decrements(context_);
  std::size_t ran = 0;
  root_.for_each_in_family([&](NamedState& named) {
    if (has_work(named)) {
      const ConsumerLock lock{context_, named};
      for (NamedQueue& named_queue : named.named_queues()) {
        if (lock.is_held() && covers(named_queue)) ran += run(named_queue, lock.is_nested());
      }
    }
    if (named.refuses_work()) discard(context_, named);
  });
  return ran;
}

// A nested pass goes on even if another thread has become the server: that one cannot have the
// consumer lock until the task below has returned, and that task may be waiting for this queue.
std::size_t Drain::run(NamedQueue& named_queue, bool is_nested) {
  NamedState& named = named_queue.named();
  CommandQueue& queue = named_queue.queue();
  const bool uncaught = !named.options().catch_exceptions && named.thread().is_current(context_);
  const Exceptions exceptions = uncaught ? Exceptions::uncaught : Exceptions::caught;
  const Inside inside{context_, named_queue};
  std::size_t ran = 0;
  while (CommandList* const list = queue.next()) {
    if (named.refuses_work() || (!is_nested && named.consumer().server() != &context_) || enough_())
      break;
    const CommandList::Record record = list->pop(context_.heap);
    if (record.type != nullptr) [[likely]] {
      const bool is_high = list == &queue.list(Priority::high);
      run_command(context_, named_queue, record, is_high ? Priority::high : Priority::normal,
                  exceptions);
      ++ran;
    } else if (record.pointer != nullptr && run_node(context_, *record.pointer, exceptions)) {
      ++ran;
    }
  }
  return ran;
}

void Drain::discard(Context& context, NamedState& named) noexcept {
  const auto can_empty = [&context](const NamedQueue& named_queue) {
    return !named_queue.is_held_up_by(context) && !named_queue.queue().empty();
  };
  // Whoever pushed while this thread had the consumer lock has left its task to it.
  while (named.refuses_work() && std::ranges::any_of(named.named_queues(), can_empty)) {
    const ConsumerLock lock{context, named};
    if (!lock.is_held()) return;
    for (NamedQueue& named_queue : named.named_queues()) {
      if (!can_empty(named_queue)) continue;
      named_queue.queue().mark();
      discard_marked(context, named_queue);
    }
  }
}

}  // namespace takt::detail
