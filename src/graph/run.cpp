#include "graph/run.hpp"

#include <algorithm>
#include <mutex>
#include <ranges>
#include <utility>

#include "base/errors.hpp"
#include "base/tuning.hpp"
#include "core/activation.hpp"
#include "dependency/submit.hpp"
#include "exec/execute.hpp"
#include "wait/needed_work.hpp"

namespace takt::detail {

// What one thread does of a run in one go. It counts as one of the group's parts throughout.
class GraphRun::Strand {
 public:
  Strand(GraphRun& run, Context& context, Handoff handoff) noexcept
      : run_(run),
        graph_(*run.graph_),
        flat_(graph_.layout.flat()),
        context_(context),
        handoff_(handoff),
        is_timed_(run.plan_.is_timed),
        is_ranked_(run.plan_.is_ranked) {}

  // It runs every node that it makes ready, until the run is shared.
  void work_alone() noexcept { is_alone_ = is_ranked_ = true; }
  // It takes over tickets that are in no deque.
  void hold(const Tickets& tickets) noexcept {
    tickets_ = tickets;
    has_errands_ = true;
  }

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

  // Spends a ticket.
  [[nodiscard]] Vertex* take_best(Priority priority) noexcept {
    const std::lock_guard lock{run_.queue_lock_};
    return &flat_.vertices[graph_.queue.pop(priority)];
  }

  // An invitation to `loop` is as good as a ticket, whose entry is only made if it has a rival.
  [[nodiscard]] Vertex* take_best_or(Vertex& loop) noexcept {
    if (graph_.queue.seems_empty()) return &loop;
    const std::lock_guard lock{run_.queue_lock_};
    graph_.queue.push(flat_.index_of(loop), loop.priority());
    return &flat_.vertices[graph_.queue.pop(loop.priority())];
  }

  TAKT_FAST_PATH void signal_successors(Context& context, const Vertex& vertex,
                                        Status status) noexcept {
    if (status != Status::done || context.trace.is_recording()) [[unlikely]] {
      mark_successors(vertex, status);
    }
    for (const NodeIndex index : flat_.successors_of(vertex)) signal(context, index);
  }

  // No barrier stands before `vertex` any more.
  TAKT_FAST_PATH void make_ready(Context& context, Vertex& vertex) noexcept {
    if (vertex.call == nullptr) return make_loop_or_named_ready(vertex);
    if (is_ranked_) return push(ranked_, vertex);
    if (kept_ == nullptr && may_keep(context, handoff_, vertex.priority())) {
      kept_ = &vertex;
    } else {
      offer(vertex);
    }
  }

  // The `complete_after` children of one of a loop's chunks have ended.
  void children_ended(const Vertex& vertex, Status status) noexcept {
    const LoopNode& loop = loop_of(vertex);
    Pass& pass = graph_.pass_of(*loop.leader);
    if (pass.children_ended(loop, status)) end_pass(pass);
  }

  // What `Vertex::next` holds while the vertex is making its member, until that ends meanwhile.
  static constexpr NodeIndex as_index(Status status) { return static_cast<NodeIndex>(status); }

 private:
  static constexpr NodeIndex is_skipped = NodeIndex{1} << 31;  // in a pending count

  // Counting down predecessors.

  TAKT_FAST_PATH void signal(Context& context, NodeIndex index) noexcept {
    Atomic<NodeIndex>& pending = flat_.pending[index];
    NodeIndex word = pending.load(acquire);      // pairs with the subtraction
    if ((word & ~is_skipped) != 1) {             // the last predecessor need not subtract
      word = pending.fetch_sub(1, acq_rel) - 1;  // pairs with itself, and the load
      if ((word & ~is_skipped) != 0) return;
    }
    Vertex& vertex = flat_.vertices[index];
    // For the next run.
    if (word != vertex.predecessors) pending.store(vertex.predecessors, relaxed);
    (word & is_skipped) != 0 ? skip(vertex) : make_ready(context, vertex);
  }

  TAKT_SLOW_PATH void mark_successors(const Vertex& vertex, Status status) noexcept {
    for (const NodeIndex index : flat_.successors_of(vertex)) {
      record_link(context_, Mark::after, flat_.vertices[index], vertex);
      // Relaxed: the subtraction in `signal` publishes it.
      if (status != Status::done) flat_.pending[index].fetch_or(is_skipped, relaxed);
    }
  }

