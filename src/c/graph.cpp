#include "takt/graph.hpp"

#include <array>
#include <concepts>
#include <deque>
#include <span>
#include <utility>

#include "base/errors.hpp"
#include "c/arguments.hpp"
#include "c/call.hpp"
#include "c/handles.hpp"
#include "c/text.hpp"
#include "takt/takt.h"

namespace takt::c {
namespace {

// What is behind a `takt_graph`. Each `takt_node` is the address of one of its `nodes`.
struct GraphWithNodes {
  explicit GraphWithNodes(Scheduler& scheduler) : graph(scheduler) {}

  std::deque<Graph::Node> nodes;
  Graph graph;
};

GraphWithNodes* graph_at(takt_graph* handle) noexcept {
  return reinterpret_cast<GraphWithNodes*>(handle);
}

Graph::Node graph_node_at(takt_node* handle) noexcept {
  return *reinterpret_cast<Graph::Node*>(handle);
}

std::span<const takt_use> read_uses(Call& call, const takt_use* uses, std::size_t count) noexcept {
  const std::span<const takt_use> all = call.array(uses, count, "uses");
  for (const takt_use& use : all) {
    call.require_range(use.kind, TAKT_READS, TAKT_WRITES_EACH, "a use's kind");
    if (use.size != 0) call.require(use.address, "a use's address");
  }
  return all;
}

Uses uses_of(std::span<const takt_use> given) {
  constexpr std::array kinds{UseKind::reads, UseKind::writes, UseKind::reads_each,
                             UseKind::writes_each};
  Uses all;
  for (const takt_use& use : given)
    all.add(kinds[static_cast<std::size_t>(use.kind)], use.address, use.size);
  return all;
}

// What the functions that add a node have in common.
takt_result add_node(Call& call, takt_graph* graph, const takt_use* uses, std::size_t use_count,
                     takt_node** node, std::invocable<Graph&, const Uses&> auto add) noexcept {
  call.require(graph, "graph");
  const std::span<const takt_use> given = read_uses(call, uses, use_count);
  return call.make(node, [&] {
    GraphWithNodes& self = *graph_at(graph);
    // The place comes first, since a node that has been added cannot be taken back.
    Graph::Node& place = self.nodes.emplace_back();
    detail::OnExit undo{[&] { self.nodes.pop_back(); }};
    place = add(self.graph, uses_of(given));
    undo.dismiss();
    return reinterpret_cast<takt_node*>(&place);
  });
}

}  // namespace
}  // namespace takt::c

namespace c = takt::c;

takt_result takt_graph_create(takt_scheduler* scheduler, takt_graph** graph) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  call.require(graph, "graph");
  return call.make(graph, [&] {
    return reinterpret_cast<takt_graph*>(new c::GraphWithNodes(*c::scheduler_at(scheduler)));
  });
}

void takt_graph_destroy(takt_graph* graph) { delete c::graph_at(graph); }

takt_result takt_graph_add(takt_graph* graph, const takt_task_options* options,
                           const takt_use* uses, size_t use_count, takt_fn fn, void* data,
                           takt_node** node) {
  c::Call call{__func__};
  c::NewTask given = c::read_task(call, options, fn, data);
  return c::add_node(call, graph, uses, use_count, node, [&](takt::Graph& to, const auto& used) {
    return to.add(given.options, used, std::move(given.fn), c::unknown_site);
  });
}

takt_result takt_graph_add_on(takt_graph* graph, takt_thread* thread,
                              const takt_task_options* options, const takt_use* uses,
                              size_t use_count, takt_fn fn, void* data, takt_node** node) {
  c::Call call{__func__};
  call.require(thread, "thread");
  c::NewTask given = c::read_task(call, options, fn, data);
  return c::add_node(call, graph, uses, use_count, node, [&](takt::Graph& to, const auto& used) {
    return to.add_on(*c::thread_at(thread), given.options, used, std::move(given.fn),
                     c::unknown_site);
  });
}

takt_result takt_graph_add_for(takt_graph* graph, const takt_loop_options* options,
                               const takt_use* uses, size_t use_count, size_t count,
                               takt_chunk_fn body, void* data, takt_node** node) {
  c::Call call{__func__};
  c::NewLoop given = c::read_loop(call, options, body, data);
  return c::add_node(call, graph, uses, use_count, node, [&](takt::Graph& to, const auto& used) {
    return to.add_for(given.options, used, count, std::move(given.body), c::unknown_site);
  });
}

takt_result takt_graph_add_for_counted(takt_graph* graph, const takt_loop_options* options,
                                       const takt_use* uses, size_t use_count, takt_count_fn count,
                                       takt_chunk_fn body, void* data, takt_node** node) {
  c::Call call{__func__};
  call.require(count, "count");
  c::NewLoop given = c::read_loop(call, options, body, data);
  return c::add_node(call, graph, uses, use_count, node, [&](takt::Graph& to, const auto& used) {
    const auto ask = [count, data] { return count(data); };
    return to.add_for(given.options, used, ask, std::move(given.body), c::unknown_site);
  });
}

takt_result takt_graph_connect(takt_graph* graph, takt_node* first, takt_node* second) {
  c::Call call{__func__};
  call.require(graph, "graph");
  call.require(first, "first");
  call.require(second, "second");
  return call.run([&] {
    c::graph_at(graph)->graph.connect(c::graph_node_at(first), c::graph_node_at(second));
  });
}

takt_result takt_graph_prepare(takt_graph* graph) {
  c::Call call{__func__};
  call.require(graph, "graph");
  return call.run([&] { c::graph_at(graph)->graph.prepare(); });
}

takt_result takt_graph_launch(takt_graph* graph, const takt_task_options* options,
                              takt_task* const* after, size_t after_count, takt_task** task) {
  c::Call call{__func__};
  call.require(graph, "graph");
  const takt_task_options given = call.read(options);
  const takt::TaskOptions run{given.name, c::read_priority(call, given.priority)};
  const c::After prerequisites{call.array(after, after_count, "after")};
  return call.make(task, [&] {
    return c::hand_over(c::graph_at(graph)->graph.launch(run, prerequisites, c::unknown_site),
                        task != nullptr);
  });
}

takt_result takt_graph_to_dot(takt_graph* graph, char** text) {
  c::Call call{__func__};
  call.require(graph, "graph");
  call.require(text, "text");
  return call.make(text, [&] { return c::copy_for_caller(c::graph_at(graph)->graph.to_dot()); });
}
