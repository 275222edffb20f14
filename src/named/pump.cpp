#include "named/pump.hpp"

#include <array>
#include <optional>

#include "base/errors.hpp"
#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "core/sleep.hpp"
#include "core/spin.hpp"
#include "exec/execute.hpp"
#include "exec/timers.hpp"
#include "exec/trimmer.hpp"
#include "named/drain.hpp"
#include "named/named_state.hpp"

namespace takt::detail {
namespace {

constexpr auto never_enough = [] { return false; };

bool stands_in(Context& context) noexcept { return context.runtime.workers().count() == 0; }

// With no workers, the pool's share of a pump. What the thread's own tasks add to the pool lands in
// its own deques, so counting those as the pump begins leaves that for the next one.
class PoolDrain {
 public:
  explicit PoolDrain(Context& context) noexcept : context_(context) {
    for (const Priority priority : all_priorities) {
      own_ends_[static_cast<std::size_t>(priority)] = context.run_queues.tasks(priority).end();
    }
  }

  std::size_t run(FunctionRef<bool()> enough) noexcept {
    std::size_t ran = 0;
    for (const Priority priority : all_priorities) {
      StealRing::any_from(context_.run_queues, [&](RunQueues& run_queues) {
        JobDeque& deque = run_queues.tasks(priority);
        const JobDeque::Index end = &run_queues == &context_.run_queues
                                        ? own_ends_[static_cast<std::size_t>(priority)]
                                        : deque.end();
        while (Job* const job = deque.begins_before(end) && !enough() ? deque.steal() : nullptr) {
          if (run_job(context_, *job)) ++ran;
          context_.flush_decrements();
        }
        return false;
      });
    }
    return ran;
  }

 private:
  Context& context_;
  std::array<JobDeque::Index, all_priorities.size()> own_ends_{};
};

PumpResult pump_once(Context& context, NamedState& named, const NamedQueue* only,
                     FunctionRef<bool()> enough) {
  context.runtime.services().trimmer->trim_if_overdue(context);
  Drain pass{context, named, only, enough};
  const bool takes_pool = only == nullptr && stands_in(context);
  if (takes_pool) context.runtime.services().timers->fire_due(context);
  const auto has_work = [&] { return pass.has_work() || (takes_pool && has_any_task(context)); };
  if (!has_work()) return {};

  const EntryScope entry{context};
  std::optional<PoolDrain> pool;
  if (takes_pool) pool.emplace(context);
  std::size_t ran = pass.mark() ? pass.run() : 0;
  if (pool) ran += pool->run(enough);
  return {.ran = ran, .more = has_work()};
}

Context& checked_pumper(NamedState& named, const NamedQueue* only) {
  for (const NamedQueue* queue : named.queues()) {
    if ((only == nullptr || only == queue) && queue->is_held_up_by(named.runtime().context()))
      raise("cannot pump " + queue->describe() + " from inside one of its own tasks");
  }
  return checked_server(named, "pump");
}

// Pumps, and sleeps between pumps, until `must_end`, or `may_return` while there is nothing to do.
void serve(Context& context, NamedState& named, FunctionRef<bool()> must_end,
           FunctionRef<bool()> may_return) {
  const EntryScope entry{context};

  for (Spin spin{context, Spin::For::any_thread}; !must_end() && !named.is_closed();) {
    const bool returns = may_return();  // first, so that what was posted before the request is run
    const PumpResult result = pump_once(context, named, nullptr, must_end);
    if (result.ran != 0 || result.more) {
      spin.reset();
    } else if (returns) {
      return;
    } else if (!spin.pause()) {
      request_wake_ups(context);
      const bool takes_pool = stands_in(context);
      if (takes_pool) context.runtime.request_pool_wake_up();
      full_fence();
      const bool has_work = Drain{context, named, nullptr, never_enough}.has_work();
      if (!has_work && !(takes_pool && has_any_task(context))) {
        sleep(context, takes_pool ? context.runtime.services().timers->next_due() : os::never);
      }
      spin.reset();
    }
  }
}

}  // namespace

bool has_queued_work(Context& context) noexcept {
  NamedState* const named = context.identity.named.load(seq_cst);
  return named != nullptr && Drain{context, *named, nullptr, never_enough}.has_work();
}

bool serve_queues(Context& context, FunctionRef<bool()> enough) {
  if (!has_queued_work(context)) return false;
  NamedState* const named = context.identity.named.load(seq_cst);
  if (named == nullptr) return false;
  const EntryScope entry{context};
  bool is_first = true;
  const auto after_each = [&] { return !std::exchange(is_first, false) && enough(); };
  Drain pass{context, *named, nullptr, after_each};
  return pass.mark() && pass.run() != 0;
}

bool serve_queue_up_to(Context& context, NamedQueue& queue, Node& needed,
                       FunctionRef<bool()> enough) {
  const auto is_past = [&] { return needed.state().load().phase() != Phase::in_queue || enough(); };
  // After `set_priority`, it may be in either list.
  const Priority lowest =
      needed.state().load().urgency().is_set ? Priority::normal : needed.priority();
  Drain drain{context, queue.named(), &queue, is_past, lowest};
  return drain.mark() && drain.run() != 0;
}

Context& checked_server(NamedState& named, const char* action) {
  Context& context = named.runtime().context();
  if (named.consumer().server() != &context && named.consumer().holder() != &context) {
    raise("cannot " + std::string{action} + ' ' + named.describe() +
          ": the calling thread is not attached to it");
  }
  return context;
}

void request_wake_ups(Context& context) noexcept {
  NamedState* const own = context.identity.named.load(seq_cst);
  if (own == nullptr) return;
  own->for_each_in_family([&context](NamedState& named) {
    // Leaving the others alone saves their producers a needless wake-up call.
    if (named.consumer().server() == &context || named.consumer().holder() == &context) {
      named.consumer().set(NamedState::Flag::wake);
    }
  });
}

PumpResult pump(NamedState& named, const NamedQueue* only, PumpOptions options) {
  Context& context = checked_pumper(named, only);
  context.yield_point();
  if (only == nullptr) named.arm_wake_hook();
  if (options.budget == Duration::forever()) return pump_once(context, named, only, never_enough);
  const os::Deadline deadline = os::Clock::now() + options.budget.nanoseconds();
  return pump_once(context, named, only, [deadline] { return os::Clock::now() >= deadline; });
}

void run(NamedState& named) {
  named.keep();  // its `NamedThread` may be destroyed meanwhile
  const OnExit let_go{[&named] { named.let_go(); }};
  serve(checked_pumper(named, nullptr), named, never_enough,
        [&named] { return named.is_asked_to_return(); });
  named.forget_request_to_return();
}

void serve_until(Context& context, NamedState& named, FunctionRef<bool()> must_end) {
  serve(context, named, must_end, never_enough);
}

}  // namespace takt::detail
