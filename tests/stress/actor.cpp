#include "stress/actor.hpp"

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <stdexcept>
#include <utility>

namespace takt::test {
namespace {

using std::chrono::microseconds;

// Deeper programs nest more waits, and grow exponentially.
constexpr int deepest = 3;

#if defined(__cpp_exceptions)
constexpr bool can_throw = true;
void explode() { throw std::range_error{"planned"}; }
#else
constexpr bool can_throw = false;
void explode() {}
#endif

// Inside a task it leaves its caller first, for the reason that `Actor::run_steps` gives.
Task<> await_one(Scheduler& scheduler, Task<> awaited, bool leaves_caller) {
  if (leaves_caller) co_await resume_on(scheduler);
  co_await awaited;
}

Task<> tick(Scheduler& scheduler, microseconds period) {
  co_await resume_on(scheduler);
  for (;;) co_await delay(scheduler, period);
}

}  // namespace

/// The callable of a recorded task. It checks where and when it runs, and may act in its turn.
class Actor::Body {
 public:
  Body(Stage& stage, Record& record, Lane* lane, std::uint32_t seed, int depth, bool adopts)
      : stage_(&stage), record_(&record), lane_(lane), seed_(seed), depth_(depth), adopts_(adopts) {
    stage.ledger.note_body(record);
  }
  Body(Body&& other) noexcept
      : stage_(other.stage_),
        record_(std::exchange(other.record_, nullptr)),
        lane_(other.lane_),
        seed_(other.seed_),
        depth_(other.depth_),
        adopts_(other.adopts_) {}
  Body& operator=(Body&&) = delete;
  ~Body() {
    if (record_ != nullptr) stage_->ledger.note_destruction(*record_);
  }

  [[nodiscard]] NamedThread* thread() const { return lane_ != nullptr ? lane_->thread : nullptr; }

  void operator()() const {
    stage_->ledger.note_start(*record_);
    if (lane_ != nullptr) enter_lane();
    if (depth_ < deepest && seed_ % 8 == 0) act();
    if (lane_ != nullptr) lane_->running.fetch_sub(1, std::memory_order_relaxed);
    if (record_->throws) explode();
  }

 private:
  void enter_lane() const {
    const int others = lane_->running.fetch_add(1, std::memory_order_relaxed);
    const int width = lane_->thread != nullptr ? 1 : lane_->width;
    stage_->ledger.require(width == 0 || others < width, "a queue runs only so many at a time");
    stage_->ledger.require(thread() == nullptr || thread()->is_current(), "it is on its thread");
    if (width == 1) ++lane_->visits;
  }

  void act() const {
    Actor actor{*stage_, seed_, depth_};
    for (std::size_t left = actor.below(6); left != 0; --left) actor.act();
    if (!adopts_) return;
    Record& child = actor.new_record();
    record_->parts.push_back(&child);
    this_task::complete_after(stage_->scheduler.launch(actor.new_body(child, nullptr, true)));
  }

  Stage* stage_;
  Record* record_;
  Lane* lane_;
  std::uint32_t seed_;
  int depth_;
  bool adopts_;  // a `complete_after` child
};

/// A graph whose nodes get new bodies for each run.
struct Actor::Flow {
  struct Node {
    std::vector<std::size_t> before;
    Lane* lane = nullptr;
    std::optional<Body> body;

    void operator()() {
      const Body taken = *std::move(body);
      taken();
    }
  };

  explicit Flow(Scheduler& scheduler, std::size_t size) : nodes(size), graph(scheduler) {}

