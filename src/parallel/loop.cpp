#include "takt/detail/loop.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <exception>
#include <utility>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "core/runtime.hpp"
#include "parallel/plan.hpp"
#include "parallel/shifts.hpp"
#include "parallel/stripes.hpp"
#include "wait/wait.hpp"

namespace takt::detail {
namespace {

// Only in an isolated frame does a worker keep its CPU until the OS takes it. Otherwise it yields.
os::Clock::duration tick_period_to_heed(const Runtime& runtime) noexcept {
  return runtime.is_isolated_frame_open() ? os::tick_period() : os::Clock::duration::zero();
}

// One call of a blocking loop. It is also the invitation that helpers steal, and each helper
// invites more. It is pooled and counted, as an invitation may be taken up after the call has
// returned: the body and the origin are on the caller's stack, and only the holder of a chunk may
// touch them.
class alignas(cache_line) Loop : public ForkJob {
 public:
  static Loop& make(Context& caller, Label label, const Stripes::Plan& plan, ChunkFn body) {
    ActivationNode& origin = Activation::publish(caller);
    const std::size_t size = sizeof(Loop) + plan.stripes * sizeof(Stripes::Cursor);
    return *::new (caller.heap.allocate(size, alignof(Loop)))
        Loop(caller, origin, label, plan, body);
  }

  std::exception_ptr lead(Context& context, std::size_t items, std::uintptr_t cost_key) noexcept {
    const std::size_t invited = invitations(context, 0);
    references_.store(1 + invited, relaxed);  // published by the push
    invite(context, 0, invited);
    const Ticks began = ticks();
    Stripes::Walk walk{stripes_, 0};
    Chunk first;
    const std::size_t own = walk.next(first) ? work(context, walk, first) : 0;
    const std::size_t withdrawn = withdraw(context, invited);
    wait_for_helpers(context, *this,
                     [&] { return helped_.load(acquire) == items - own; });  // pairs with `report`
    context.loop_costs.note(cost_key, std::max<std::size_t>(own, 1), ticks() - began);
    std::exception_ptr error = error_ ? std::move(error_) : nullptr;  // no write unless it must
    let_go(context, 1 + withdrawn);
    return error;
  }

 private:
  Loop(Context& caller, ActivationNode& origin, Label label, const Stripes::Plan& plan,
       ChunkFn body) noexcept
      : ForkJob(&help, label, origin),
        body_(body),
        caller_(&caller),

        stripes_(plan, cursors()) {}

  static void help(Context& context, RawJob& raw_job, Handoff /*handoff*/) noexcept {
    auto& loop = static_cast<Loop&>(raw_job);
    loop.prefetch();
    const std::size_t slot = loop.slots_taken_.fetch_add(1, relaxed);  // only a number
    Shifts<> shifts{loop.stripes_, slot, tick_period_to_heed(context.runtime)};
    Chunk first;
    if (!shifts.begin(first)) return loop.let_go(context, 1);

    const std::size_t invited = loop.invitations(context, slot);
    if (invited != 0) loop.references_.fetch_add(invited, relaxed);  // it has one
    loop.invite(context, slot, invited);
    Context& caller = *loop.caller_;
    std::size_t items = loop.work_shift(context, shifts, first);
    while (shifts.is_on_break()) {
      loop.report(items);
      wake_waiter(caller);
      items = shifts.begin(first) ? loop.work_shift(context, shifts, first) : 0;
    }
    const std::size_t withdrawn = loop.withdraw(context, invited);
    loop.report(items);
    loop.let_go(context, 1 + withdrawn);
    wake_waiter(caller);
  }

  std::size_t work_shift(Context& context, Shifts<>& shifts, Chunk first) noexcept {
    const Activation activation{context, *this};
    const Probe probe = activation.show();
    return work(context, shifts, first);
  }

  void report(std::size_t items) noexcept {
    helped_.fetch_add(items, release);  // pairs with `lead`
  }

  // What the first helper needs would otherwise come from the caller's core one line after another.
  void prefetch() noexcept {
    prefetch_to_read(&stripes_);
    prefetch_to_write(&slots_taken_);
    prefetch_to_write(cursors() + 1);
    prefetch_to_read(body_.object());
  }

  Stripes::Cursor* cursors() noexcept { return reinterpret_cast<Stripes::Cursor*>(this + 1); }

  // Without memory for an invitation, the loop does without the help.
  std::size_t invitations(Context& context, std::size_t slot) noexcept {
    const std::size_t count = stripes_.plan().invitations(slot);
    const auto reserve = [&] {
      context.run_queues.forks(priority()).reserve(Stripes::most_invitations);
    };
    return count == 0 || guarded(reserve) ? 0 : count;
  }