  // A loop must still end after its sources, so it takes its turn as one that has stopped.
  TAKT_SLOW_PATH void skip(Vertex& vertex) noexcept {
    if (!vertex.is_loop()) return push(skipped_, vertex);
    loop_of(vertex).band->stop(loop_of(vertex));
    make_loop_or_named_ready(vertex);
  }

  TAKT_SLOW_PATH void make_loop_or_named_ready(Vertex& vertex) noexcept {
    if (!vertex.is_loop()) return push(stack_, vertex);  // it only launches a task
    Band& band = *loop_of(vertex).band;
    push_loops(band, band.unblock(loop_of(vertex)));
  }

  // The strand's own lists.

  void push(NodeIndex& list, Vertex& vertex) noexcept {
    vertex.next = std::exchange(list, flat_.index_of(vertex));
    has_errands_ = true;
  }

  void push_loops(const Band& band, LoopSet loops) noexcept {
    band.for_each(loops, [this](LoopNode& loop) { push(ranked_, flat_.vertices[loop.node]); });
  }

  Vertex& pop(NodeIndex& list) const noexcept {
    Vertex& vertex = flat_.vertices[list];
    list = vertex.next;
    return vertex;
  }

  TAKT_FAST_PATH Vertex* take() noexcept {
    if (!has_errands_) [[likely]] {
      return std::exchange(kept_, nullptr);
    }
    return take_listed();
  }

  TAKT_SLOW_PATH Vertex* take_listed() noexcept {
    while (skipped_ != no_node) {
      run_.note(Status::cancelled);
      signal_successors(context_, pop(skipped_), Status::cancelled);
    }
    if (stack_ != no_node) return &pop(stack_);
    if (Vertex* const best = take_ranked()) return best;
    has_errands_ = false;
    return std::exchange(kept_, nullptr);
  }

  // Sharing nodes with the pool.

  // Without memory to offer a job, this thread runs it. A callback must not allocate any.
  bool has_room_for(Priority priority) noexcept {
    JobDeque& deque = context_.run_queues.tasks(priority);
    if (context_.runtime.is_realtime() && !deque.has_room(tuning::realtime_slots_spared))
      return false;
    return !guarded([&] { deque.reserve(); });
  }

  TAKT_SLOW_PATH void offer(Vertex& vertex) noexcept {
    if (!has_room_for(vertex.priority())) return push(stack_, vertex);
    vertex.set_group(&run_);
    run_.add(context_);
    run_.offer(context_, vertex);
  }

  // Queues the ranked nodes that it has made ready, all at once, so that no thread chooses among
  // only some of them. It spends one ticket itself if it may, and offers the others.
  Vertex* take_ranked() noexcept {
    if (ranked_ == no_node && !is_alone_ && !tickets_.most_urgent()) return nullptr;
    Vertex* best = nullptr;
    {
      const std::lock_guard lock{run_.queue_lock_};
      Tickets& tickets = queue_ranked();
      const std::optional<Priority> priority = tickets.most_urgent();
      if (priority &&
          (is_alone_ || (kept_ == nullptr && may_keep(context_, handoff_, *priority)))) {
        --tickets[*priority];
        best = &flat_.vertices[graph_.queue.pop(*priority)];
      }
    }
    if (is_alone_) return best;
    offer_tickets();
    const std::optional<Priority> unoffered = tickets_.most_urgent();
    if (best != nullptr || !unoffered) return best;
    --tickets_[*unoffered];
    return take_best(*unoffered);
  }

  // Needs the lock. Returns where the tickets are.
  Tickets& queue_ranked() noexcept {
    is_alone_ = is_alone_ && run_.is_alone_;
    Tickets& tickets = is_alone_ ? run_.withheld_ : tickets_;
    while (ranked_ != no_node) {
      const Vertex& vertex = pop(ranked_);
      graph_.queue.push(flat_.index_of(vertex), vertex.priority());
      ++tickets[vertex.priority()];
    }
    return tickets;
  }

