#include "takt/detail/loop.hpp"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <optional>
#include <utility>

#include "base/errors.hpp"
#include "base/floating_point_mode.hpp"
#include "base/ticks.hpp"
#include "base/tuning.hpp"
#include "core/activation.hpp"
#include "core/neighbours.hpp"
#include "core/runtime.hpp"
#include "parallel/invitations.hpp"
#include "parallel/loop_timer.hpp"
#include "parallel/plan.hpp"
#include "parallel/prediction.hpp"
#include "parallel/sample.hpp"
#include "parallel/stripes.hpp"
#include "wait/wait.hpp"

namespace takt::detail {
namespace {

// One call of a blocking loop. It is also the invitation that helpers steal, and each helper
// invites more. It is pooled and counted, as an invitation may be taken up after the call has
// returned: the body and the origin are on the caller's stack, and only the holder of a chunk may
// touch them.
class alignas(cache_line) Loop : public ForkJob {
 public:
  static Loop& make(Context& caller, Label label, const LoopPlan& plan, ChunkFn body) {
    ActivationNode& origin = Activation::publish(caller);
    const std::size_t size = sizeof(Loop) + plan.stripes() * sizeof(Stripes::Cursor);
    return *::new (caller.heap.allocate(size, alignof(Loop)))
        Loop(caller, origin, label, plan, body);
  }

  struct Outcome {
    Ticks cost;
    std::exception_ptr error;
  };

  Outcome run_as_caller(Context& context) noexcept {
    std::size_t invited = invite(context, 0, take_invitations());
    Stripes::Walk walk{stripes_, 0};
    Chunk first;
    const Done own = walk.next(first) ? work(context, walk, first, invited) : Done{};
    const std::size_t withdrawn = withdraw(context, invited);
    // The load pairs with `report`.
    if (!report(own))
      wait_for_helpers(context, *this, tuning::spins_before_searching,
                       [this] { return unfinished_.load(acquire) == 0; });
    Outcome outcome{time_.load(relaxed),                    // published with the items
                    error_ ? std::move(error_) : nullptr};  // no write unless it must
    let_go(context, 1 + withdrawn);
    return outcome;
  }

 private:
  // What one thread did.
  struct Done {
    std::size_t items = 0;  // that it ran, or kept from running
    Ticks time = 0;
  };

  Loop(Context& caller, ActivationNode& origin, Label label, const LoopPlan& plan,
       ChunkFn body) noexcept
      : ForkJob(&help, label, origin),
        body_(body),
        caller_(&caller),
        stripes_(plan, cursors()),
        invitations_(plan.threads - 1),
        unfinished_(plan.items) {}

  static void help(Context& context, RawJob& raw_job, Handoff /*handoff*/) noexcept {
    auto& loop = static_cast<Loop&>(raw_job);

    const std::size_t slot = loop.slots_taken_.fetch_add(1, relaxed);  // only a number
    const std::size_t invitations = loop.take_invitations();  // while it has that cache line
    Stripes::Walk walk{loop.stripes_, slot};
    Chunk first;
    if (!walk.next(first)) return loop.let_go(context, 1 + invitations);

    std::size_t invited = loop.invite(context, slot, invitations);
    Context& caller = *loop.caller_;
    const Done done = loop.work_as_helper(context, walk, first, invited);
    const std::size_t withdrawn = loop.withdraw(context, invited);
    const bool is_last = loop.report(done);
    loop.let_go(context, 1 + withdrawn);
    if (is_last) wake_waiter(caller);
  }

  Done work_as_helper(Context& context, Stripes::Walk& walk, Chunk first,
                      std::size_t& invited) noexcept {
    const Activation activation{context, *this};
    const Probe probe = activation.show();
    const FloatingPointScope mode{floating_point_mode_};
    return work(context, walk, first, invited);
  }

  // True if the loop has thereby ended.
  bool report(Done done) noexcept {
    time_.fetch_add(done.time, relaxed);
    // Pairs with itself, and with `run_as_caller`.
    return unfinished_.fetch_sub(done.items, acq_rel) == done.items;
  }

  Stripes::Cursor* cursors() noexcept { return reinterpret_cast<Stripes::Cursor*>(this + 1); }

  // Each comes with a reference. The calling thread's own keeps the loop meanwhile.
  std::size_t take_invitations() noexcept {
    const std::size_t count = invitations_.take();
    if (count != 0) references_.fetch_add(count, relaxed);
    return count;
  }

  // Returns how many invitations it pushed. Without memory for them, the loop does without help.
  std::size_t invite(Context& context, std::size_t slot, std::size_t count) noexcept {
    if (count == 0) return 0;
    JobDeque& forks = context.run_queues.forks(priority());
    if (guarded([&] { forks.reserve(Invitations::most_at_once); })) {
      let_go(context, count);
      return 0;
    }
    for (std::size_t at = 0; at < count; ++at) forks.push(this);
    Runtime& runtime = context.runtime;
    const int running = runtime.workers().idle().awake() + (caller_->is_worker() ? 0 : 1);
    const bool is_crowded =
        stripes_.plan().is_brief && running >= runtime.usable_cpus() && !has_overrun_.load(relaxed);
    announce_fork(context, origin(), priority(), static_cast<int>(count),
                  is_crowded ? 0 : static_cast<int>(slot + count));
    return count;
  }