  std::vector<Node> nodes;
  Graph graph;
  Task<> run;
};

Actor::Actor(Stage& stage, std::uint32_t seed, int depth)
    : stage_(stage),
      scheduler_(stage.scheduler),
      ledger_(stage.ledger),
      page_(stage.ledger.new_page()),
      random_(seed),
      depth_(depth) {}

Actor::~Actor() { settle_events(); }

void Actor::act() {
  static constexpr std::array common{&Actor::launch, &Actor::launch, &Actor::post};
  static constexpr std::array rare{&Actor::make_event,
                                   &Actor::make_timer,
                                   &Actor::combine,
                                   &Actor::cancel,
                                   &Actor::wait,
                                   &Actor::loop,
                                   &Actor::launch_loop,
                                   &Actor::use_group,
                                   &Actor::use_own_pipe,
                                   &Actor::flood,
                                   &Actor::launch_graph,
                                   &Actor::start_coroutine,
                                   &Actor::wait_for_any,
                                   &Actor::cancel_coroutine,
                                   &Actor::start_periodic_coroutine,
                                   &Actor::follow_lasting_event,
                                   &Actor::use_self_owning_queue,
                                   &Actor::use_temporary_handles,
                                   &Actor::use_own_named_thread,
                                   &Actor::set_priority,
                                   &Actor::set_priority,
                                   &Actor::make_promise,
                                   &Actor::launch_on_own_thread,
                                   &Actor::unload_level};
  (this->*(one_in(2) ? common.at(below(common.size())) : rare.at(below(rare.size()))))();
}

Actor::Body Actor::new_body(Record& record, Lane* lane, bool may_throw) {
  record.throws = one_in(40) && may_throw && can_throw;
  const auto seed = static_cast<std::uint32_t>(random_());
  return {stage_, record, lane, seed, depth_ + 1, one_in(2) && may_throw};
}

std::vector<Task<>> Actor::choose_prerequisites(Record& record) {
  std::vector<Task<>> tasks;
  for (std::size_t left = one_in(2) ? 0 : below(4); left != 0; --left) {
    if (const std::optional<Known>& known = known_.at(below(known_.size()))) {
      tasks.push_back(known->task);
      record.after.push_back(known->record);
    }
  }
  return tasks;
}

void Actor::join_queue(Record& record, const Lane& lane, Priority priority) {
  if (!record.after.empty() || (lane.thread == nullptr && lane.width != 1)) return;
  const bool overtakes = lane.thread != nullptr && priority == Priority::high;
  auto& last = last_queued_.at(static_cast<std::size_t>(&lane - stage_.lanes.data()));
  record.follows = std::exchange(last.at(overtakes ? 1 : 0), &record);
}

// Only some handles are kept for the audit, since a task that has none ends by another path.
void Actor::remember(Record& record, const Task<>& task) {
  if (one_in(2)) record.handle = task;
  known_.at(below(known_.size())) = Known{task, &record};
}

void Actor::launch() {
  Record& record = new_record();
  Lane& lane = waitable_lane();
  const TaskOptions options = any_options();
  const auto first = choose_prerequisites(record);
  join_queue(record, lane, options.priority);
  remember(record, lane.executor->launch(options, after(first), new_body(record, &lane, true)));
}

void Actor::post() {
  Record& record = new_record();
  Lane& lane = any_lane();
  const TaskOptions options = any_options();
  const auto first = choose_prerequisites(record);
  join_queue(record, lane, options.priority);
  Body body = new_body(record, &lane, false);
  first.empty() ? lane.executor->post(options, std::move(body))
                : lane.executor->post(options, after(first), std::move(body));
}

void Actor::make_event() {
  if (one_in(3)) settle_events();
  Record& record = new_record();
  remember(record, events_.emplace_back(Event{scheduler_}, &record).first);
}

void Actor::settle_events() {
  for (auto& [event, record] : std::exchange(events_, {})) {
    if (one_in(10)) {
      record->cancelled = true;  // by dropping it
    } else if (one_in(2) && depth_ == 0) {
      scheduler_.post([own = event] { own.trigger(); });
    } else {
      event.trigger();
    }
  }
  for (auto& [promise, record] : std::exchange(promises_, {})) {
    if (promise.cancel_requested() || one_in(10)) {
      record->cancelled = true;  // by dropping it
    } else {
      promise.set_value();
    }
  }
}

void Actor::make_timer() {
  const Task<> timer = delay(scheduler_, microseconds{below(200)});
  remember(new_record(), timer);
  // The program shuts down once no body is left, which would cancel a timer that had none behind
  // it.
  scheduler_.post(after(when_any(scheduler_, timer)), new_body(new_record(), nullptr, false));
}

void Actor::combine() {
  Record& record = new_record();
  const auto tasks = choose_prerequisites(record);
  record.parts = std::exchange(record.after, {});
  if (tasks.empty() || !may_race() || one_in(2))
    return remember(record, when_all(scheduler_, tasks));
  record.parts.clear();
  remember(record, when_any(scheduler_, tasks));
}

void Actor::cancel() {
  const std::optional<Known>& known = known_.at(below(known_.size()));
  if (!known) return;
  known->record->cancelled = true;
  known->task.cancel();
}

void Actor::wait() {
  const std::optional<Known>& known = known_.at(below(known_.size()));
  if (!known) return;
  settle_events();
  const bool is_timed = one_in(4);
  const auto wait_to_end = [&] {
    return is_game() && one_in(2) ? stage_.game.run_until(known->task) : known->task.wait();
  };
  const Status status = is_timed ? known->task.wait_for(microseconds{50}) : wait_to_end();
  ledger_.require(is_timed || status != Status::pending, "a wait returns when its task has ended");
  if (status == Status::done) ledger_.require_finished(*known->record);
}

void Actor::loop() {
  const LoopOptions options{.grain = below(8), .max_slots = below(4)};
  std::vector<std::size_t> items(below(100));
  const auto number = [&](std::size_t i) { items[i] += items.size() - i; };
  const auto sum = [&](Chunk chunk) {
    std::size_t total = 0;
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) total += items[i];
    return total;
  };
  const auto add_up = [&] {
    return parallel_reduce(scheduler_, options, items.size(), std::size_t{0}, sum, std::plus<>{});
  };
  parallel_for(scheduler_, options, items.size(), number);
  if (one_in(4)) parallel_sort(scheduler_, {.grain = 1}, items);
  std::size_t left = 0;
  std::size_t right = 0;
  join(scheduler_, [&] { left = add_up(); }, [&] { right = add_up(); });
  ledger_.require(left == right && left == items.size() * (items.size() + 1) / 2,
                  "a loop visits each item once");
}

