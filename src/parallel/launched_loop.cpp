#include "parallel/launched_loop.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <optional>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "core/runtime.hpp"
#include "dependency/group.hpp"
#include "dependency/submit.hpp"
#include "parallel/plan.hpp"
#include "parallel/stripes.hpp"
#include "takt/detail/loop.hpp"

namespace takt::detail {
namespace {

// The group behind `launch_for`. Its pieces are invitations, all the same one, and whoever takes
// the last of them ends the task: no thread waits for another.
class LaunchedLoop final : public Group {
 public:
  LaunchedLoop(Node& node, Context& context, const LoopOptions& options, std::size_t count,
               Body body, CallChunk call)
      : Group(node), invitation_(&help, node.label(), this), type_(body.type), call_(call) {
    if (count != 0) plan_ = plan_loop(context.runtime, options, count);
    const std::size_t offset = round_up(plan_.stripes * sizeof(Stripes::Cursor), type_->alignment);
    block_ = context.heap.allocate(offset + type_->size,
                                   std::max(type_->alignment, alignof(Stripes::Cursor)));
    storage_ = block_ + offset;
    OnExit undo{[&] { context.heap.free(block_); }};
    body.construct(storage_);
    undo.dismiss();
  }
  ~LaunchedLoop() = default;

  void dispose() noexcept {
    type_->discard(storage_);
    Heap::free(nullptr, block_);
  }

 private:
  void start(Context& context) noexcept override {
    if (plan_.items == 0) return;
    stripes_.emplace(plan_, reinterpret_cast<Stripes::Cursor*>(block_));
    work(context, *stripes_);
  }

  static void help(Context& context, RawJob& raw_job, Handoff /*handoff*/) noexcept {
    auto& loop = static_cast<LaunchedLoop&>(*raw_job.group());
    if (loop.stripes_) loop.work(context, *loop.stripes_);
    loop.retire(context);
  }

  void work(Context& context, const Stripes& stripes) noexcept {
    const std::size_t slot = slots_taken_.fetch_add(1, relaxed);  // only a number
    Stripes::Walk walk{stripes, slot};
    Chunk chunk;
    if (!walk.next(chunk)) return;
    const JobDeque::Index first_invitation = context.run_queues.tasks(invitation_.priority()).end();
    const std::size_t invited = invite(context, slot);
    {
      const Activation activation{context, invitation_, nullptr, this};
      const Probe probe = activation.show();
      const std::exception_ptr error = guarded([&] {
        do {
          if (is_cancelled()) return note(Status::cancelled);
          call_(storage_, chunk);
          context.yield_point();
        } while (walk.next(chunk));
      });
      if (error) note(error);
      walk.abandon();
    }
    if (invited != 0) withdraw(context, first_invitation);
  }

  std::size_t invite(Context& context, std::size_t slot) noexcept {
    const std::size_t count = plan_.invitations(slot);
    if (guarded([&] {
          context.run_queues.tasks(invitation_.priority()).reserve(Stripes::most_invitations);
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
    std::array<Job*, Stripes::most_invitations> found{};
    JobDeque& own = context.run_queues.tasks(invitation_.priority());
    if (own.empty()) return;
    for (std::size_t count = own.extract(first, is_own, found); count != 0; --count)
      retire(context);
  }

  RawJob invitation_;
  const BodyType* type_;
  CallChunk call_;
  Stripes::Plan plan_{};
  std::byte* block_ = nullptr;  // the cursors, then the body
  std::byte* storage_ = nullptr;
  std::optional<Stripes> stripes_;
  Atomic<std::size_t> slots_taken_{0};
};

}  // namespace

Node& make_loop_node(Context& context, const LoopOptions& options, Site site, const NodeList& after,
                     std::size_t count, Body body, CallChunk call) {
  const Label as_task{{options.name, options.priority.value_or(context.scheduling.fork_priority)},
                      site};
  return make_with_payload<LaunchedLoop>(context, Job::Kind::group_task, as_task, after, 1, context,
                                         options, count, body, call)
      .node();
}

Node* launch_loop(Runtime& runtime, const LoopOptions& options, Site site, const NodeList& after,
                  std::size_t count, Body body, CallChunk call) {
  Context& context = runtime.context();
  const Probe probe{context, Mark::submitted};
  Node& node = make_loop_node(context, options, site, after, count, body, call);
  submit_if(context, runtime.shutdown().admits(context, node.priority()), node);
  return &node;
}

}  // namespace takt::detail