  // Each invitation needs a reference.
  void invite(Context& context, std::size_t slot, std::size_t count) noexcept {
    if (count == 0) return;
    for (std::size_t at = 0; at < count; ++at) context.run_queues.forks(priority()).push(this);
    Runtime& runtime = context.runtime;
    const int running = runtime.workers().idle().awake() + (caller_->is_worker() ? 0 : 1);
    const bool is_crowded = stripes_.plan().is_brief && running >= runtime.usable_cpus();
    announce_fork(context, origin(), priority(), is_crowded ? 0 : static_cast<int>(slot + count));
  }

  std::size_t withdraw(Context& context, std::size_t invited) noexcept {
    std::size_t count = 0;
    while (count < invited && context.run_queues.forks(priority()).pop() != nullptr) ++count;
    return count;
  }

  // Returns how many items it ran, or kept from running.
  template <class Walk>
  std::size_t work(Context& context, Walk& walk, Chunk chunk) noexcept {
    std::size_t items = 0;
    std::exception_ptr error = guarded([&] {
      do {
        items += chunk.end - chunk.begin;
        context.yield_point();
        body_(chunk);
      } while (walk.next(chunk));
    });
    if (!error) return items;
    if (!failed_.exchange(true, relaxed)) error_ = std::move(error);  // published with the items
    return items + walk.abandon();
  }

  void let_go(Context& context, std::size_t count) noexcept {
    // Each pairs with the other. The last need not write.
    if (references_.load(acquire) == count || references_.fetch_sub(count, acq_rel) == count) {
      free_pooled(&context.heap, *this);
    }
  }

  ChunkFn body_;
  Context* caller_;

  Stripes stripes_;

  alignas(cache_line) Atomic<std::size_t> slots_taken_{1};
  Atomic<std::size_t> references_{0};
  Atomic<std::size_t> helped_{0};  // items that helpers have finished
  Atomic<bool> failed_{false};
  std::exception_ptr error_;
};

// Fewer grains than this may each be large, or wait for each other, whatever they did last time.
constexpr std::size_t least_grains_to_predict = 64;

void run_shared(Context& context, Label label, const Stripes::Plan& plan, ChunkFn body,
                std::uintptr_t cost_key) {
  rethrow_if(Loop::make(context, label, plan, body).lead(context, plan.items, cost_key));
}

// Twice what it was at most, so that a loop near the limit does not change sides by chance.
constexpr auto longest_tiny_eighth = static_cast<Ticks>(2 * shortest_shared_loop / 8);

// A loop that was tiny of late. A first part, of an eighth at most, shows whether it still is.
void run_tiny(Context& context, Label label, const LoopOptions& options, std::size_t count,
              ChunkFn body) {
  const std::size_t tried =
      options.grain != 0 ? count / 8 / options.grain * options.grain : std::bit_floor(count / 8);
  const Ticks began = ticks();
  body({0, tried, 0});
  if (ticks() - began < longest_tiny_eighth) {
    body({tried, count, 0});
    return context.loop_costs.note(body.type_id(), count, ticks() - began);
  }
  const auto rest = [&](Chunk chunk) {
    body({tried + chunk.begin, tried + chunk.end, chunk.slot});
  };
  run_shared(context, label, plan_loop(context.runtime, options, count - tried), rest,
             body.type_id());
}

// More blocks balance a reduction better, and cost more values to keep and combine.
constexpr std::size_t most_blocks = 256;

}  // namespace

void run_loop(Runtime& runtime, const LoopOptions& options, std::size_t count, ChunkFn body) {
  if (count == 0) return;
  Context& context = runtime.context();
  const Label label{options.name != nullptr ? options.name : "loop",
                    options.priority.value_or(context.scheduling.fork_priority)};
  const RawJob description{nullptr, label};
  const Probe probe{context, Mark::loop_began, &description};
  Stripes::Plan plan = plan_loop(runtime, options, count);
  if (plan.slots == 1 || (runtime.is_stopping() && context.activation == nullptr)) {
    return body({0, count, 0});
  }
  const double predicted = plan.grains() >= least_grains_to_predict && !runtime.schedule().is_on()
                               ? context.loop_costs.predict(body.type_id(), count)
                               : LoopCosts::unknown;
  if (predicted < shortest_shared_loop) return run_tiny(context, label, options, count, body);
  if (predicted != LoopCosts::unknown)
    plan = refine(plan, options, predicted, runtime.usable_cpus());
  run_shared(context, label, plan, body, body.type_id());
}

Blocks cut_into_blocks(std::size_t count, std::size_t grain) noexcept {
  if (count == 0) return {0, 1, 0};
  const std::size_t size = std::max(grain, (count - 1) / most_blocks + 1);
  return {count, size, (count - 1) / size + 1};
}

std::byte* allocate_scratch(Runtime& runtime, std::size_t size, std::size_t alignment) {
  return runtime.context().heap.allocate(std::max(size, alignment), alignment);
}

void free_scratch(Runtime& runtime, std::byte* block) noexcept {
  runtime.context().heap.free(block);
}

}  // namespace takt::detail
