// Puts a `WaitGraph` into words.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/runtime.hpp"
#include "dependency/events.hpp"
#include "dependency/stale_entries.hpp"
#include "inspect/wait_graph.hpp"
#include "named/named_state.hpp"
#include "named/named_threads.hpp"
#include "pool/worker_pool.hpp"
#include "takt/scheduler.hpp"

namespace takt {
namespace detail {
namespace {

// These keep a report short enough to read, and quick to make.
constexpr std::size_t most_causes = 4;  // of one thread's wait
constexpr std::size_t most_steps = 12;  // of one chain
constexpr std::size_t most_events = 5;
constexpr std::size_t most_vertices = 200'000;

// Follows one sleeper's needs, depth first, to what they rest on.
class Inquiry {
 public:
  Inquiry(WaitGraph& graph, WaitGraph::Key sleeper, std::size_t& allowance) : graph_(graph) {
    enter(sleeper);
    while (!path_.empty() && causes_ <= most_causes) {
      Step& step = path_.back();
      if (step.next == step.vertex->needs.size()) {
        is_on_path_[step.key] = false;
        path_.pop_back();
        continue;
      }
      const WaitGraph::Key key = step.vertex->needs[step.next++].key;
      if (const auto seen = is_on_path_.find(key); seen != is_on_path_.end()) {
        if (seen->second) tell(cycle_back_to(key));
      } else if (allowance == 0 && path_.size() > 1) {
        tell("not found, as there are too many tasks to follow");
        return;
      } else {
        allowance -= std::min<std::size_t>(allowance, 1);
        enter(key);
      }
    }
  }

  [[nodiscard]] const std::string& text() const noexcept { return text_; }

 private:
  struct Step {
    WaitGraph::Key key;
    const WaitGraph::Vertex* vertex;
    std::size_t next;  // the need before this one is being followed
  };

  void enter(WaitGraph::Key key) {
    const WaitGraph::Vertex& vertex = graph_.at(key);
    is_on_path_[key] = true;
    path_.push_back({key, &vertex, 0});
    if (!vertex.cause.empty()) tell(vertex.cause);
  }

  [[nodiscard]] std::string cycle_back_to(WaitGraph::Key key) const {
    const std::string cycle = "a cycle of waits that leads back to " + graph_.at(key).title;
    const auto has_way_out = [](const Step& step) { return step.vertex->has_way_out; };
    return std::any_of(std::ranges::find(path_, key, &Step::key), path_.end(), has_way_out)
               ? cycle + ", unless a time-out or another task breaks it"
               : "a deadlock, in " + cycle;
  }

  void tell(const std::string& cause) {
    const std::string& thread = path_.front().vertex->title;
    if (++causes_ > most_causes) {
      text_ += thread + " waits for more besides.\n";
      return;
    }
    const std::span<const Step> steps =
        std::span{path_}.first(path_.size() - (path_.back().next == 0 ? 1 : 0));
    text_ += thread;
    for (std::size_t at = 0; at < steps.size(); ++at) {
      if (at == most_steps / 2 && steps.size() > most_steps + 1) {
        text_ += ",\n  (" + std::to_string(steps.size() - most_steps) + " more steps)";
        at = steps.size() - most_steps / 2;
      }
      const WaitGraph::Need& need = steps[at].vertex->needs[steps[at].next - 1];
      text_ += (at == 0 ? " " : ",\n  which ") + need.words + ' ' + graph_.at(need.key).title;
    }
    text_ += ".\n  Cause: " + cause + ".\n";
  }

  WaitGraph& graph_;
  std::vector<Step> path_;
  std::unordered_map<WaitGraph::Key, bool> is_on_path_;  // of all that it has seen
  std::size_t causes_ = 0;
  std::string text_;
};

std::string on_named_threads(Runtime& runtime, const WaitGraph& graph) {
  std::string text;
  runtime.services().named_threads->for_each_open([&](NamedState& named) {
    if (named.has_crashed()) {
      text += "Nothing runs on " + named.describe() + ", " + graph.state_of(named) + ".\n";
    } else if (named.has_work() && graph.is_left_by_a_wait(named)) {
      text += "Tasks are queued for " + named.describe() +
              ", whose thread is in a wait that does not need them. NamedThread::run_until would "
              "serve them.\n";
    } else if (named.has_work() && !named.is_served()) {
      const std::string state = graph.state_of(named);
      if (!state.empty()) text += "Tasks are queued for " + named.describe() + ", " + state + ".\n";
    }
  });
  return text;
}

std::string on_workers(Runtime& runtime) {
  const WorkerPool::Census census = runtime.services().worker_pool->census();
  if (census.missing == 0 || runtime.is_closed()) return {};
  return "Workers blocked: " + std::to_string(census.blocked) + ", of which " +
         std::to_string(census.missing) + " without a replacement, as " +
         (census.is_at_cap ? "the cap of " + std::to_string(runtime.config().max_standby) +
                                 " standby threads (Config::max_standby) has been reached.\n"
                           : "the OS refused a standby thread.\n");
}

std::string on_queued_work(Runtime& runtime) {
  const IdleState::State idle = runtime.workers().idle();
  const bool has_free_worker =
      runtime.workers().has_idle_worker() || (idle.awake() < idle.target() && idle.asleep() != 0);
  std::size_t queued = 0;
  runtime.contexts().for_each([&](Context& context) {
    for (const Priority priority : all_priorities) {
      // The exact count freezes the deque, which would hold up a callback.
      JobDeque& deque = context.run_queues.tasks(priority);
      queued += runtime.is_realtime() ? deque.size() : count_live_jobs(deque);
    }
  });
  if (queued == 0 || has_free_worker || runtime.workers().count() == 0) return {};
  return "Work is queued in the pool (" + std::to_string(queued) +
         (queued == 1 ? " task" : " tasks") +
         "), and every worker is busy or stuck. A task that blocks outside takt needs a "
         "BlockingScope.\n";
}

std::string on_events(Runtime& runtime) {
  std::string names;
  std::size_t count = 0;
  runtime.services().events->for_each([&](Node& event) {
    if (event.successors().empty() || event.label().name() == delay_name.data()) return;
    if (++count <= most_events) names += (count > 1 ? ", " : "") + WaitGraph::title_of(event);
  });
  if (count > most_events) names += " and " + std::to_string(count - most_events) + " more";
  return count != 0 ? "Tasks depend on these, which nobody has triggered: " + names + ".\n" : "";
}

}  // namespace
}  // namespace detail

std::string Scheduler::explain_waits() const {
  detail::WaitGraph graph{*impl_};
  std::string text;
  std::size_t allowance = detail::most_vertices;
  for (const detail::WaitGraph::Key sleeper : graph.sleepers()) {
    text += detail::Inquiry{graph, sleeper, allowance}.text();
  }
  if (text.empty()) text = "No thread is held up in a wait.\n";
  text += detail::on_named_threads(*impl_, graph);
  text += detail::on_queued_work(*impl_);
  text += detail::on_workers(*impl_);
  text += detail::on_events(*impl_);
  if (impl_->is_stopping() && !impl_->is_closed()) {
    text += "Shutdown has begun, and waits for the running tasks to return.\n";
  }
  text.pop_back();
  return text;
}

}  // namespace takt
