#include "flow/graph_run.hpp"

#include <limits>
#include <utility>

#include "parallel/launched_loop.hpp"
#include "runtime/activation.hpp"
#include "runtime/errors.hpp"
#include "runtime/execute.hpp"
#include "runtime/submit.hpp"
#include "takt/detail/loop.hpp"

namespace takt::detail {

using Vertex = GraphState::Vertex;
using Index = GraphState::Index;

// What one thread does of a run in one go. It counts as one of the crew's parts throughout.
class GraphRun::Strand {
 public:
  Strand(GraphRun& run, Context& context, Handoff handoff) noexcept
      : run_(run), graph_(*run.graph_), context_(context), may_keep_(handoff == Handoff::allowed) {}

  // Runs `first`, if any, and all that it has kept.
  void follow(Vertex* first) noexcept {
    for (Vertex* vertex = first != nullptr ? first : take(); vertex != nullptr; vertex = take()) {
      const Status status = run(*vertex);
      if (status != Status::pending) signal_successors(*vertex, status);
    }
  }

  void signal_successors(const Vertex& vertex, Status status) noexcept {
    if (context_.is_recording()) [[unlikely]] {
      for (const Index index : graph_.successors(vertex))
        record_link(context_, Mark::after, graph_.vertex(index), vertex);
    }
    for (const Index index : graph_.successors(vertex)) {
      Vertex& next = graph_.vertex(index);
      if (status != Status::done) next.pending.fetch_or(skipped, relaxed);  // published just below
      // Each pairs with the other. The last predecessor need not write.
      if ((next.pending.load(acquire) & ~skipped) == 1 ||
          (next.pending.fetch_sub(1, acq_rel) & ~skipped) == 1) {
        make_ready(next);
      }
    }
  }

  void make_ready(Vertex& vertex) noexcept {
    vertex.set_crew(&run_);
    if (vertex.call == nullptr) return push(vertex);  // it only launches a task
    if (kept_ == nullptr && may_keep_ && may_keep_next(context_, vertex.priority())) {
      kept_ = &vertex;
    } else if (guarded([&] { context_.lanes.tasks(vertex.priority()).reserve(); })) {
      push(vertex);  // without memory to offer it, this thread runs it
    } else {
      run_.add(context_);
      run_.offer(context_, vertex);
    }
  }

  // What `Vertex::next` holds while the vertex is making its member, until that ends meanwhile.
  static constexpr Index as_index(Status status) { return static_cast<Index>(status); }

 private:
  static constexpr Index skipped = Index{1} << 31;
  static constexpr Index none = std::numeric_limits<Index>::max();

  void push(Vertex& vertex) noexcept {
    vertex.next = std::exchange(stack_, graph_.index_of(vertex));
  }

  Vertex* take() noexcept {
    if (stack_ == none) return std::exchange(kept_, nullptr);
    Vertex& vertex = graph_.vertex(stack_);
    stack_ = vertex.next;
    return &vertex;
  }

  // Gives `pending` if a member will signal its successors.
  Status run(Vertex& vertex) noexcept {
    const bool is_skipped = (vertex.pending.load(relaxed) & skipped) != 0;  // it is ready, so ours
    vertex.pending.store(vertex.predecessors, relaxed);
    if (is_skipped || run_.is_cancelled() || context_.runtime.is_cancelling()) [[unlikely]] {
      run_.note(Status::cancelled);
      return Status::cancelled;
    }
    const Activation activation{context_, vertex};
    std::exception_ptr error;
    if (vertex.call != nullptr) [[likely]] {
      error = guarded([&] { vertex.call(vertex.storage); });
      if (!error && activation.tail() == nullptr) [[likely]] {
        return Status::done;
      }
    }
    return finish_as_member(vertex, activation.tail(), error);
  }

  Status finish_as_member(Vertex& vertex, Tail* tail, const std::exception_ptr& error) noexcept {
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
    const GraphState::Spec& spec = graph_.spec(vertex);
    Node* node = nullptr;
    if (spec.host != nullptr) {
      const auto call = [&spec] { spec.call(spec.storage); };
      const Label label = vertex.label().at(std::min(vertex.priority(), Priority::normal));
      node = &make_node(context_, Job::Kind::task, label, {}, body_of<void>(call), 1,
                        &spec.host->main());
    } else {
      const auto call = [&spec](Chunk chunk) { spec.call_chunk(spec.storage, chunk); };
      using Stored = StoredChunkFn<decltype(call)>;
      node = &make_loop_node(context_, spec.options, spec.site, {}, spec.items(spec.storage),
                             body_of<void>(Stored{call}), &Stored::call);
    }
    run_.submit_member(context_, Admission::accepted, *node, Role::launched, &vertex);
    node->drop_handle(&context_.heap);
  }

  GraphRun& run_;
  const GraphState& graph_;
  Context& context_;
  bool may_keep_;
  Vertex* kept_ = nullptr;
  Index stack_ = none;  // more vertices for this thread, linked by `Vertex::next`
};

void GraphRun::step(Context& context, Piece& vertex, Handoff handoff) noexcept {
  auto& run = static_cast<GraphRun&>(*vertex.crew());
  Strand{run, context, handoff}.follow(&static_cast<Vertex&>(vertex));
  run.retire(context);
}

// A thread pops the newest first, so the first root goes in last.
void GraphRun::start(Context& context) noexcept {
  Strand strand{*this, context, Handoff::forbidden};
  const std::span<const Index> roots = graph_->roots();
  for (std::size_t at = roots.size(); at-- != 0;) strand.make_ready(graph_->vertex(roots[at]));
  strand.follow(nullptr);
}

void GraphRun::member_ended(Context& context, Piece& cause, Status status) noexcept {
  auto& vertex = static_cast<Vertex&>(cause);
  // If it ended before its strand had let go of it, that strand goes on. Otherwise this would
  // recurse.
  if (context.activation != nullptr && &context.activation->job() == &vertex) {
    vertex.next = Strand::as_index(status);
    return;
  }
  Strand strand{*this, context, Handoff::forbidden};
  strand.signal_successors(vertex, status);
  strand.follow(nullptr);
}

}  // namespace takt::detail
