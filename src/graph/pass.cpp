#include "graph/pass.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <exception>
#include <utility>

#include "base/errors.hpp"
#include "base/tuning.hpp"
#include "core/probe.hpp"
#include "parallel/plan.hpp"

namespace takt::detail {

namespace {

// Whether each call of a loop's body is shown to a recorder or an observer, or takes a turn.
bool is_watched(const Context& context) noexcept {
  return context.trace.flags().without(TraceFlag::timing).any();
}

}  // namespace

// One thread's part in a pass.
class Pass::Participant {
 public:
  Participant(Pass& pass, const LoopCaller& caller, std::size_t slot) noexcept
      : pass_(pass),
        band_(*pass.leader_->band),
        caller_(caller),
        context_(caller.context),
        is_probed_(context_.trace.flags().any()),
        is_watched_(is_watched(context_)),
        is_timed_(!context_.runtime.schedule().is_on()),
        is_sampler_(is_timed_ && slot == 0 && !std::has_single_bit(pass.loops_)) {
    context_.trace.counters.tasks.add(static_cast<std::uint64_t>(std::popcount(pass.loops_)));
  }

  ~Participant() {
    probe_.reset();
    if (shown_ == nullptr || !context_.trace.is_recording()) return;
    band_.for_each(pass_.loops_,
                   [this](LoopNode& loop) { write_link(context_, Mark::part, *loop.job, span_); });
  }
  Participant(const Participant&) = delete;
  Participant& operator=(const Participant&) = delete;

  // Runs `range`, which `walk` has claimed, and all that it can claim after that. Returns how many.
  std::size_t run(RangeTable::Walk& walk, Chunk range) noexcept {
    std::size_t count = 0;
    const Ticks began = now();
    Ticks last = began;
    do {
      run_range(range, is_sampler_ && count % tuning::ranges_per_sample == 0);
      const Ticks before = std::exchange(last, std::max(last, now()));
      walk.note(last - before);
      ++count;
    } while (walk.next(range));
    pass_.work_.fetch_add(last - began, relaxed);  // published by `finish`
    return count;
  }

 private:
  [[nodiscard]] Ticks now() const noexcept { return is_timed_ ? ticks() : 0; }

  // Strips are too many to show, so while anything is watching, a range is one strip.
  void run_range(const Chunk& range, bool takes_sample) noexcept {
    const std::size_t size = is_watched_ ? range.end - range.begin : pass_.strip_;
    Chunk strip = range;
    do {
      if (caller_.run.is_cancelled())
        band_.for_each(pass_.loops_, [this](LoopNode& loop) { band_.stop(loop); });
      if ((pass_.loops_ & ~band_.stopped()) == 0) return;
      const std::size_t left = range.end - strip.begin;
      strip.end = left > size && left - size > size / 2 ? strip.begin + size : range.end;
      if (is_probed_ || takes_sample || strip.begin == strip.end) {
        show_strip(strip, std::exchange(takes_sample, false));
      } else {
        run_strip(strip);
      }
      strip.begin = strip.end;
    } while (strip.begin != range.end);
  }

  // A call may take only 50 ns, so this does nothing that it can avoid.
  TAKT_FAST_PATH void run_strip(const Chunk strip) noexcept {
    Context& context = context_;
    Activation& activation = caller_.activation;
    const Band& band = band_;
    for (LoopSet rest = pass_.loops_; (rest &= ~band.stopped()) != 0; rest &= rest - 1) {
      const LoopNode& loop = band.first_of(rest);
      activation.switch_to(context, *loop.job);
      call(activation, loop, strip);
    }
  }

