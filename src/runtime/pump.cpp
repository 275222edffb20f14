#include "runtime/pump.hpp"

#include <array>
#include <optional>

#include "runtime/crew.hpp"
#include "runtime/errors.hpp"
#include "runtime/execute.hpp"
#include "runtime/host.hpp"
#include "runtime/pacer.hpp"
#include "runtime/pass.hpp"
#include "runtime/presence.hpp"
#include "runtime/runtime.hpp"
#include "runtime/spin.hpp"

namespace takt::detail {
namespace {

constexpr auto never_enough = [] { return false; };

bool stands_in(Context& context) noexcept { return context.runtime.workers().count() == 0; }

// With no workers, the pool's share of a pump. What the thread's own tasks add to the pool lands in
// its own deques, so counting those as the pump begins leaves that for the next one.
class PoolPass {
 public:
  explicit PoolPass(Context& context) noexcept : context_(context) {
    for (const Priority priority : all_priorities) {
      own_ends_[static_cast<std::size_t>(priority)] = context.lanes.tasks(priority).end();
    }
  }

  std::size_t run(FunctionRef<bool()> enough) noexcept {
    std::size_t ran = 0;
    for (const Priority priority : all_priorities) {
      Pool::any_from(context_.lanes, [&](Lanes& lanes) {
        JobDeque& deque = lanes.tasks(priority);
        const JobDeque::Index end =
            &lanes == &context_.lanes ? own_ends_[static_cast<std::size_t>(priority)] : deque.end();
        while (Job* const job = deque.begins_before(end) && !enough() ? deque.steal() : nullptr) {
          if (run_job(context_, *job)) ++ran;
          Crew::settle(context_);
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

PumpResult pump_once(Context& context, Host& host, const Port* only, FunctionRef<bool()> enough) {
  Pass pass{context, host, only, enough};
  const bool takes_pool = only == nullptr && stands_in(context);
  if (takes_pool) context.runtime.timers().fire_due(context);
  const auto has_work = [&] { return pass.has_work() || (takes_pool && has_any_task(context)); };
  if (!has_work()) return {};

  const Presence presence{context};
  std::optional<PoolPass> pool;
  if (takes_pool) pool.emplace(context);
  std::size_t ran = pass.mark() ? pass.run() : 0;
  if (pool) ran += pool->run(enough);
  return {.ran = ran, .more = has_work()};
}

Context& checked_server(Host& host, const Port* only) {
  Context& context = host.runtime().context();
  for (const Port& port : host.ports()) {
    if ((only == nullptr || only == &port) && port.is_held_up_by(context)) {
      raise("cannot pump " + port.describe() + " from inside one of its own tasks");
    }
  }
  if (host.duty().server() != &context && host.duty().holder() != &context) {
    raise("cannot pump " + host.describe() + ": the calling thread is not attached to it");
  }
  return context;
}

// Pumps, and sleeps between pumps, until `must_end`, or `may_return` while there is nothing to do.
void serve(Context& context, Host& host, FunctionRef<bool()> must_end,
           FunctionRef<bool()> may_return) {
  const Presence presence{context};
  Ticks last_batch = 0;
  for (Spin spin{context.runtime, Spin::For::any_thread}; !must_end() && !host.is_closed();) {
    const bool returns = may_return();  // first, so that what was posted before the request is run
    const PumpResult result = pump_once(context, host, nullptr, must_end);
    if (result.ran != 0 || result.more) {
      // Passes that follow each other at once, with several commands each, are a stream.
      if (result.ran > 1) {
        stand_back(last_batch, longest_standing_back, must_end);
        last_batch = ticks();
      }
      spin.reset();
    } else if (returns) {
      return;
    } else if (!spin.pause()) {
      arm_bells(context);
      const bool takes_pool = stands_in(context);
      if (takes_pool) context.runtime.arm_pool_bell();
      full_fence();
      const bool has_work = Pass{context, host, nullptr, never_enough}.has_work();
      if (!has_work && !(takes_pool && has_any_task(context))) {
        context.sleep(takes_pool ? context.runtime.timers().next_due() : os::never);
      }
      spin.reset();
    }
  }
}

}  // namespace

bool has_queued_work(Context& context) noexcept {
  Host* const host = context.host.load(seq_cst);
  return host != nullptr && Pass{context, *host, nullptr, never_enough}.has_work();
}

bool serve_queues(Context& context, FunctionRef<bool()> enough) {
  if (!has_queued_work(context)) return false;
  Host* const host = context.host.load(seq_cst);
  if (host == nullptr) return false;
  const Presence presence{context};
  bool is_first = true;
  const auto after_each = [&] { return !std::exchange(is_first, false) && enough(); };
  Pass pass{context, *host, nullptr, after_each};
  return pass.mark() && pass.run() != 0;
}

void arm_bells(Context& context) noexcept {
  Host* const own = context.host.load(seq_cst);
  if (own == nullptr) return;
  own->for_each_in_family([&context](Host& host) {
    // Leaving the others alone saves their producers a needless wake-up call.
    if (host.duty().server() == &context || host.duty().holder() == &context) {
      host.duty().put_up(Host::Notice::bell);
    }
  });
}

PumpResult pump(Host& host, const Port* only, PumpOptions options) {
  Context& context = checked_server(host, only);
  context.pass_turn();
  if (only == nullptr) host.arm_wake_hook();
  if (options.budget == Duration::forever()) return pump_once(context, host, only, never_enough);
  const os::Deadline deadline = os::Clock::now() + options.budget.nanoseconds();
  return pump_once(context, host, only, [deadline] { return os::Clock::now() >= deadline; });
}

void run(Host& host) {
  serve(checked_server(host, nullptr), host, never_enough,
        [&host] { return host.is_asked_to_return(); });
  host.forget_request_to_return();
}

void serve_until(Context& context, Host& host, FunctionRef<bool()> must_end) {
  serve(context, host, must_end, never_enough);
}

}  // namespace takt::detail
