#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <takt/takt.hpp>
#include <vector>

#include "stress/ledger.hpp"

namespace takt::test {

/// An executor, and what its tasks may expect of it.
struct Lane {
  Executor* executor;
  NamedThread* thread = nullptr;  // that must be current in its tasks
  int width = 0;                  // if it is a pipe
  std::atomic<int> running = 0;
  int visits = 0;  // written without a lock wherever tasks take turns
};

/// What the actors of one program share.
struct Stage {
  Stage(Ledger& records, const Config& config)
      : ledger(records),
        has_standby_cap(config.max_standby < Config{}.max_standby),
        scheduler(config) {}

  Ledger& ledger;
  bool has_standby_cap;
  std::atomic<int> periodic_coroutines = 0;
  Scheduler scheduler;
  NamedThread game{scheduler, "Game"};
  NamedThread render{scheduler, "Render", {.fallback = &game}};
  Event quit{scheduler};  // lasts until shutdown cancels it
  Pipe narrow{scheduler};
  Pipe wide{scheduler, {.width = 3}};

  static constexpr std::size_t game_lane = 3;
  static constexpr std::size_t render_lane = 5;
  static constexpr std::size_t lane_count = 7;
  std::array<Lane, lane_count> lanes{{{&scheduler},
                                      {&narrow, nullptr, 1},
                                      {&wide, nullptr, 3},
                                      {&game, &game},
                                      {&game.local(), &game},
                                      {&render, &render},
                                      {&render.local(), &render}}};
};

/// Makes random calls, from a thread of its own or from inside a task.
///
/// No program can deadlock. An actor depends only on what it made earlier, and settles its events
/// before it waits. Inside a task, it uses the shared queues only for posts that nothing waits for.
/// A wait runs no branch of a `when_any`, so a task makes one only if standby threads are not
/// capped.
class Actor {
 public:
  /// `depth` counts the tasks within which it acts.
  Actor(Stage& stage, std::uint32_t seed, int depth);
  /// Settles its events and promises, and waits for its graph.
  ~Actor();
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;

  void act();
  void settle_events();

  [[nodiscard]] std::size_t below(std::size_t limit) { return random_() % limit; }
  [[nodiscard]] bool one_in(std::size_t count) { return below(count) == 0; }

 private:
  class Body;
  struct Flow;
  struct Known {
    Task<> task;
    Record* record;
  };

  // The operations.
  void launch();
  void post();
  void make_event();
  void make_timer();
  void combine();
  void cancel();
  void wait();
  void loop();
  void launch_loop();
  void use_group();
  void use_own_pipe();
  void flood();
  void launch_graph();
  void start_coroutine();
  void wait_for_any();
  void cancel_coroutine();
  void start_periodic_coroutine();
  void follow_lasting_event();
  void use_self_owning_queue();
  void use_temporary_handles();
  void use_own_named_thread();
  void set_priority();
  void make_promise();
  void launch_on_own_thread();
  void unload_level();

  void build_graph();
  static Task<> run_steps(Scheduler& scheduler, std::vector<Task<>> first, std::vector<Body> steps);

  Record& new_record() { return page_.emplace_back(); }
  Body new_body(Record& record, Lane* lane, bool may_throw);
  TaskOptions any_options() { return {.priority = static_cast<Priority>(below(3))}; }
  [[nodiscard]] bool is_game() const { return depth_ == 0 && stage_.game.is_current(); }
  [[nodiscard]] bool may_race() const { return depth_ == 0 || !stage_.has_standby_cap; }
  Lane& any_lane() { return stage_.lanes.at(one_in(2) ? 0 : below(Stage::lane_count)); }
  Lane& waitable_lane() { return depth_ == 0 ? any_lane() : stage_.lanes[0]; }
  std::vector<Task<>> choose_prerequisites(Record& record);
  void join_queue(Record& record, const Lane& lane, Priority priority);
  void remember(Record& record, const Task<>& task);

  Stage& stage_;
  Scheduler& scheduler_;
  Ledger& ledger_;
  Ledger::Page& page_;
  std::minstd_rand random_;
  int depth_;

  std::array<std::optional<Known>, 8> known_;
  std::vector<std::pair<Event, Record*>> events_;
  std::vector<std::pair<Promise<>, Record*>> promises_;
  std::array<std::array<const Record*, 2>, Stage::lane_count> last_queued_{};
  std::unique_ptr<Flow> flow_;
};

}  // namespace takt::test
