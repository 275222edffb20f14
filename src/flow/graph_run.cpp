#include "flow/graph_run.hpp"

#include <cstdint>
#include <limits>
#include <utility>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "dependency/submit.hpp"
#include "parallel/launched_loop.hpp"
#include "takt/detail/loop.hpp"
#include "wait/needed_work.hpp"

namespace takt::detail {

using Vertex = GraphState::Vertex;
using Index = GraphState::Index;

// What one thread does of a run in one go. It counts as one of the group's parts throughout.
class GraphRun::Strand {
 public:
  Strand(GraphRun& run, Context& context, Handoff handoff) noexcept
      : run_(run), flat_(run.graph_->flat()), context_(context), handoff_(handoff) {}

  // Runs `vertex`, if any, and all that it has kept.
  void follow(Vertex* vertex) noexcept {
    if (vertex == nullptr) vertex = take();
    if (vertex == nullptr) return;
    Context& context = context_;
    Activation activation{context, *vertex, nullptr, &run_};
    do {
      activation.switch_to(context, *vertex);
      const Status status = run(context, *vertex, activation);
      if (status != Status::pending) signal_successors(context, *vertex, status);
    } while ((vertex = take()) != nullptr);
  }

  TAKT_FAST_PATH void signal_successors(Context& context, const Vertex& vertex,
                                        Status status) noexcept {
    if (status != Status::done || context.trace.is_recording()) [[unlikely]] {
      mark_successors(vertex, status);
    }
    for (const Index index : flat_.successors_of(vertex)) signal(context, index);
  }

  TAKT_FAST_PATH void make_ready(Context& context, Vertex& vertex) noexcept {
    if (vertex.call == nullptr) return push(stack_, vertex);  // it only launches a task
    if (kept_ == nullptr && may_keep(context, handoff_, vertex.priority())) {
      kept_ = &vertex;
    } else {
      offer(vertex);
    }
  }

  // What `Vertex::next` holds while the vertex is making its member, until that ends meanwhile.
  static constexpr Index as_index(Status status) { return static_cast<Index>(status); }

 private:
  static constexpr Index is_skipped = Index{1} << 31;  // in a pending count
  static constexpr Index none = std::numeric_limits<Index>::max();

  TAKT_FAST_PATH void signal(Context& context, Index index) noexcept {
    Atomic<Index>& pending = flat_.pending[index];
    Index word = pending.load(acquire);          // pairs with the subtraction
    if ((word & ~is_skipped) != 1) {             // the last predecessor need not subtract
      word = pending.fetch_sub(1, acq_rel) - 1;  // pairs with itself, and the load
      if ((word & ~is_skipped) != 0) return;
    }
    Vertex& vertex = flat_.vertices[index];
    // For the next run.
    if (word != vertex.predecessors) pending.store(vertex.predecessors, relaxed);
    (word & is_skipped) != 0 ? push(skipped_, vertex) : make_ready(context, vertex);
  }

  TAKT_SLOW_PATH void mark_successors(const Vertex& vertex, Status status) noexcept {
    for (const Index index : flat_.successors_of(vertex)) {
      record_link(context_, Mark::after, flat_.vertices[index], vertex);
      // Relaxed: the subtraction in `signal` publishes it.
      if (status != Status::done) flat_.pending[index].fetch_or(is_skipped, relaxed);
    }
  }

  TAKT_SLOW_PATH void offer(Vertex& vertex) noexcept {
    // Without memory to offer it, this thread runs it.
    if (guarded([&] { context_.run_queues.tasks(vertex.priority()).reserve(); }))
      return push(stack_, vertex);
    vertex.set_group(&run_);
    run_.add(context_);
    run_.offer(context_, vertex);
  }

  void push(Index& list, Vertex& vertex) noexcept {
    vertex.next = std::exchange(list, flat_.index_of(vertex));
  }

  Vertex& pop(Index& list) const noexcept {
    Vertex& vertex = flat_.vertices[list];
    list = vertex.next;
    return vertex;
  }

  TAKT_FAST_PATH Vertex* take() noexcept {
    if (stack_ == none && skipped_ == none) [[likely]] {
      return std::exchange(kept_, nullptr);
    }
    return take_listed();
  }

  TAKT_SLOW_PATH Vertex* take_listed() noexcept {
    while (skipped_ != none) {
      run_.note(Status::cancelled);
      signal_successors(context_, pop(skipped_), Status::cancelled);
    }
    return stack_ != none ? &pop(stack_) : std::exchange(kept_, nullptr);
  }