void Actor::launch_loop() {
  Record& record = new_record();
  const auto first = choose_prerequisites(record);
  std::vector<Body> items;
  for (std::size_t left = below(10); left != 0; --left) {
    Record& item = new_record();
    item.after = record.after;
    item.owner = &record;
    record.parts.push_back(&item);
    items.push_back(new_body(item, nullptr, false));
  }
  const std::size_t count = items.size();
  remember(record, launch_for(scheduler_, after(first), count, [own = std::move(items)](Chunk c) {
             for (std::size_t i = c.begin; i < c.end; ++i) own[i]();
           }));
}

void Actor::use_group() {
  settle_events();
  Record& whole = new_record();
  TaskGroup group{scheduler_};
  for (std::size_t left = below(8); left != 0; --left) {
    Record& member = *whole.parts.emplace_back(&new_record());
    member.owner = &whole;
    const TaskOptions options = any_options();
    if (one_in(2)) {
      group.post(options, new_body(member, nullptr, false));
    } else {
      const auto first = choose_prerequisites(member);
      remember(member, group.launch(options, after(first), new_body(member, nullptr, true)));
    }
  }
  whole.cancelled = one_in(8);
  if (whole.cancelled) group.cancel();
  if (group.wait() == Status::done) ledger_.require_finished(whole);
}

void Actor::use_own_pipe() {
  const Record* previous = nullptr;
  Pipe pipe{scheduler_};
  for (std::size_t left = below(6); left != 0; --left) {
    Record& record = new_record();
    record.follows = std::exchange(previous, &record);
    const TaskOptions options = any_options();
    remember(record, pipe.launch(options, new_body(record, nullptr, true)));
  }
}

// Enough small tasks at once to make the deques grow, and the thieves collide.
void Actor::flood() {
  const Frame frame{scheduler_, {.budget = microseconds{below(500)}}};
  std::vector<std::uint8_t> runs(below(one_in(8) ? 4000 : 100));
  TaskGroup group{scheduler_};
  for (std::uint8_t& count : runs) group.post([&count] { ++count; });
  const Status status = group.wait();
  const auto ran = static_cast<std::size_t>(std::ranges::count(runs, 1));
  ledger_.require(ran == runs.size() || status == Status::cancelled, "each member runs once");
  ledger_.note_small_tasks(ran);
}