  // The same, under the probes, and perhaps timing each loop.
  TAKT_SLOW_PATH void show_strip(const Chunk& strip, bool is_sample) noexcept {
    Ticks last = is_sample ? ticks() : 0;
    band_.for_each(pass_.loops_, [&](LoopNode& loop) {
      if ((band_.stopped() & loop.self) != 0) return;
      if (is_probed_ && shown_ != &loop) show(loop);
      caller_.activation.switch_to(context_, *loop.job);
      if (strip.begin != strip.end) call(caller_.activation, loop, strip);
      context_.yield_point();
      if (!is_sample) return;
      const Ticks before = std::exchange(last, std::max(last, ticks()));
      loop.sampled += last - before;
    });
  }

  TAKT_FAST_PATH void call(const Activation& activation, const LoopNode& loop,
                           const Chunk strip) noexcept {
    const auto body = [&] { loop.call(loop.storage, strip.begin, strip.end, strip.slot); };
    if (const std::exception_ptr error = guarded(body)) [[unlikely]] {
      caller_.fail(loop, error);
    }
    if (activation.has_children()) [[unlikely]] {
      // A loop that is carried on must not reach these items before the children have ended.
      (loop.followers & pass_.loops_) != 0 ? caller_.await_children(loop) : adopt_children(loop);
    }
  }

  TAKT_SLOW_PATH void adopt_children(const LoopNode& loop) noexcept {
    const Task<> children = take_children(context_, caller_.activation);
    Group& run = caller_.run;
    const std::exception_ptr refusal = guarded([&] {
      Group::Member& member = run.prepare_member(context_, children, Group::Role::child, loop.job);
      pass_.unfinished_.fetch_add(1, relaxed);  // this thread's range keeps it above 0 meanwhile
      run.add_member(context_, member);
    });
    if (refusal) caller_.fail(loop, refusal);
  }

  void show(const LoopNode& loop) noexcept {
    probe_.reset();
    if (std::exchange(shown_, &loop) != nullptr) {
      record_link(context_, Mark::carried_on, span_, span_);
    } else {
      band_.for_each(pass_.loops_, [this](LoopNode& each) {
        record_link(context_, Mark::loop_joined, span_, *each.job);
      });
    }
    span_ = RawJob{nullptr, loop.job->label()};
    probe_.emplace(context_, Mark::task_began, &span_, &caller_.run);
  }