  // The loop is not brief after all, so every thread that may take part is called. Returns how many
  // invitations it pushed.
  TAKT_SLOW_PATH std::size_t widen(Context& context, std::size_t slot) noexcept {
    const LoopPlan& plan = stripes_.plan();
    // Relaxed: it only picks one thread.
    if (!plan.is_brief || has_overrun_.load(relaxed) || has_overrun_.exchange(true, relaxed))
      return 0;
    invitations_.add(plan.slots - plan.threads);
    announce_fork(context, origin(), priority());  // invitations may lie there unannounced
    return invite(context, slot, take_invitations());
  }

  std::size_t withdraw(Context& context, std::size_t invited) noexcept {
    std::size_t count = 0;
    while (count < invited && context.run_queues.forks(priority()).pop() != nullptr) ++count;
    return count;
  }

  // Adds to `invited` if it invites more threads.
  Done work(Context& context, Stripes::Walk& walk, Chunk chunk, std::size_t& invited) noexcept {
    LoopTimer timer{stripes_};
    std::size_t items = 0;
    std::exception_ptr error = guarded([&] {
      do {
        items += chunk.end - chunk.begin;
        context.yield_point();
        timer.resume(walk);
        body_(chunk);
        if (timer.lap(chunk)) invited += widen(context, chunk.slot);
      } while (walk.next(chunk));
    });
    if (!error) return {items, timer.time()};
    if (!failed_.exchange(true, relaxed)) error_ = std::move(error);  // published with the items
    return {items + walk.abandon(), timer.time()};
  }

  void let_go(Context& context, std::size_t count) noexcept {
    // Each pairs with the other. The last need not write.
    if (references_.load(acquire) == count || references_.fetch_sub(count, acq_rel) == count) {
      free_pooled(&context.heap, *this);
    }
  }

  ChunkFn body_;
  Context* caller_;
  FloatingPointMode floating_point_mode_;  // the caller's
  Stripes stripes_;

  // Each thread writes these as it comes and goes.
  alignas(cache_line) Atomic<std::size_t> slots_taken_{1};
  Atomic<std::size_t> references_{1};
  Invitations invitations_;
  Atomic<std::size_t> unfinished_;  // items that no thread has reported
  Atomic<Ticks> time_{0};
  Atomic<bool> has_overrun_{false};
  Atomic<bool> failed_{false};
  std::exception_ptr error_;
};

// Returns the loop's real cost.
Ticks run_shared(Context& context, Label label, LoopPlan plan, std::optional<double> predicted,
                 ChunkFn body) {
  if (predicted) plan.limit_threads(*predicted, context.runtime.usable_cpus());
  plan.size_chunks(predicted);
  if (context.activation == nullptr) note_location(context, os::Clock::now());
  const Loop::Outcome outcome = Loop::make(context, label, plan, body).run_as_caller(context);
  rethrow_if(outcome.error);
  return outcome.cost;
}

// Runs a loop that was tiny of late on its caller: a sample, and then the rest in steps. As soon as
// the loop is no longer tiny, what is left of it is shared. Returns its cost.
Ticks run_tiny(Context& context, Label label, const LoopOptions& options, const LoopPlan& plan,
               ChunkFn body) {
  const LoopSample sample{plan};
  const std::size_t count = sample.rest_size();
  const std::size_t step =
      ((count - 1) / (tuning::tiny_loop_steps * sample.gap()) + 1) * sample.gap();
  const Ticks began = ticks();
  sample.run(body);
  Ticks time = ticks() - began;
  std::size_t done = 0;
  while (time < roughly(tuning::loop_cost_per_helper)) {
    const std::size_t end = done + std::min(step, count - done);
    sample.run_rest({std::exchange(done, end), end, 0}, body);
    time = ticks() - began;
    if (done == count) return time;
  }
  const auto left = [&](Chunk part) {
    sample.run_rest({done + part.begin, done + part.end, part.slot}, body);
  };
  const double item_cost = static_cast<double>(time) / static_cast<double>(sample.size() + done);
  const int workers = static_cast<int>(plan.slots - 1);
  return time + run_shared(context, label, LoopPlan::make(options, count - done, workers),
                           item_cost * static_cast<double>(count - done), left);
}

// More blocks balance a reduction better, and cost more values to keep and combine. It is not for
// tuning: it decides the order of a reduction, and so the bits of its result.
constexpr std::size_t most_blocks = 256;

}  // namespace

void run_loop(Runtime& runtime, const LoopOptions& options, std::size_t count, ChunkFn body,
              std::uintptr_t target) {
  if (count == 0) return;
  Context& context = runtime.context();
  const Label label{options.name != nullptr ? options.name : "loop",
                    options.priority.value_or(context.scheduling.fork_priority)};
  const RawJob description{nullptr, label};
  const Probe probe{context, Mark::loop_began, &description};
  const LoopPlan plan = LoopPlan::make(options, count, runtime.workers().places());
  if (plan.slots == 1 || (runtime.is_stopping() && context.activation == nullptr)) {
    return body({0, count, 0});
  }
  const Prediction prediction{context, options, plan, body.type_id(), target};
  const std::optional<double> cost = prediction.cost();
  const bool is_tiny = cost && *cost < static_cast<double>(roughly(tuning::loop_cost_per_helper));
  prediction.note(is_tiny ? run_tiny(context, label, options, plan, body)
                          : run_shared(context, label, plan, cost, body));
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
