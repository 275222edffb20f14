#include "inspect/wait_graph.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <span>
#include <utility>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "core/runtime.hpp"
#include "dependency/events.hpp"
#include "dependency/group.hpp"
#include "inspect/thread_name.hpp"
#include "named/named_state.hpp"
#include "pool/worker_pool.hpp"
#include "task/titles.hpp"
#include "wait/blocked_wait.hpp"

namespace takt::detail {
namespace {

// A node stays locked while its needs are read, and no report has room for more.
constexpr std::size_t most_needs = 4096;

std::string title_of_current_command(const Context& context) {
  const auto [text, line] = context.trace.current_command.get();
  if (text.empty()) return "another task";
  return line != 0 ? "the task from " + place_in_source(text.c_str(), line)
                   : quoted_task(Label{text.c_str()});
}

std::string why_not_triggered(const Node& event) {
  const char* const name = event.label().name();
  if (name == delay_name.data()) return "its timer is not yet due";
  if (name == bridge_name.data()) return "that scheduler's own report says why it has not ended";
  return "nobody has triggered it";
}

}  // namespace

WaitGraph::WaitGraph(Runtime& runtime) : runtime_(&runtime) {
  runtime.contexts().for_each([this](Context& context) { add_sleeper(context); });
  std::ranges::sort(sleepers_, {}, &Sleeper::since);
  for (const Sleeper& sleeper : sleepers_) vertices_.emplace(&sleeper, read(sleeper));
}

std::vector<WaitGraph::Key> WaitGraph::sleepers() const {
  std::vector<Key> keys;
  keys.reserve(sleepers_.size());
  for (const Sleeper& sleeper : sleepers_) keys.push_back(&sleeper);
  return keys;
}

const WaitGraph::Vertex& WaitGraph::at(Key key) {
  const auto found = vertices_.find(key);
  if (found != vertices_.end()) return found->second;
  return vertices_.emplace(key, read(*nodes_.at(key))).first->second;
}

std::string WaitGraph::title_of(Node& node) {
  const char* const name = node.label().name();
  if (name == delay_name.data()) return "a delay";
  return name == bridge_name.data() ? name : quoted_node(node);
}

void WaitGraph::add_sleeper(Context& context) {
  const std::lock_guard lock{context.waiting.blocked_lock};
  if (context.waiting.blocked == nullptr) return;
  Sleeper& sleeper = sleepers_.emplace_back();
  sleeper.context = &context;
  sleeper.name = thread_name(context);
  sleeper.since = context.waiting.blocked->since();
  sleeper.has_timeout = context.waiting.blocked->is_excused();
  if (Job& subject = context.waiting.blocked->subject(); subject.kind() == Job::Kind::raw_job) {
    sleeper.raw_job = &subject;
    sleeper.subject = "its call of \"" + std::string{subject.label().name()} + '"';
  } else {
    sleeper.goal = &static_cast<Node&>(subject);
    keep(*sleeper.goal);
  }
  for (const Activation* at = context.waiting.blocked->activation(); at != nullptr;
       at = at->below()) {
    if (sleeper.stack.empty()) sleeper.inside = quoted_task(at->job().label());
    sleeper.stack.push_back(
        {.job = &at->job(),
         .group = at->group() != nullptr ? &at->group()->node() : nullptr,
         .queue = at->queue(),
         .queue_home = at->queue() != nullptr ? &at->queue()->node() : nullptr});
  }
}

WaitGraph::Vertex WaitGraph::read(const Sleeper& sleeper) const {
  const auto time =
      std::chrono::duration_cast<std::chrono::milliseconds>(os::Clock::now() - sleeper.since);
  const std::string waited = "has waited " + std::to_string(time.count()) + " ms" +
                             (sleeper.inside.empty() ? "" : ", inside " + sleeper.inside + ',') +
                             " for";
  Vertex vertex{.title = sleeper.name, .has_way_out = sleeper.has_timeout};
  if (sleeper.goal != nullptr) {
    vertex.needs.push_back({sleeper.goal, waited});
  } else if (const std::string words = waited + ' ' + sleeper.subject + ", of which a part is on";
             !add_holders(vertex, words,
                          [&](const Entry& entry) { return entry.job == sleeper.raw_job; })) {
    vertex.cause = "it " + words + " a thread that is busy or blocked outside takt";
  }
  return vertex;
}

WaitGraph::Vertex WaitGraph::read(Node& node) {
  Vertex vertex{.title = title_of(node), .has_way_out = node.kind() == Job::Kind::first_of};
  const Phase phase = node.state().load().phase();
  if (phase >= Phase::done) return vertex;
  if (node.kind() == Job::Kind::event) {
    vertex.cause = why_not_triggered(node);
  } else if (node.kind() == Job::Kind::promise) {
    vertex.cause = "nobody has settled it";
  } else if (node.kind() == Job::Kind::reusable_group ||
             (node.kind() == Job::Kind::group_task && phase == Phase::running)) {
    add_parts(vertex, node);
  } else if (phase == Phase::ready) {
    vertex.cause = why_unstarted(node.state().load().priority());
  } else if (phase == Phase::in_queue) {
    add_queue(vertex, node);
  } else if (phase != Phase::running) {
    add_prerequisites(vertex, node);
  } else if (!add_holders(vertex, "is running on",
                          [&](const Entry& entry) { return entry.job == &node; })) {
    vertex.cause = "it is running, on a thread that is busy or blocked outside takt";
  }
  return vertex;
}

void WaitGraph::add_prerequisites(Vertex& vertex, Node& node) {
  const State state = node.state().lock();
  const OnExit unlock{[&] { node.state().unlock(state, state.has_waiters()); }};
  std::span<Edge> edges;
  const char* words = node.is_queued_when_ready() ? "starts after" : "needs";
  if (state.phase() == Phase::blocked) edges = node.edges();
  if (state.phase() == Phase::finishing) {
    edges = {&node.children_edge().edge, 1};
    words = "completes after";
  }
  for (const Edge& edge : edges) {
    if (Node* const prerequisite = edge.prerequisite.load(relaxed))
      add_need(vertex, *prerequisite, words);
    if (vertex.needs.size() == most_needs) return;
  }
}

void WaitGraph::add_parts(Vertex& vertex, Node& node) {
  Group& group = Group::of(node);
  group.visit_members([&](Group::Member& member) {
    add_need(vertex, member.task(), "includes");
    return vertex.needs.size() < most_needs;
  });
  add_holders(vertex, "has a part running on", [&](const Entry& entry) {
    return entry.group == &node || entry.queue_home == &node;
  });
  if (vertex.needs.empty() && !group.is_idle()) {
    vertex.cause = "its parts are queued, or on threads that are busy or blocked outside takt";
  }
}

void WaitGraph::add_queue(Vertex& vertex, Node& node) {
  OrderedQueue* queue = nullptr;
  {
    const State state = node.state().lock();
    const OnExit unlock{[&] { node.state().unlock(state, state.has_waiters()); }};
    if (state.phase() != Phase::in_queue) return;
    queue = node.queue();
    keep(queue->node());
  }
  const std::string place = "is in " + queue->describe();
  std::size_t places_held = 0;
  for (const Sleeper& sleeper : sleepers_) {
    const auto held = std::ranges::count(sleeper.stack, queue, &Entry::queue);
    if (held != 0) vertex.needs.push_back({&sleeper, place + ", behind a task on"});
    places_held += static_cast<std::size_t>(held);
  }
  if (places_held >= queue->width()) return;
  vertex.has_way_out = places_held != 0;
  if (!queue->is_named()) {
    vertex.cause =
        "it " + place + ", behind tasks that are queued, or busy or blocked outside takt";
    return;
  }
  NamedState& named = static_cast<NamedQueue*>(queue)->named();
  const std::string state = state_of(named);
  if (!state.empty()) vertex.cause = "it " + place + ", " + state;
  for (const Sleeper& sleeper : sleepers_) {
    if (sleeper.context == named.consumer().server())
      vertex.needs.push_back({&sleeper, place + ", to be served by"});
  }
}

std::string WaitGraph::state_of(NamedState& named) const {
  if (named.has_crashed()) return "which has crashed: " + named.error();
  const Context* const server = named.consumer().server();
  if (server == nullptr)
    return "which nobody serves: it is not started or attached, and no fallback is";
  if (std::ranges::find(sleepers_, server, &Sleeper::context) != sleepers_.end()) return {};
  if (server->is_present())
    return "whose thread is busy, or blocked outside takt, in " + title_of_current_command(*server);
  return "which nobody serves just now: " + thread_name(*server) +
         " is attached, but is not pumping";
}

bool WaitGraph::is_left_by_a_wait(NamedState& named) const {
  return named.consumer().holder() == nullptr &&
         std::ranges::find(sleepers_, named.consumer().server(), &Sleeper::context) !=
             sleepers_.end();
}

std::string WaitGraph::why_unstarted(Priority priority) const {
  const Workers& workers = runtime_->workers();
  if (workers.count() == 0) return "it is ready, but with 0 workers only a wait or a pump runs it";
  if (runtime_->services().worker_pool->census().missing == workers.count())
    return "it is ready, but every worker is blocked, with no standby thread in its place";
  return priority == Priority::background
             ? "it is ready, but as background work it has not had its turn"
             : "it is ready, but no worker has been free";
}

bool WaitGraph::add_holders(Vertex& vertex, const std::string& words,
                            FunctionRef<bool(const Entry&)> wanted) const {
  const std::size_t before = vertex.needs.size();
  for (const Sleeper& sleeper : sleepers_) {
    if (std::ranges::any_of(sleeper.stack, wanted)) vertex.needs.push_back({&sleeper, words});
  }
  return vertex.needs.size() != before;
}

void WaitGraph::add_need(Vertex& vertex, Node& node, const char* words) {
  if (node.status() != Status::pending) return;
  keep(node);
  vertex.needs.push_back({&node, words});
}

void WaitGraph::keep(Node& node) {
  auto& kept = nodes_[&node];
  if (kept != nullptr) return;
  node.retain();
  kept.reset(&node);
}

}  // namespace takt::detail