  void offer_tickets() noexcept {
    for (const Priority priority : all_priorities) {
      const std::uint32_t count = tickets_[priority];
      for (; tickets_[priority] != 0 && has_room_for(priority); --tickets_[priority]) {
        run_.add(context_);
        run_.offer(context_, run_.tickets_[static_cast<std::size_t>(priority)]);
      }
      if (count > 1) {
        const auto searchers = static_cast<int>(count);
        context_.runtime.spread(context_, priority, std::min(searchers, tuning::most_woken_at_once),
                                searchers);
      }
    }
  }

  // Offers all that it has made ready, and `count` more copies of the loop.
  void invite(const LoopNode& loop, std::size_t count) noexcept {
    {
      const std::lock_guard lock{run_.queue_lock_};
      Tickets& tickets = queue_ranked();
      for (; count != 0; --count) {
        graph_.queue.push(loop.node, loop.job->priority());
        ++tickets[loop.job->priority()];
      }
    }
    has_errands_ = true;
    offer_tickets();
  }

  // A helper's invitations go straight to its deque, or all the threads that a loop brings in would
  // line up at the queue's lock.
  void invite_as_helper(const LoopNode& loop, std::size_t count) noexcept {
    const Priority priority = loop.job->priority();
    JobDeque& deque = context_.run_queues.tasks(priority);
    const JobDeque::Index first = deque.end();
    std::size_t pushed = 0;
    for (; pushed != count && has_room_for(priority); ++pushed) {
      run_.add(context_);
      deque.push(loop.job);
    }
    run_.announce(context_, priority, first);
    context_.runtime.spread(context_, priority, static_cast<int>(pushed), static_cast<int>(pushed));
  }

  // Running nodes.

  // Gives `pending` if its successors are signalled in some other way.
  TAKT_FAST_PATH Status run(Context& context, Vertex& vertex, Activation& activation) noexcept {
    if (vertex.call == nullptr && vertex.is_loop()) [[unlikely]] {
      run_loop(loop_of(vertex), activation);
      return Status::pending;
    }
    if (run_.is_cancelled() || context.runtime.is_cancelling()) [[unlikely]] {
      run_.note(Status::cancelled);
      return Status::cancelled;
    }
    if (vertex.call == nullptr) [[unlikely]] {
      const Probe probe = activation.show();
      return finish_as_member(vertex, activation, nullptr);
    }
    const Ticks began = is_timed_ ? ticks() : 0;
    const std::exception_ptr error =
        guarded([&] { activation.call(context, vertex.call, vertex.storage); });
    if (is_timed_) note_time(graph_.costs, flat_.index_of(vertex), began);
    if (!error && !activation.has_children()) [[likely]] {
      return Status::done;
    }
    return finish_as_member(vertex, activation, error);
  }

  static void note_time(GraphCosts& costs, NodeIndex node, Ticks began) noexcept {
    costs.note(node, static_cast<float>(std::max(ticks(), began) - began));
  }

  TAKT_SLOW_PATH Status finish_as_member(Vertex& vertex, Activation& activation,
                                         const std::exception_ptr& error) noexcept {
    if (error) run_.note(error);
    const Task<> children = take_children(context_, activation);
    if (error && node_of(children) == nullptr) return Status::failed;
    vertex.next = as_index(Status::pending);
    if (const std::exception_ptr refusal = guarded([&] {
          if (node_of(children) == nullptr) return launch_on_named_thread(vertex);
          run_.add_member(context_, run_.prepare_member(context_, children, Role::child,
                                                        error ? nullptr : &vertex));
        })) {
      run_.note(refusal);
      return Status::failed;
    }
    return error ? Status::failed : static_cast<Status>(vertex.next);
  }

  void launch_on_named_thread(Vertex& vertex) {
    const NodeIndex index = flat_.index_of(vertex);
    const auto call = [&graph = graph_, index, is_timed = is_timed_] {
      const Ticks began = is_timed ? ticks() : 0;
      graph.blueprint[index].call(graph.blueprint[index].storage);
      if (is_timed) note_time(graph.costs, index, began);
    };
    const Label label = vertex.label().at(std::min(vertex.priority(), Priority::normal));
    Node& node = make_node(context_, Job::Kind::task, label, {}, body_of<void>(call), 1,
                           &graph_.blueprint[index].named->main());
    run_.submit_member(context_, context_.runtime.shutdown().admits_continuation(), node,
                       Role::launched, &vertex);
    node.drop_handle(&context_.heap);
  }

