#include "takt/graph.hpp"

#include "base/errors.hpp"
#include "core/runtime.hpp"
#include "dependency/when_ended.hpp"
#include "flow/own_task.hpp"
#include "graph/dot.hpp"
#include "graph/run.hpp"
#include "graph/state.hpp"
#include "takt/named_thread.hpp"
#include "takt/scheduler.hpp"
#include "wait/wait.hpp"

namespace takt {

Graph::Graph(Scheduler& scheduler)
    : impl_(new detail::GraphState(detail::Access::impl(scheduler))) {}

Graph::~Graph() {
  if (impl_->runtime().contexts().in_forked_child()) return;
  if (detail::status_of(impl_->last_run()) == Status::pending) {
    if (detail::this_thread.is_exiting) {
      impl_->runtime().hooks().settle_for_exit();
      return;
    }
    const Task<> handle = impl_->last_run();
    detail::Node& run = *detail::node_of(handle);
    detail::Context* const context = impl_->runtime().contexts().find();
    if (context != nullptr && detail::is_inside_task_of(*context, detail::Group::of(run))) {
      detail::retry_without_memory(
          [&] { detail::when_ended(*context, run, [graph = impl_] { delete graph; }); });
      return;
    }
    detail::retry_without_memory([&run] { detail::wait_for_task(run, {.in_destructor = true}); });
  }
  delete impl_;
}

Graph::Node Graph::add_node(NamedThread* thread, detail::Label label, const Uses& uses,
                            detail::GraphBody body) {
  detail::NamedState* const named = thread != nullptr ? &detail::Access::impl(*thread) : nullptr;
  if (named != nullptr && &named->runtime() != &impl_->runtime()) {
    detail::raise("cannot add a node on " + named->describe() +
                  ", which belongs to another scheduler");
  }
  const detail::NodeSpec spec{.options = {label.name(), label.priority},
                              .site = label.site(),
                              .call = body.call,
                              .named = named};
  return node_at(impl_->change().add(spec, body.body, uses.list_));
}

Graph::Node Graph::add_loop(const LoopOptions& options, detail::Site site, const Uses& uses,
                            detail::GraphLoop loop) {
  const detail::NodeSpec spec{.options = options,
                              .site = site,
                              .items = loop.items,
                              .call_chunk = loop.call,
                              .has_fixed_count = loop.has_fixed_count};
  return node_at(impl_->change().add(spec, loop.body, uses.list_));
}

Graph::Node Graph::node_at(std::uint32_t index) const noexcept {
  Node node;
  node.graph_ = impl_;
  node.index_ = index;
  return node;
}

void Graph::connect(Node first, Node second) {
  if (first.graph_ != impl_ || second.graph_ != impl_) {
    detail::raise("Graph::connect was given a node that is empty or belongs to another graph");
  }
  impl_->change().connect(first.index_, second.index_);
}

void Graph::prepare() { detail::GraphRun::prepare(*impl_); }

Task<> Graph::launch_after(detail::Label label, const detail::NodeList& prerequisites) {
  return detail::GraphRun::launch(*impl_, label, prerequisites);
}

std::string Graph::to_dot() const { return detail::dot_of(impl_->blueprint()); }

}  // namespace takt
