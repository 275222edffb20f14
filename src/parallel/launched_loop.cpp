#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <optional>

#include "base/errors.hpp"
#include "base/floating_point_mode.hpp"
#include "base/ticks.hpp"
#include "core/activation.hpp"
#include "core/runtime.hpp"
#include "dependency/group.hpp"
#include "dependency/submit.hpp"
#include "parallel/invitations.hpp"
#include "parallel/loop_timer.hpp"
#include "parallel/plan.hpp"
#include "parallel/prediction.hpp"
#include "parallel/stripes.hpp"
#include "takt/detail/loop.hpp"

namespace takt::detail {
namespace {

using CallChunk = void (*)(std::byte* storage, Chunk);

// The group behind `launch_for`. Its jobs are invitations, which are all the same object. The
// thread that finishes the last of them ends the task, so no thread waits for another.
class LaunchedLoop final : public Group {
 public:
  LaunchedLoop(Node& node, Context& context, const LoopOptions& options, std::size_t count,
               Body body, CallChunk call, std::uintptr_t target)
      : Group(node), invitation_(&help, node.label(), this), type_(body.type), call_(call) {
    if (count != 0) {
      plan_ = LoopPlan::make(options, count, context.runtime.workers().places());
      prediction_.emplace(context, options, plan_, reinterpret_cast<std::uintptr_t>(call), target);
      plan_.size_chunks(prediction_->cost());
    }
    const std::size_t offset =
        round_up(plan_.stripes() * sizeof(Stripes::Cursor), type_->alignment);
    block_ = context.heap.allocate(offset + type_->size,
                                   std::max(type_->alignment, alignof(Stripes::Cursor)));
    storage_ = block_ + offset;
    OnExit undo{[&] { context.heap.free(block_); }};
    body.construct(storage_);
    undo.dismiss();
  }
  ~LaunchedLoop() = default;

  void dispose() noexcept {
    // Relaxed: each thread adds its time before it leaves the group.
    if (prediction_ && stripes_) prediction_->note(cost_.load(relaxed));
    type_->discard(storage_);
    Heap::free(nullptr, block_);
  }

 private:
  void start(Context& context) noexcept override {
    if (plan_.items == 0) return;
    invitation_ = {&help, node().label().at(node().state().load().priority()), this};
    stripes_.emplace(plan_, reinterpret_cast<Stripes::Cursor*>(block_));
    invitations_.add(plan_.threads - 1);
    work(context, *stripes_);
  }

  static void help(Context& context, RawJob& raw_job, Handoff /*handoff*/) noexcept {
    auto& loop = static_cast<LaunchedLoop&>(*raw_job.group());
    if (loop.stripes_) loop.work(context, *loop.stripes_);
    loop.retire(context);
  }

  void work(Context& context, Stripes& stripes) noexcept {
    const std::size_t slot = slots_taken_.fetch_add(1, relaxed);  // only a number
    Stripes::Walk walk{stripes, slot};
    Chunk chunk;
    if (!walk.next(chunk)) return;
    const JobDeque::Index first_invitation = context.run_queues.tasks(invitation_.priority()).end();
    const std::size_t invited = invite(context);
    {
      const Activation activation{context, invitation_, nullptr, this};
      const Probe probe = activation.show();
      const FloatingPointScope mode{floating_point_mode_};
      LoopTimer timer{stripes};
      const std::exception_ptr error = guarded([&] {
        do {
          if (is_cancelled()) return note(Status::cancelled);
          timer.resume(walk);
          call_(storage_, chunk);
          timer.lap(chunk);  // all threads have been invited already
          context.yield_point();
        } while (walk.next(chunk));
      });
      if (error) note(error);
      walk.abandon();
      cost_.fetch_add(timer.time(), relaxed);
    }
    if (invited != 0) withdraw(context, first_invitation);
  }

  std::size_t invite(Context& context) noexcept {
    const std::size_t count = invitations_.take();
    if (guarded([&] {
          context.run_queues.tasks(invitation_.priority()).reserve(Invitations::most_at_once);
        }))
      return 0;
    for (std::size_t at = 0; at < count; ++at) {
      add(context);
      offer(context, invitation_);
    }
    return count;
  }

  // The task must not wait for invitations that nobody has had time to take.
  void withdraw(Context& context, JobDeque::Index first) noexcept {
    const auto is_own = [this](Job& job) { return &job == &invitation_; };
    std::array<Job*, Invitations::most_at_once> found{};
    JobDeque& own = context.run_queues.tasks(invitation_.priority());
    if (own.empty()) return;
    for (std::size_t count = own.extract(first, is_own, found); count != 0; --count)
      retire(context);
  }

  RawJob invitation_;
  const BodyType* type_;
  CallChunk call_;
  LoopPlan plan_;
  std::optional<Prediction> prediction_;
  FloatingPointMode floating_point_mode_;  // of the thread that launched it
  std::byte* block_ = nullptr;             // the cursors, then the body
  std::byte* storage_ = nullptr;
  std::optional<Stripes> stripes_;
  Atomic<std::size_t> slots_taken_{0};
  Invitations invitations_;
  Atomic<Ticks> cost_{0};
};

}  // namespace

Node* launch_loop(Runtime& runtime, const LoopOptions& options, Site site, const NodeList& after,
                  std::size_t count, Body body, CallChunk call, std::uintptr_t target) {
  Context& context = runtime.context();
  const Probe probe{context, Mark::submitted};
  const Label as_task{{options.name, options.priority.value_or(context.scheduling.fork_priority)},
                      site};
  Node& node = make_with_payload<LaunchedLoop>(context, Job::Kind::group_task, as_task, after, 1,
                                               context, options, count, body, call, target)
                   .node();
  submit_if(context, runtime.shutdown().admits(context, node.priority()), node);
  return &node;
}

}  // namespace takt::detail
