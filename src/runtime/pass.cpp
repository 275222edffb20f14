#include "runtime/pass.hpp"

#include <utility>

#include "runtime/activation.hpp"
#include "runtime/crew.hpp"
#include "runtime/errors.hpp"
#include "runtime/execute.hpp"

namespace takt::detail {
namespace {

// The right to take tasks from a host's queues, if it was free or this thread had it already.
class [[nodiscard]] Baton {
 public:
  Baton(Context& context, Host& host) noexcept
      : context_(context),
        host_(host),
        is_nested_(host.duty().holder() == &context),
        is_held_(is_nested_ || host.duty().take_baton(&context)) {}

  ~Baton() {
    if (is_held_ && !is_nested_ && host_.duty().return_baton(&context_)) host_.rouse();
  }
  Baton(const Baton&) = delete;
  Baton& operator=(const Baton&) = delete;

  [[nodiscard]] bool is_held() const noexcept { return is_held_; }
  [[nodiscard]] bool is_nested() const noexcept { return is_nested_; }

 private:
  Context& context_;
  Host& host_;
  bool is_nested_;
  bool is_held_;
};

// Marks a queue as having a task on this thread's stack.
class [[nodiscard]] Inside {
 public:
  Inside(Context& context, Port& port) noexcept
      : context_(context),
        port_(port),
        outer_(std::exchange(context.serving, &port.host())),
        outer_errand_(context.errand.get()) {
    port.queue().set_entered(true);
  }
  ~Inside() {
    port_.queue().set_entered(false);
    context_.serving = outer_;
    context_.errand.set(outer_errand_);
  }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;

 private:
  Context& context_;
  Port& port_;
  Host* outer_;
  Errand::Description outer_errand_;
};

void run_command(Context& context, Port& port, const CommandBox::Record& record, Priority priority,
                 Exceptions exceptions) {
  const Command command{record.contents};
  Piece description{nullptr, {command.identity(), record.flag, priority}};
  context.errand.set(description.label());
  const Activation activation{context, description, &port, nullptr};
  const auto run = [&] { activation.call(context, record.type->run, command.storage()); };
  if (exceptions == Exceptions::uncaught) return run();
  if (const std::exception_ptr error = guarded(run)) [[unlikely]] {
    port.escaped(context, error);
  }
}

// False if it had been cancelled.
bool run_parcel(Context& context, Node& node, Exceptions exceptions) {
  const bool claimed = node.state().claim(Phase::pinned);
  if (claimed) {
    context.errand.set(node.label());
    run_claimed(context, node, Handoff::forbidden,
                node.kind() == Job::Kind::post ? exceptions : Exceptions::caught);
  }
  node.release(&context.heap);
  return claimed;
}

void discard_marked(Context& context, Port& port) noexcept {
  const Inside inside{context, port};
  while (CommandBox* const box = port.host().refuses_work() ? port.queue().next() : nullptr) {
    const CommandBox::Record record = box->pop(context.heap);
    if (record.type != nullptr) record.type->discard(Command{record.contents}.storage());
    if (record.parcel != nullptr) port.host().refuse(context, *record.parcel);
  }
}

}  // namespace

bool Pass::has_work() const noexcept {
  return root_.any_in_family([this](Host& host) { return has_work(host); });
}

bool Pass::has_work(Host& host) const noexcept {
  if (!host.has_work() || !host.duty().is_open_to(&context_)) return false;
  return std::ranges::any_of(
      host.ports(), [this](const Port& port) { return covers(port) && !port.queue().empty(); });
}

bool Pass::covers(const Port& port) const noexcept {
  return (only_ == nullptr || only_ == &port) && !port.is_held_up_by(context_);
}

bool Pass::mark() noexcept {
  bool any = false;
  root_.for_each_in_family([&](Host& host) {
    if (!has_work(host)) return;
    any = true;
    const Baton baton{context_, host};
    if (!baton.is_held()) return;
    for (Port& port : host.ports()) {
      if (covers(port)) port.queue().mark();
    }
  });
  return any;
}

std::size_t Pass::run() {
  Crew::settle(context_);
  std::size_t ran = 0;
  root_.for_each_in_family([&](Host& host) {
    if (has_work(host)) {
      const Baton baton{context_, host};
      for (Port& port : host.ports()) {
        if (baton.is_held() && covers(port)) ran += run(port, baton.is_nested());
      }
    }
    if (host.refuses_work()) discard(context_, host);
  });
  return ran;
}

// A nested pass goes on even if another thread has become the server: that one cannot have the
// baton until the task below has returned, and that task may be waiting for this queue.
std::size_t Pass::run(Port& port, bool is_nested) {
  Host& host = port.host();
  CommandQueue& queue = port.queue();
  const bool uncaught = !host.options().catch_exceptions && host.thread().is_current(context_);
  const Exceptions exceptions = uncaught ? Exceptions::uncaught : Exceptions::caught;
  const Inside inside{context_, port};
  std::size_t ran = 0;
  while (CommandBox* const box = queue.next()) {
    if (host.refuses_work() || (!is_nested && host.duty().server() != &context_) || enough_())
      break;
    const CommandBox::Record record = box->pop(context_.heap);
    if (record.type != nullptr) [[likely]] {
      const bool is_high = box == &queue.box(Priority::high);
      run_command(context_, port, record, is_high ? Priority::high : Priority::normal, exceptions);
      ++ran;
    } else if (record.parcel != nullptr && run_parcel(context_, *record.parcel, exceptions)) {
      ++ran;
    }
  }
  return ran;
}

void Pass::discard(Context& context, Host& host) noexcept {
  const auto can_empty = [&context](const Port& port) {
    return !port.is_held_up_by(context) && !port.queue().empty();
  };
  // Whoever pushed while this thread had the baton has left its task to it.
  while (host.refuses_work() && std::ranges::any_of(host.ports(), can_empty)) {
    const Baton baton{context, host};
    if (!baton.is_held()) return;
    for (Port& port : host.ports()) {
      if (!can_empty(port)) continue;
      port.queue().mark();
      discard_marked(context, port);
    }
  }
}

}  // namespace takt::detail
