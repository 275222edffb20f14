// oneTBB. The calling thread works inside an arena of the requested size.

// Task dependencies and parallel phases are previews in oneTBB 2023.
#define TBB_PREVIEW_TASK_GROUP_EXTENSIONS 1
#define TBB_PREVIEW_PARALLEL_PHASE 1

#include <oneapi/tbb/concurrent_queue.h>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_scan.h>
#include <oneapi/tbb/parallel_sort.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <deque>
#include <memory>
#include <thread>
#include <vector>

#include "workloads/all.hpp"
#include "workloads/crowd.hpp"

namespace bench {
namespace {

using Range = tbb::blocked_range<std::size_t>;

template <class Workload, class... Parts>
auto in_arena(Workload workload, Parts... parts) {
  return [=](const Run& run) {
    const tbb::global_control limit{tbb::global_control::max_allowed_parallelism,
                                    static_cast<std::size_t>(run.threads)};
    return tbb::task_arena{run.threads}.execute([&] { return workload(run, parts...); });
  };
}

std::uint64_t fibonacci(int n) {
  if (n < 2) return static_cast<std::uint64_t>(n);
  std::uint64_t a = 0;
  std::uint64_t b = 0;
  tbb::parallel_invoke([&] { a = fibonacci(n - 1); }, [&] { b = fibonacci(n - 2); });
  return a + b;
}

std::uint64_t walk_by_group(Tree tree, const Tree::Node& node) {
  Tree::Family family = tree.expand(node);
  if (family.count == 0) return family.total();
  const auto visit = [&](std::size_t i) {
    family.values[i] = walk_by_group(tree, family.children[i]);
  };
  tbb::task_group group;
  for (std::size_t i = 1; i < family.count; ++i) group.run([&visit, i] { visit(i); });
  group.run_and_wait([&] { visit(0); });
  return family.total();
}

std::uint64_t walk_by_invoke(Tree tree, const Tree::Node& node) {
  Tree::Family family = tree.expand(node);
  by_halves(
      0, family.count, [](auto&& left, auto&& right) { tbb::parallel_invoke(left, right); },
      [&](std::size_t i) { family.values[i] = walk_by_invoke(tree, family.children[i]); });
  return family.total();
}

void run_batch(const Batch& batch) {
  tbb::task_group group;
  for (std::size_t task = 0; task < batch.size; ++task) {
    group.run([&batch, task] { batch.run(task); });
  }
  group.wait();
}

void hold_batch(const Batch& batch, const Pass& while_pending) {
  tbb::task_group group;
  tbb::task_handle first = group.defer([] {});
  tbb::task_handle second = group.defer([] {});
  for (std::size_t task = 0; task < batch.size; ++task) {
    tbb::task_handle held = group.defer([&batch, task] { batch.run(task); });
    tbb::task_group::set_task_order(first, held);
    tbb::task_group::set_task_order(second, held);
    group.run(std::move(held));
  }
  while_pending();
  group.run(std::move(first));
  group.run_and_wait(std::move(second));
}

void run_chain(Chain& links) {
  tbb::task_group group;
  tbb::task_completion_handle last;
  for (std::size_t link = 0; link < links.size; ++link) {
    tbb::task_handle task = group.defer([&links, link] { links.run(link); });
    if (last) tbb::task_group::set_task_order(last, task);
    last = task;
    group.run(std::move(task));
  }
  group.wait();
}

Pass build_while_running(Grid& grid) {
  return [&grid] {
    tbb::task_group group;
    std::vector<tbb::task_completion_handle> latest(grid.side());
    for (std::size_t row = 0; row < grid.size(); row += grid.side()) {
      for (std::size_t column = 0; column < grid.side(); ++column) {
        tbb::task_handle task = group.defer([&grid, cell = row + column] { grid.run(cell); });
        if (row > 0) tbb::task_group::set_task_order(latest[column], task);
        if (column > 0) tbb::task_group::set_task_order(latest[column - 1], task);
        latest[column] = task;
        group.run(std::move(task));
      }
    }
    group.wait();
  };
}

template <class Policy>
Pass build_flow_graph(Grid& grid) {
  using tbb::flow::continue_msg;
  struct Flow {
    tbb::flow::graph graph;
    std::deque<tbb::flow::continue_node<continue_msg, Policy>> nodes;
  };
  auto flow = std::make_shared<Flow>();
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    auto& node = flow->nodes.emplace_back(flow->graph, [&grid, cell](continue_msg) noexcept {
      grid.run(cell);
      return continue_msg{};
    });
    if (cell >= grid.side()) tbb::flow::make_edge(flow->nodes[cell - grid.side()], node);
    if (cell % grid.side() != 0) tbb::flow::make_edge(flow->nodes[cell - 1], node);
  }
  return [flow] {
    flow->nodes.front().try_put({});
    flow->graph.wait_for_all();
  };
}

template <class Partitioner>
Pass prepare_loop(const Loop& loop) {
  return [&loop, partitioner = std::make_shared<Partitioner>()] {
    tbb::parallel_for(
        Range{0, loop.size, loop.grain},
        [&loop](const Range& range) { loop.run(range.begin(), range.end()); }, *partitioner);
  };
}

// Keeps the workers in the arena during a frame, and lets them leave at once afterwards.
void in_phase(const Pass& frame) {
  // In an arena of one thread, a phase would start a worker, and two threads would do the work.
  if (tbb::this_task_arena::max_concurrency() == 1) {
    frame();
    return;
  }
  tbb::this_task_arena::start_parallel_phase();
  frame();
  tbb::this_task_arena::end_parallel_phase(/*with_fast_leave=*/true);
}

using Closure = std::function<void()>;

Closure take(tbb::concurrent_bounded_queue<Closure>& queue) {
  Closure command;
  queue.pop(command);
  return command;
}

Closure take(tbb::concurrent_queue<Closure>& queue) {
  Closure command;
  while (!queue.try_pop(command)) std::this_thread::yield();
  return command;
}

template <class Queue>
Measures queued_commands(const Run& run) {
  Queue queue;
  std::thread consumer{[&] {
    while (const Closure command = take(queue)) command();
  }};
  Measures measures = commands(run, [&](Command command, std::uint32_t count) {
    for (; command.number < count; ++command.number) queue.emplace(command);
  });
  queue.emplace();
  consumer.join();
  return measures;
}

void hand_off(const Pass& task, const Pass& meanwhile) {
  tbb::task_group group;
  group.run([&task] { task(); });
  meanwhile();
  group.wait();
}

void run_as_group(const Loop& loop) {
  tbb::task_group group;
  for (std::size_t i = 0; i < loop.size; ++i) group.run([&loop, i] { loop.run(i, i + 1); });
  group.wait();
}

void recurse(const Loop& loop, std::size_t begin, std::size_t end) {
  if (end - begin == 1) {
    loop.run(begin, end);
    return;
  }
  const std::size_t middle = begin + ((end - begin) / 2);
  tbb::task_group group;
  group.run([&] { recurse(loop, middle, end); });
  group.run_and_wait([&] { recurse(loop, begin, middle); });
}

void run_as_tree(const Loop& loop) { recurse(loop, 0, loop.size); }

// A flow graph of the systems. It reaches Render, a thread outside the arena, by an `async_node`.
class FrameGraph {
 public:
  explicit FrameGraph(std::span<const System> systems) {
    for (const System& system : systems) {
      Node& node = system.place == Place::render ? add_on_render(system) : add(system);
      for (const std::size_t index : system.after) tbb::flow::make_edge(*ends_[index], node);
    }
  }
  FrameGraph(const FrameGraph&) = delete;
  FrameGraph& operator=(const FrameGraph&) = delete;
  ~FrameGraph() {
    commands_.emplace();
    render_.join();
  }