  [[nodiscard]] LoopNode& loop_of(const Vertex& vertex) const noexcept {
    return graph_.layout.loops()[vertex.loop];
  }

  // A loop that comes from the queue is to be started, or to be helped with. If it has meanwhile
  // joined the pass of another loop, there is nothing to do.
  TAKT_SLOW_PATH void run_loop(LoopNode& loop, Activation& activation) noexcept {
    const LoopCaller caller{context_, activation, run_, graph_.costs, run_.floating_point_mode_};
    Pass* pass = &graph_.pass_of(loop);
    const bool is_helper = pass->is_open();
    if (!is_helper) {
      Band& band = *loop.band;
      const LoopSet claimed = band.claim(loop);
      if (claimed == 0) return;
      const Gathered gathered = gather(caller, loop, claimed);
      pass = &graph_.pass_of(band.first_of(gathered.loops));
      pass->leader().job->set_group(&run_);
      pass->open(caller, gathered, is_alone_);
      if (claimed != gathered.loops) push_loops(band, band.put_back(claimed & ~gathered.loops));
      if (ranked_ != no_node) invite(pass->leader(), 0);
    }
    const auto invite_more = [&](std::size_t count) {
      is_helper && !is_alone_ ? invite_as_helper(pass->leader(), count)
                              : invite(pass->leader(), count);
    };
    if (pass->work(caller, invite_more)) end_pass(*pass);
  }

  void end_pass(const Pass& pass) noexcept {
    pass.note_costs(graph_.costs);
    Band& band = *pass.leader().band;
    const LoopSet stopped = pass.loops() & band.stopped();
    if (stopped != 0) run_.note(Status::cancelled);
    band.for_each(pass.loops(), [&](LoopNode& loop) {
      if (context_.trace.is_recording()) {
        band.for_each(loop.followers & ~pass.loops(), [&](LoopNode& later) {
          if ((later.sources & loop.self) != 0)
            write_link(context_, Mark::after, *later.job, *loop.job);
        });
      }
      signal_successors(context_, flat_.vertices[loop.node],
                        (stopped & loop.self) != 0 ? Status::cancelled : Status::done);
    });
    push_loops(band, band.end(pass.loops()));
  }

  GraphRun& run_;
  PreparedGraph& graph_;
  GraphLayout::Flat flat_;
  Context& context_;
  Handoff handoff_;
  bool is_timed_;
  bool is_ranked_;
  bool is_alone_ = false;
  Vertex* kept_ = nullptr;