void Actor::build_graph() {
  flow_ = std::make_unique<Flow>(scheduler_, below(12));
  Graph& graph = flow_->graph;
  std::vector<Graph::Node> added;
  for (Flow::Node& node : flow_->nodes) {
    if (depth_ == 0 && one_in(4)) {
      node.lane = &stage_.lanes.at(one_in(2) ? Stage::game_lane : Stage::render_lane);
      added.push_back(graph.add_on(*node.lane->thread, any_options(), std::ref(node)));
    } else if (one_in(4)) {
      added.push_back(graph.add_for(1, [&node](Chunk) { node(); }));
    } else {
      added.push_back(graph.add(any_options(), std::ref(node)));
    }
    for (std::size_t left = added.size() > 1 ? below(3) : 0; left != 0; --left) {
      graph.connect(added[node.before.emplace_back(below(added.size() - 1))], added.back());
    }
  }
}

void Actor::launch_graph() {
  if (flow_ != nullptr) {
    settle_events();
    flow_->run.wait();
  }
  if (flow_ == nullptr || one_in(4)) build_graph();
  Record& run = new_record();
  const auto first = choose_prerequisites(run);
  for (Flow::Node& node : flow_->nodes) {
    Record& record = new_record();
    record.after = run.after;
    record.owner = &run;
    for (const std::size_t index : node.before) record.after.push_back(run.parts[index]);
    run.parts.push_back(&record);
    node.body.emplace(new_body(record, node.lane, true));
  }
  flow_->run = flow_->graph.launch(any_options(), after(first));
  remember(run, flow_->run);
}

// It leaves its caller first, or it would resume in a queue that the caller may be holding up. It
// awaits handles that lie outside its frame, so cancelling it leaves those tasks alone.
Task<> Actor::run_steps(Scheduler& scheduler, std::vector<Task<>> first, std::vector<Body> steps) {
  co_await resume_on(scheduler);
  for (const Task<>& task : first) co_await task;
  for (Body& step : steps) {
    if (NamedThread* const thread = step.thread()) {
      co_await resume_on(*thread);
      const Body taken = std::move(step);
      taken();
    } else {
      const Task<> task = scheduler.launch(std::move(step));
      co_await task;
    }
  }
}

void Actor::start_coroutine() {
  Record& whole = new_record();
  auto first = choose_prerequisites(whole);
  std::vector<Body> steps;
  for (std::size_t left = below(5); left != 0; --left) {
    Record& step = new_record();
    step.after = whole.parts.empty() ? whole.after : std::vector{whole.parts.back()};
    step.owner = &whole;
    whole.parts.push_back(&step);
    // On a named thread it is part of the coroutine, whose children the next step does not await.
    const bool is_named = depth_ == 0 && one_in(3);
    steps.push_back(
        new_body(step, is_named ? &stage_.lanes[Stage::render_lane] : nullptr, !is_named));
  }
  remember(whole, run_steps(scheduler_, std::move(first), std::move(steps)));
}

void Actor::wait_for_any() {
  if (!may_race()) return;
  Record& record = new_record();
  std::vector<Task<>> tasks = choose_prerequisites(record);
  if (tasks.empty() || one_in(4)) tasks.push_back(delay(scheduler_, microseconds{below(200)}));
  tasks.push_back(stage_.quit);
  settle_events();
  const Task<std::size_t> first = when_any(scheduler_, tasks);
  if (first.wait() != Status::done) return;  // shutdown has made the wait give up
  ledger_.require(tasks.at(first.get()).status() != Status::pending,
                  "when_any names a task that has ended");
}

// Only cancelling can end a coroutine behind the `when_all`, and only once the bodies have ended.
void Actor::cancel_coroutine() {
  Record& record = new_record();
  std::vector<Task<>> tasks = choose_prerequisites(record);
  tasks.push_back(stage_.quit);
  const Task<> awaited =
      may_race() && one_in(2) ? Task<>{when_any(scheduler_, tasks)} : when_all(scheduler_, tasks);
  // With this handle, `awaited` stays wanted, so the cancellation goes no further.
  Record& combination = new_record();
  combination.cancelled = true;
  combination.handle = awaited;
  const Task<> coroutine = await_one(scheduler_, awaited, depth_ != 0);

  record.cancelled = true;
  coroutine.cancel();
  remember(record, coroutine);
  if (one_in(2)) return;
  settle_events();
  ledger_.require(coroutine.wait() != Status::pending, "a cancelled coroutine ends");
}

// Nothing but shutdown ends it, so no actor may know of it.
void Actor::start_periodic_coroutine() {
  constexpr int most = 2;
  if (stage_.periodic_coroutines.fetch_add(1, std::memory_order_relaxed) >= most) return;
  Record& record = new_record();
  record.cancelled = true;
  record.handle = tick(scheduler_, microseconds{below(4000)});
}