  Pass& pass_;
  Band& band_;
  const LoopCaller& caller_;
  Context& context_;
  bool is_probed_;
  bool is_watched_;
  bool is_timed_;
  bool is_sampler_;  // it finds out how the pass's time divides among the loops
  const LoopNode* shown_ = nullptr;
  RawJob span_{nullptr, Label{}};  // what a trace knows this thread's spans by
  std::optional<Probe> probe_;
};

void Pass::open(const LoopCaller& caller, const Gathered& gathered, bool is_alone) noexcept {
  const Band& band = *leader_->band;
  // The ranges were timed with the loops of the last run, which may have been more or fewer.
  const double cost_per_call_and_item =
      ranges_.cost_per_item() / std::max(std::popcount(loops_), 1);
  loops_ = gathered.loops;
  shape_ = gathered.shape;
  band.for_each(loops_, [&](LoopNode& loop) {
    loop.leader = leader_;
    loop.sampled = 0;
    record_link(caller.context, Mark::loop_opened, *loop.job, *loop.job);
  });

  const double cost =
      cost_per_call_and_item * std::popcount(loops_) * static_cast<double>(shape_.items);
  std::size_t count = is_alone ? tuning::ranges_per_thread : count_ranges(cost);
  if (is_watched(caller.context) && !std::has_single_bit(loops_))
    count = std::min(count, tuning::watched_ranges_per_thread * shape_.slots);
  ranges_.cut({shape_.items, shape_.grain, count, shape_.slots});
  threads_ = std::min(shape_.slots, ranges_.size());
  strip_ = size_strips(cost_per_call_and_item);

  // Relaxed: opening publishes them.
  slots_taken_.store(0, relaxed);
  unfinished_.store(ranges_.size(), relaxed);
  work_.store(0, relaxed);
  invitations_.emplace(threads_ - 1);
  is_open_.store(true, seq_cst);
}

// Threads lose time on each claim, and idle for part of a range at the end. The sum is least when
// the number of ranges goes with the square root of the cost.
std::size_t Pass::count_ranges(double cost) const noexcept {
  double ratio = cost / static_cast<double>(roughly(tuning::range_overhead));
  // Few grains may each be large, or wait for each other, whatever they did last time.
  if (cost <= 0 || shape_.expects_spikes || shape_.grains() < tuning::loop_sample_ratio) {
    ratio = std::max(ratio,
                     LoopPlan::unknown_cost / static_cast<double>(roughly(tuning::chunk_overhead)));
  }
  const double best = std::sqrt(ratio * static_cast<double>(shape_.slots));
  return std::max({static_cast<std::size_t>(std::min<double>(best, tuning::most_ranges)),
                   tuning::fewest_chunks, tuning::ranges_per_thread * shape_.slots});
}

std::size_t Pass::size_strips(double cost_per_call_and_item) const noexcept {
  double items = tuning::usual_strip_items;
  if (cost_per_call_and_item > 0) {
    const auto items_in = [=](auto time) {
      return static_cast<double>(roughly(time)) / cost_per_call_and_item;
    };
    items = std::clamp(items, items_in(tuning::shortest_strip_call),
                       items_in(tuning::longest_strip_call));
  }
  LoopSet sources = 0;
  leader_->band->for_each(loops_, [&sources](LoopNode& loop) { sources |= loop.sources; });
  if ((sources & loops_) == 0 || items >= static_cast<double>(shape_.items)) return shape_.items;
  const std::size_t grains = static_cast<std::size_t>(items) / shape_.grain;
  // The same length in every run lets the processor predict where a body's loop ends.
  return std::bit_floor(std::max<std::size_t>(grains, 1)) * shape_.grain;
}

bool Pass::work(const LoopCaller& caller, FunctionRef<void(std::size_t)> invite) noexcept {
  Context& context = caller.context;
  Chunk range{.slot = slots_taken_.fetch_add(1, relaxed)};  // only a number
  if (range.slot >= threads_) return false;
  // A thread's stripe goes by which thread it is, so that it gets the same items in every run.
  SeededSchedule& schedule = context.runtime.schedule();
  const std::size_t number = schedule.is_on() ? static_cast<std::size_t>(schedule.draw(threads_))
                                              : static_cast<std::size_t>(context.worker.index + 1);
  RangeTable::Walk walk{ranges_, number % threads_, threads_};
  if (!walk.next(range)) return false;
  if (const std::size_t count = invitations_->take(); count != 0) invite(count);

  const FloatingPointScope mode{caller.mode};
  const std::size_t finished = Participant{*this, caller, range.slot}.run(walk, range);
  return finish(finished);
}

bool Pass::children_ended(const LoopNode& loop, Status status) noexcept {
  if (status != Status::done) loop.band->stop(loop);
  return finish(1);
}

// Pairs with itself, so that whoever ends the pass has seen all its work.
bool Pass::finish(std::size_t parts) noexcept {
  return unfinished_.fetch_sub(parts, acq_rel) == parts;
}

void Pass::note_costs(GraphCosts& costs) const noexcept {
  const auto work = static_cast<float>(work_.load(relaxed));
  // Its longest range may keep one thread busy after the others have finished.
  const float time = std::clamp(ranges_.longest(), work / static_cast<float>(threads_), work);
  const Band& band = *leader_->band;
  float sampled = 0;
  band.for_each(loops_, [&](LoopNode& loop) { sampled += static_cast<float>(loop.sampled + 1); });
  band.for_each(loops_, [&](LoopNode& loop) {
    costs.note(loop.node, time * static_cast<float>(loop.sampled + 1) / sampled,
               time > 0 ? work / time : 1);
  });
}

}  // namespace takt::detail
