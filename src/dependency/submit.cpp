#include "dependency/submit.hpp"

#include <string>

#include "core/activation.hpp"
#include "core/probe.hpp"
#include "core/runtime.hpp"
#include "dependency/bridge.hpp"
#include "os/realtime.hpp"

namespace takt::detail {
namespace {

TAKT_SLOW_PATH void drop_bridges(Context& context, std::span<Edge> edges) noexcept {
  for (Edge& edge : edges) {
    Node* const prerequisite = edge.prerequisite.exchange(nullptr, relaxed);
    if (edge.successor == nullptr && prerequisite != nullptr)
      prerequisite->drop_handle(&context.heap);
  }
}

bool is_foreign(const Context& context, const Node* prerequisite) noexcept {
  return prerequisite != nullptr && &Arena::of(prerequisite) != &context.runtime.arena();
}

template <class Result>
constexpr BodyType no_body{.construct = nullptr,
                           .run = nullptr,
                           .discard = [](std::byte*) noexcept {},
                           .destroy_result = nullptr,
                           .size = ResultLayout<Result>::size,
                           .alignment = ResultLayout<Result>::alignment};

Node* combine(Runtime& runtime, Job::Kind kind, const char* name, const BodyType& type,
              const NodeList& tasks) {
  Context& context = runtime.context();
  // It asks nothing of its tasks until some dependant does.
  Node& node = make_bare_node(context, kind, Label{name, Priority::background}, type, tasks, 1);
  submit(context, node);
  return &node;
}

TAKT_SLOW_PATH void post_under_probe(Route& route, Label label, Body body) {
  if (os::is_realtime_thread() && route.runtime().contexts().find() == nullptr &&
      route.post_without_context(label, body)) {
    return;
  }
  Context& context = route.runtime().context();
  const Probe probe{context, Mark::submitted};
  route.post(context, label, body);
}

TAKT_SLOW_PATH Node* launch_under_probe(Route& route, Job::Kind kind, Label label,
                                        const NodeList& after, Body body) {
  Context& context = route.runtime().context();
  const Probe probe{context, Mark::submitted};
  return route.launch(context, kind, label, after, body);
}

[[noreturn]] TAKT_SLOW_PATH void refuse_prerequisites(std::size_t count) {
  raise("a task was given " + std::to_string(count) + " prerequisites; the limit is " +
        std::to_string(State::max_pending));
}

TAKT_SLOW_PATH void refuse(Context& context, Node& node) noexcept {
  drop_bridges(context, node.edges());
  leave_queue(context, node);
  end_unstarted(context, node);
  node.release(&context.heap);
}

}  // namespace

Node& make_bare_node(Context& context, Job::Kind kind, Label label, const BodyType& type,
                     const NodeList& after, std::uint32_t handles, std::size_t trailer) {
  const std::size_t count = after.size();
  if (count > State::max_pending) refuse_prerequisites(count);
  Node& node = Node::make(context.heap, kind, label, type, static_cast<std::uint32_t>(count),
                          handles, trailer);
  const std::span<Edge> edges = node.edges();
  std::size_t made = 0;
  OnExit undo{[&] {
    drop_bridges(context, edges.first(made));
    context.heap.free(reinterpret_cast<std::byte*>(&node));
  }};
  for (; made < count; ++made) {
    Node* const prerequisite = after[made];
    if (is_foreign(context, prerequisite)) [[unlikely]] {
      ::new (&edges[made]) Edge{nullptr, nullptr, make_bridge(context, *prerequisite)};
    } else {
      ::new (&edges[made]) Edge{nullptr, &node, prerequisite};
    }
  }
  undo.dismiss();
  return node;
}

TAKT_SLOW_PATH void free_bare_node(Context& context, Node& node) noexcept {
  drop_bridges(context, node.edges());
  context.heap.free(reinterpret_cast<std::byte*>(&node));
}

// The jobs of a graph's run, a launched loop or a coroutine all count as that one task.
TAKT_SLOW_PATH void record_late(Context& context, const Job& job) noexcept {
  const Activation* const task =
      context.activation != nullptr ? context.activation->task() : nullptr;
  const Job* parent = task != nullptr ? &task->job() : nullptr;
  if (const GroupBase* const group = task != nullptr ? task->group() : nullptr;
      group != nullptr && group->node().kind() == Job::Kind::group_task) {
    parent = &group->node();
  }
  context.runtime.shutdown().late_work().add(job, parent, os::Clock::now());
}

void submit_if(Context& context, Admission admission, Node& node) noexcept {
  if (admission != Admission::accepted) [[unlikely]] {
    if (admission == Admission::refused) return refuse(context, node);
    record_late(context, node);
  }
  submit(context, node);
}

TAKT_WHOLE_PATH Node* launch_node(Context& context, Admission admission, OrderedQueue* queue,
                                  Job::Kind kind, Label label, const NodeList& after, Body body) {
  const std::uint32_t handles = kind == Job::Kind::task ? 1 : 0;
  Node& node = make_node(context, kind, label, after, body, handles, queue);
  submit_if(context, admission, node);
  return handles != 0 ? &node : nullptr;
}

Node* launch(Route& route, Label label, const NodeList& after, Body body) {
  Context* const context = route.runtime().contexts().mine_if_unprobed();
  return context != nullptr ? route.launch(*context, Job::Kind::task, label, after, body)
                            : launch_under_probe(route, Job::Kind::task, label, after, body);
}

void post(Route& route, Label label, Body body) {
  Context* const context = route.runtime().contexts().mine_if_unprobed();
  context != nullptr ? route.post(*context, label, body) : post_under_probe(route, label, body);
}

void post(Route& route, Label label, const NodeList& after, Body body) {
  launch_under_probe(route, Job::Kind::post, label, after, body);
}

Node* when_all(Runtime& runtime, const NodeList& tasks) {
  return combine(runtime, Job::Kind::all_of, "when_all", no_body<void>, tasks);
}

Node* when_any(Runtime& runtime, const NodeList& tasks) {
  if (tasks.size() == 0) raise("when_any was given no tasks, so none of them can be the first");
  return combine(runtime, Job::Kind::first_of, "when_any", no_body<std::size_t>, tasks);
}

}  // namespace takt::detail