  // Gives `pending` if a member will signal its successors.
  TAKT_FAST_PATH Status run(Context& context, Vertex& vertex, Activation& activation) noexcept {
    if (run_.is_cancelled() || context.runtime.is_cancelling()) [[unlikely]] {
      run_.note(Status::cancelled);
      return Status::cancelled;
    }
    if (vertex.call == nullptr) [[unlikely]] {
      const Probe probe = activation.show();
      return finish_as_member(vertex, nullptr, nullptr);
    }
    const std::exception_ptr error =
        guarded([&] { activation.call(context, vertex.call, vertex.storage); });
    if (!error && !activation.has_children()) [[likely]] {
      return Status::done;
    }
    return finish_as_member(vertex, activation.take_children(), error);
  }

  TAKT_SLOW_PATH Status finish_as_member(Vertex& vertex, ChildrenEdge* tail,
                                         const std::exception_ptr& error) noexcept {
    if (error) run_.note(error);
    Task<> children;
    if (tail != nullptr) {
      children = Access::adopt<Task<>>(tail->edge.prerequisite.load(relaxed));
      free_pooled(&context_.heap, *tail);
    } else if (error) {
      return Status::failed;
    }
    vertex.next = as_index(Status::pending);
    if (const std::exception_ptr refusal = guarded([&] {
          if (tail == nullptr) return launch(vertex);
          run_.add_member(context_, run_.prepare_member(context_, children, Role::child,
                                                        error ? nullptr : &vertex));
        })) {
      run_.note(refusal);
      return Status::failed;
    }
    return error ? Status::failed : static_cast<Status>(vertex.next);
  }

  void launch(Vertex& vertex) {
    const GraphState::Spec& spec = run_.graph_->spec(flat_.index_of(vertex));
    Node* node = nullptr;
    if (spec.named != nullptr) {
      const auto call = [&spec] { spec.call(spec.storage); };
      const Label label = vertex.label().at(std::min(vertex.priority(), Priority::normal));
      node = &make_node(context_, Job::Kind::task, label, {}, body_of<void>(call), 1,
                        &spec.named->main());
    } else {
      const auto call = [&spec](Chunk chunk) { spec.call_chunk(spec.storage, chunk); };
      using Stored = StoredChunkFn<decltype(call)>;
      const FloatingPointScope mode{run_.floating_point_mode_};  // the loop keeps this mode
      node = &make_loop_node(context_, spec.options, spec.site, {}, spec.items(spec.storage),
                             body_of<void>(Stored{call}), &Stored::call,
                             reinterpret_cast<std::uintptr_t>(&spec));
    }
    run_.submit_member(context_, context_.runtime.shutdown().admits_continuation(), *node,
                       Role::launched, &vertex);
    node->drop_handle(&context_.heap);
  }

  GraphRun& run_;
  GraphState::Flat flat_;
  Context& context_;
  Handoff handoff_;
  Vertex* kept_ = nullptr;
  // More vertices for this thread, linked by `Vertex::next`.
  Index stack_ = none;
  Index skipped_ = none;  // behind one that failed or was cancelled
};

Task<> GraphRun::launch(GraphState& graph, Label label, const NodeList& after) {
  graph.prepare_run();
  Context& context = graph.runtime().context();
  const Probe probe{context, Mark::submitted};
  Node& node =
      make_with_payload<GraphRun>(context, Job::Kind::group_task, label, after, 1, graph).node();
  Task<> run = graph.last_run() = Access::adopt<Task<>>(&node);
  submit_if(context, context.runtime.shutdown().admits(context, label.priority), node);
  return run;
}

void GraphRun::step(Context& context, RawJob& vertex, Handoff handoff) noexcept {
  auto& run = static_cast<GraphRun&>(*vertex.group());
  Strand{run, context, handoff}.follow(&static_cast<Vertex&>(vertex));
  run.retire(context);
}

// A thread pops the newest first, so the first root goes in last.
void GraphRun::start(Context& context) noexcept {
  Strand strand{*this, context, Handoff::forbidden};
  const std::span<const Index> roots = graph_->roots();
  for (std::size_t at = roots.size(); at-- != 0;)
    strand.make_ready(context, graph_->flat().vertices[roots[at]]);
  strand.follow(nullptr);
}

void GraphRun::member_ended(Context& context, RawJob& cause, Status status) noexcept {
  auto& vertex = static_cast<Vertex&>(cause);
  // If it ended before its strand had let go of it, that strand goes on. Otherwise this would
  // recurse. Between letting go and switching to its next vertex, a strand ends no task.
  if (context.activation != nullptr && &context.activation->job() == &vertex) {
    vertex.next = Strand::as_index(status);
    return;
  }
  Strand strand{*this, context, Handoff::forbidden};
  strand.signal_successors(context, vertex, status);
  strand.follow(nullptr);
}

}  // namespace takt::detail