// The ballast makes the program exceed its bound on memory if the event keeps these dependants.
void Actor::follow_lasting_event() {
  for (std::size_t left = below(depth_ == 0 ? 200 : 20); left != 0; --left) {
    const Task<> dependant = any_lane().executor->launch(
        after(stage_.quit), [ballast = std::array<char, 3000>{}, ledger = &ledger_] {
          ledger->require(ballast.empty(), "a task behind an untriggered event never runs");
        });
    when_any(scheduler_, dependant, stage_.quit);
    dependant.cancel();
  }
}

// Whichever task is destroyed last destroys the pipe or the group.
void Actor::use_self_owning_queue() {
  const std::shared_ptr<Executor> owner =
      one_in(2) ? std::shared_ptr<Executor>{std::make_shared<Pipe>(scheduler_)}
                : std::make_shared<TaskGroup>(scheduler_);
  for (std::size_t left = below(5); left != 0; --left) {
    Record& record = new_record();
    const TaskOptions options = any_options();
    const auto first = choose_prerequisites(record);
    const bool is_posted = first.empty() && one_in(2);
    auto body = [owner, own = new_body(record, nullptr, !is_posted)] { own(); };
    is_posted ? owner->post(options, std::move(body))
              : remember(record, owner->launch(options, after(first), std::move(body)));
  }
}

void Actor::use_temporary_handles() {
  const std::size_t size = 1 + below(50);
  const auto shared = scheduler_.launch([size] { return std::vector<int>(size); });
  const auto read = [shared, size, ledger = &ledger_] {
    ledger->require(Task<std::vector<int>>{shared}.get().size() == size,
                    "a temporary handle takes the result from nobody");
  };
  for (std::size_t left = below(3); left != 0; --left) scheduler_.post(after(shared), read);
  if (shared.wait() == Status::done) read();

  auto only = scheduler_.launch([size] { return std::make_unique<std::size_t>(size); });
  const Task<> dependant = when_all(scheduler_, only);
  if (only.wait() != Status::done) return;
  ledger_.require(*std::move(only).get() == size, "the only handle gives a move-only result");
}

// Only Game starts a thread, since it alone knows that shutdown has not begun.
void Actor::use_own_named_thread() {
  if (depth_ != 0) return;
  const bool is_started = is_game() && one_in(3);
  NamedThread thread{scheduler_, "Loader", {.fallback = one_in(2) ? &stage_.game : nullptr}};
  if (is_started) thread.start();
  const Record* previous = nullptr;
  for (std::size_t left = below(5); left != 0; --left) {
    Record& record = new_record();
    const auto first = choose_prerequisites(record);
    if (first.empty()) record.follows = std::exchange(previous, &record);
    record.cancelled = !is_started || !first.empty();  // by the destructor
    remember(record, thread.launch(after(first), new_body(record, nullptr, true)));
  }
}

void Actor::set_priority() {
  const std::optional<Known>& known = known_.at(below(known_.size()));
  if (!known) return;
  known->record->overtakes = true;
  known->task.set_priority(any_options().priority);
}

void Actor::make_promise() {
  Record& record = new_record();
  remember(record, promises_.emplace_back(Promise<>{scheduler_}, &record).first.task());
}

void Actor::launch_on_own_thread() {
  if (depth_ != 0) return;
  Record& record = new_record();
  remember(record, launch_blocking(scheduler_, any_options(), new_body(record, nullptr, true)));
}

// Each load is a coroutine that awaits a task in a pipe.
void Actor::unload_level() {
  Record& whole = new_record();
  Pipe disk{scheduler_, {.width = 2, .order = PipeOrder::priority}};
  TaskGroup level{scheduler_};
  for (std::size_t left = below(8); left != 0; --left) {
    Record& read = *whole.parts.emplace_back(&new_record());
    read.owner = &whole;
    const TaskOptions options = any_options();
    const Task<> load = level.add(
        await_one(scheduler_, disk.launch(options, new_body(read, nullptr, false)), true));
    if (one_in(2)) load.set_priority(any_options().priority);
  }
  whole.cancelled = one_in(2);
  if (whole.cancelled) level.cancel();
  if (level.wait() == Status::done) ledger_.require_finished(whole);
}

}  // namespace takt::test