  void run() {
    nodes_.front().try_put({});
    graph_.wait_for_all();
  }

 private:
  using Message = tbb::flow::continue_msg;
  using Node = tbb::flow::continue_node<Message>;
  using AsyncNode = tbb::flow::async_node<Message, Message>;

  Node& add(const System& system) {
    Node& node = nodes_.emplace_back(graph_, [&system](Message) { system.run(); });
    ends_.push_back(&node);
    return node;
  }

  Node& add_on_render(const System& system) {
    AsyncNode& submit = async_nodes_.emplace_back(
        graph_, tbb::flow::unlimited, [this, &system](Message, AsyncNode::gateway_type& gateway) {
          gateway.reserve_wait();
          commands_.emplace([&system, &gateway] {
            system.run();
            gateway.try_put({});
            gateway.release_wait();
          });
        });
    ends_.push_back(&tbb::flow::output_port<0>(submit));
    // An `async_node` fires for each message, so a `continue_node` counts the prerequisites.
    Node& ready = nodes_.emplace_back(graph_, [](Message) {});
    tbb::flow::make_edge(ready, submit);
    return ready;
  }

  tbb::flow::graph graph_;
  std::deque<Node> nodes_;
  std::deque<AsyncNode> async_nodes_;
  std::vector<tbb::flow::sender<Message>*> ends_;  // what signals each system's end
  tbb::concurrent_bounded_queue<Closure> commands_;
  std::thread render_{[this] {
    while (const Closure command = take(commands_)) command();
  }};
};

Pass build_frame_graph(std::span<const System> systems) {
  return [graph = std::make_shared<FrameGraph>(systems)] { graph->run(); };
}

Measures wake_by_group(const Run& run, const FrameScope& in_frame) {
  tbb::task_group group;
  Measures measures =
      wake(run, [&](Stamp& stamp) { group.run([&stamp] { stamp.mark(); }); }, in_frame);
  group.wait();
  return measures;
}

// Priorities belong to arenas.
Background background_in(tbb::task_arena& arena) {
  return {[&arena](Closure job) { arena.enqueue(std::move(job)); }};
}

Measures urgent_by_arena(const Run& run) {
  tbb::task_arena low{run.threads, 1, tbb::task_arena::priority::low};
  tbb::task_arena high{run.threads, 1, tbb::task_arena::priority::high};
  return urgent(
      run, [&](Stamp& stamp) { high.enqueue([&stamp] { stamp.mark(); }); }, background_in(low));
}

Measures stream_by_arena(const Run& run, const Looper& looper) {
  tbb::task_arena low{run.threads, 1, tbb::task_arena::priority::low};
  return streaming_frames(run, looper, background_in(low));
}

void run_errand(Errand& errand) {
  tbb::task_group awaited;
  tbb::task_group others;
  awaited.run([&] { errand.run_short(); });
  errand.await_start();
  for (int job = 0; job < errand.long_jobs(); ++job) others.run([&] { errand.run_long(); });
  awaited.wait();
  errand.wait_returned();
  others.wait();
}

void running_sums(Numbers input, Numbers output) {
  constexpr std::size_t grain = 4096;
  tbb::parallel_scan(
      Range{0, input.size(), grain}, std::uint32_t{0},
      [=](const Range& range, std::uint32_t sum, bool is_final) {
        return is_final ? write_sums(input, output, range.begin(), range.end(), sum)
                        : add_up(input, range.begin(), range.end(), sum);
      },
      std::plus<>{});
}

void sort_numbers(Numbers numbers) { tbb::parallel_sort(numbers.begin(), numbers.end()); }

Entries entries() {
  const Looper automatic{prepare_loop<tbb::auto_partitioner>};
  const Looper phased{automatic.prepare, in_phase};
  const Looper simple{prepare_loop<tbb::simple_partitioner>};
  Entries all{
      {"engine", in_arena(engine, build_frame_graph, automatic)},
      {"frame-graph", in_arena(frame_graphs, build_frame_graph)},
      {"tiny-graph", in_arena(tiny_graph, build_frame_graph)},
      {"loop-in-task", in_arena(in_task, hand_off, automatic)},
      {"group-in-task", in_arena(in_task, hand_off, looping_by(run_as_group))},
      {"tree-in-task", in_arena(in_task, hand_off, looping_by(run_as_tree))},
      {"clustered/auto", in_arena(clustered, automatic)},
      {"clustered/simple", in_arena(clustered, simple)},
      {"fork-join", in_arena(fork_join, fibonacci)},
      {"queens/group", in_arena(queens, walk_by_group)},
      {"queens/invoke", in_arena(queens, walk_by_invoke)},
      {"skynet/group", in_arena(skynet, walk_by_group)},
      {"skynet/invoke", in_arena(skynet, walk_by_invoke)},
      {"spawn", in_arena(spawn, run_batch)},
      {"sweep", in_arena(sweep, run_batch)},
      {"pending", in_arena(pending, hold_batch)},
      {"chain", in_arena(chain, run_chain)},
      {"wavefront", in_arena(wavefront, build_while_running)},
      {"replay/tasks", in_arena(wavefront, build_flow_graph<tbb::flow::queueing>)},
      {"replay/lightweight", in_arena(wavefront, build_flow_graph<tbb::flow::lightweight>)},
      {"commands/blocking", queued_commands<tbb::concurrent_bounded_queue<Closure>>},
      {"commands/polling", queued_commands<tbb::concurrent_queue<Closure>>},
      {"frame/phase", in_arena(frames, phased)},
      {"contended", in_arena(contended_frames, automatic)},
      {"stream", in_arena(stream_by_arena, phased)},
      {"wake/plain", in_arena(wake_by_group, automatic.in_frame)},
      {"wake/phase", in_arena(wake_by_group, phased.in_frame)},
      {"urgent", in_arena(urgent_by_arena)},
      {"wait", in_arena(wait, run_errand)},
      {"idle", in_arena(idle, automatic)},
      {"scan", in_arena(scan, running_sums)},
      {"sort", in_arena(sort, sort_numbers)},
  };
  const auto add = [&](const char* variant, const Looper& looper) {
    const auto host = [looper](const Run& run, LoopWorkload loops) {
      return in_arena(loops, looper)(run);
    };
    add_loops(all, variant, host);
    add_systems(all, variant, host);
    all.push_back({std::string{"crowd/"} + variant, in_arena(crowd_by_loops, looper)});
  };
  add("auto", automatic);
  add("static", {prepare_loop<tbb::static_partitioner>});
  add("affinity", {prepare_loop<tbb::affinity_partitioner>});
  return all;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::contest(argc, argv, "oneTBB", bench::entries()); }