  bool has_errands_ = false;  // any of the rest may hold something
  // Lists of vertices, linked by `Vertex::next`.
  NodeIndex stack_ = no_node;    // for this thread
  NodeIndex skipped_ = no_node;  // behind one that failed or was cancelled
  NodeIndex ranked_ = no_node;   // for the queue
  Tickets tickets_;              // for nodes in the queue; in no deque yet
};

GraphRun::GraphRun(Node& node, PreparedGraph& graph, RunPlan plan) noexcept
    : Group(node),
      graph_(&graph),
      plan_(plan),
      tickets_{{{&run_ticket, node.label().at(Priority::high), this},
                {&run_ticket, node.label().at(Priority::normal), this},
                {&run_ticket, node.label().at(Priority::background), this}}},
      backup_{{&run_backup, node.label()}, this} {}

void GraphRun::prepare(GraphState& state) {
  static_cast<void>(state.prepare(&run_vertex, "prepare"));
}

Task<> GraphRun::launch(GraphState& state, Label label, const NodeList& after,
                        std::optional<RunPlan> plan) {
  Runtime& runtime = state.runtime();
  PreparedGraph& graph = state.prepare(&run_vertex, "launch");
  Context& context = runtime.context();
  const Probe probe{context, Mark::submitted};
  if (!plan) plan = graph.costs.plan_run(runtime);
  const bool suits_waiter = plan->is_tiny && after.size() == 0 && runtime.workers().count() != 0 &&
                            label.priority != Priority::background;
  if (suits_waiter) context.run_queues.tasks(label.priority).reserve();
  auto& run =
      make_with_payload<GraphRun>(context, Job::Kind::group_task, label, after, 1, graph, *plan);
  Task<> task = state.last_run() = Access::adopt<Task<>>(&run.node());
  const Admission admission = runtime.shutdown().admits(context, label.priority);
  if (suits_waiter && admission == Admission::accepted) {
    run.leave_to_waiter(context);
  } else {
    submit_if(context, admission, run.node());
  }
  return task;
}

// A waiter claims a ready node where it lies, even in no deque. The backup holds the reference that
// a deque would.
void GraphRun::leave_to_waiter(Context& context) noexcept {
  record_submitted(context, node());
  is_alone_ = true;
  began_ = ticks();
  backup_.launcher = &context;
  backup_.due = began_ + 2 * graph_->costs.work() + roughly(tuning::tiny_graph_grace);
  node().state().reset(node().state().load().in(Phase::ready));
  detail::offer(context, backup_);
}

// It is no part of the run, so the run may have ended, and its graph may be gone.
void GraphRun::run_backup(Context& context, RawJob& job, Handoff handoff) noexcept {
  const auto& backup = static_cast<Backup&>(job);
  GraphRun& run = *backup.run;
  if (backup.launcher != &context && !has_any_task(context)) {
    // Bounded by its own clock too, which may be behind the launcher's.
    const Ticks longest = roughly(2 * tuning::tiny_graph_cost + tuning::tiny_graph_grace);
    for (const Ticks due = std::min(backup.due, ticks() + longest); ticks() < due;) cpu_relax();
  }
  run.share(context);
  run_job(context, run.node(), handoff);
}

void GraphRun::share(Context& context) noexcept {
  Tickets tickets;
  {
    const std::lock_guard lock{queue_lock_};
    is_alone_ = false;
    tickets = std::exchange(withheld_, {});
    if (!tickets.most_urgent()) return;
    add(context);  // the strand that withheld them needs this lock before it can end
  }
  Strand strand{*this, context, Handoff::forbidden};
  strand.hold(tickets);
  strand.follow(nullptr);
  subtract(context, 1);
}

void GraphRun::run_vertex(Context& context, RawJob& job, Handoff handoff) noexcept {
  auto& run = static_cast<GraphRun&>(*job.group());
  auto& vertex = static_cast<Vertex&>(job);
  Strand strand{run, context, handoff};
  strand.follow(vertex.is_loop() ? strand.take_best_or(vertex) : &vertex);
  run.retire(context);
}

void GraphRun::run_ticket(Context& context, RawJob& ticket, Handoff handoff) noexcept {
  auto& run = static_cast<GraphRun&>(*ticket.group());
  Strand strand{run, context, handoff};
  strand.follow(strand.take_best(ticket.priority()));
  run.retire(context);
}

// A thread pops the newest first, so the first root goes in last.
void GraphRun::start(Context& context) noexcept {
  const bool has_backup = backup_.launcher != nullptr;
  if (!has_backup) began_ = ticks();
  for (Band& band : graph_->layout.bands()) band.reset();
  for (Pass& pass : graph_->passes) pass.reset();

  Strand strand{*this, context, Handoff::forbidden};
  if (has_backup) strand.work_alone();
  for (const NodeIndex root : std::views::reverse(graph_->layout.roots()))
    strand.make_ready(context, graph_->layout.flat().vertices[root]);
  strand.follow(nullptr);

  if (has_backup && context.run_queues.tasks(backup_.priority()).pop_if_newest(&backup_))
    node().release(&context.heap);  // the group holds another reference while it has parts
}

void GraphRun::member_ended(Context& context, RawJob& cause, Status status) noexcept {
  auto& vertex = static_cast<Vertex&>(cause);
  // If it ended before its strand had let go of it, that strand goes on. Otherwise this would
  // recurse. Between letting go and switching to its next vertex, a strand ends no task.
  if (!vertex.is_loop() && context.activation != nullptr && &context.activation->job() == &vertex) {
    vertex.next = Strand::as_index(status);
    return;
  }
  Strand strand{*this, context, Handoff::forbidden};
  vertex.is_loop() ? strand.children_ended(vertex, status)
                   : strand.signal_successors(context, vertex, status);
  strand.follow(nullptr);
}

void GraphRun::finished(Context& context) noexcept {
  graph_->costs.note_run(std::max(ticks(), began_) - began_);
  Group::finished(context);
}

}  // namespace takt::detail
