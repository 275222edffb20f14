// Options from C, and arguments that are wrong. Those give a code with or without exceptions.

#include <array>
#include <cstdint>
#include <string>
#include <thread>

#include "c/from_c.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(CArguments, FromC, 0, 0);

void expect_invalid(takt_result result, const char* text) {
  EXPECT_TRUE(gives(result, TAKT_INVALID_ARGUMENT, text)) << "instead of: " << text;
}

TEST_P(CArguments, AMissingHandleIsAnError) {
  const takt_fn fn = Tally::run;
  const takt_chunk_fn body = Tally::run_chunk;
  const takt_count_fn count = [](void*) { return std::size_t{1}; };
  // Given nothing at all, each function names itself.
  const auto given_nothing = []<class... Ts>(takt_result (*function)(Ts...), const char* name) {
    expect_invalid(function(Ts{}...), (std::string{name} + ": ").c_str());
  };
#define TAKT_GIVEN_NOTHING(function) given_nothing(function, #function)
  TAKT_GIVEN_NOTHING(takt_scheduler_create);
  TAKT_GIVEN_NOTHING(takt_scheduler_shutdown);
  TAKT_GIVEN_NOTHING(takt_scheduler_set_workers);
  TAKT_GIVEN_NOTHING(takt_scheduler_intern);
  TAKT_GIVEN_NOTHING(takt_scheduler_explain_waits);
  TAKT_GIVEN_NOTHING(takt_delay);
  TAKT_GIVEN_NOTHING(takt_when_all);
  TAKT_GIVEN_NOTHING(takt_when_any);
  TAKT_GIVEN_NOTHING(takt_when_any_index);
  TAKT_GIVEN_NOTHING(takt_this_task_fail);
  TAKT_GIVEN_NOTHING(takt_call_blocking);
  TAKT_GIVEN_NOTHING(takt_event_create);
  TAKT_GIVEN_NOTHING(takt_event_trigger);
  TAKT_GIVEN_NOTHING(takt_graph_create);
  TAKT_GIVEN_NOTHING(takt_graph_connect);
  TAKT_GIVEN_NOTHING(takt_graph_prepare);
  TAKT_GIVEN_NOTHING(takt_graph_launch);
  TAKT_GIVEN_NOTHING(takt_graph_to_dot);
  TAKT_GIVEN_NOTHING(takt_thread_create);
  TAKT_GIVEN_NOTHING(takt_thread_attach);
  TAKT_GIVEN_NOTHING(takt_thread_fence);
  TAKT_GIVEN_NOTHING(takt_thread_pump);
  TAKT_GIVEN_NOTHING(takt_thread_run_until);
  TAKT_GIVEN_NOTHING(takt_frame_begin);
  TAKT_GIVEN_NOTHING(takt_console_create);
  TAKT_GIVEN_NOTHING(takt_console_execute);
  TAKT_GIVEN_NOTHING(takt_console_execute_script);
  TAKT_GIVEN_NOTHING(takt_console_execute_file);
  TAKT_GIVEN_NOTHING(takt_console_list);
  TAKT_GIVEN_NOTHING(takt_console_add);
  TAKT_GIVEN_NOTHING(takt_reply_append);
#undef TAKT_GIVEN_NOTHING
  expect_invalid(takt_launch({}, {}, {}, 0, fn, {}, {}), "takt_launch: scheduler is NULL");
  expect_invalid(takt_launch_blocking({}, {}, fn, {}, {}), "scheduler is NULL");
  expect_invalid(takt_parallel_for({}, {}, 1, body, {}), "scheduler is NULL");
  expect_invalid(takt_launch_for({}, {}, {}, 0, 1, body, {}, {}), "scheduler is NULL");
  expect_invalid(takt_thread_launch({}, {}, {}, 0, fn, {}, {}), "thread is NULL");
  expect_invalid(takt_graph_add({}, {}, {}, 0, fn, {}, {}), "graph is NULL");
  expect_invalid(takt_graph_add_for_counted({}, {}, {}, 0, count, body, {}, {}), "graph is NULL");
  expect_invalid(takt_console_execute({}, "Help", {}), "console is NULL");
}

TEST_P(CArguments, NullIsATaskThatIsDoneAndNothingToDestroy) {
  TAKT_EXPECT_OK(takt_task_status(takt_task_retain(takt_event_task(nullptr))));
  TAKT_EXPECT_OK(takt_task_wait_for(nullptr, -1));
  TAKT_EXPECT_OK(takt_task_cancel(nullptr));
  TAKT_EXPECT_OK(takt_task_set_priority(nullptr, TAKT_PRIORITY_HIGH));
  TAKT_EXPECT_OK(finish(nullptr));
  EXPECT_EQ(takt_scheduler_workers(nullptr), -1);
  EXPECT_EQ(takt_scheduler_max_slots(nullptr), 0U);
  EXPECT_EQ(takt_thread_is_current(nullptr), 0);
  takt_scheduler_destroy(nullptr);
  takt_event_destroy(nullptr);
  takt_graph_destroy(nullptr);
  takt_thread_destroy(nullptr);
  takt_console_destroy(nullptr);
  takt_frame_end(nullptr);
  takt_text_free(nullptr);
}

TEST_P(CArguments, AWrongArgumentIsNamedAndTheDataReleased) {
  Tally tally;
  auto* task = reinterpret_cast<takt_task*>(&tally);
  expect_invalid(takt_launch(pool, &releasing, {}, 0, {}, &tally, &task), "fn is NULL");
  EXPECT_EQ(task, nullptr);
  expect_invalid(takt_launch(pool, &releasing, {}, 3, Tally::run, &tally, {}), "after is NULL");
  expect_invalid(takt_parallel_for(pool, &releasing_loop, 1, {}, &tally), "body is NULL");
  for (const std::int32_t wrong : {-1, 4}) {
    auto options = releasing;
    auto loop = releasing_loop;
    options.priority = loop.priority = wrong;
    expect_invalid(takt_launch(pool, &options, {}, 0, Tally::run, &tally, {}), "priority");
    expect_invalid(takt_parallel_for(pool, &loop, 1, Tally::run_chunk, &tally), "priority");
    expect_invalid(takt_task_set_priority({}, wrong), "priority");
  }

  takt_graph* graph = nullptr;
  TAKT_EXPECT_OK(takt_graph_create(pool, &graph));
  const std::array<takt_use, 2> uses{{{4, &tally, 1}, {TAKT_READS, nullptr, 1}}};
  const takt_fn fn = Tally::run;
  expect_invalid(takt_graph_add(graph, &releasing, uses.data(), 1, fn, &tally, {}), "kind");
  expect_invalid(takt_graph_add(graph, &releasing, &uses[1], 1, fn, &tally, {}), "address");
  expect_invalid(takt_graph_add(graph, &releasing, {}, 1, fn, &tally, {}), "uses is NULL");
  expect_invalid(takt_graph_add_on(graph, {}, &releasing, {}, 0, fn, &tally, {}), "thread is NULL");
  expect_invalid(takt_graph_add_for_counted(graph, {}, {}, 0, {}, Tally::run_chunk, {}, {}),
                 "count is NULL");
  expect_invalid(takt_graph_connect(graph, {}, {}), "first is NULL");
  takt_graph_destroy(graph);

  takt_frame* frame = nullptr;
  expect_invalid(takt_frame_begin(pool, {}, -1, &frame), "budget_ns");
  expect_invalid(takt_frame_begin(pool, {}, 0, {}), "frame is NULL");
  expect_invalid(takt_event_create(pool, {}, {}), "event is NULL");
  expect_invalid(takt_when_any(pool, {}, 0, &task), "count is 0");
  expect_invalid(takt_scheduler_set_workers(pool, -1), "workers");
  TAKT_EXPECT_OK(takt_scheduler_shutdown(pool, 0));
  EXPECT_EQ(tally.runs, 0);
  EXPECT_EQ(tally.releases, 11);
}

TEST_P(CArguments, OptionsAreZeroOrHaveTheirSizeOrThatOfALaterVersion) {
  struct Later {
    takt_task_options known;
    std::uint64_t added;
  } options{};
  Tally tally;
  const auto launch = [&] {
    return takt_launch(pool, &options.known, {}, 0, Tally::run, &tally, {});
  };
  TAKT_EXPECT_OK(launch());

  options.known.release = Tally::release;
  for (const std::uint32_t wrong : {0U, 4U, 0xCDCDCDCDU}) {
    options.known.size = wrong;
    expect_invalid(launch(), "sizeof");
  }
  options.known.size = sizeof options;
  TAKT_EXPECT_OK(launch());
  options.added = 1;
  expect_invalid(launch(), "this version");

  TAKT_EXPECT_OK(takt_scheduler_shutdown(pool, 0));
  EXPECT_EQ(tally.runs, 2);
  EXPECT_EQ(tally.releases, 1);
}

TEST_P(CArguments, EachThreadHasAMessageOfItsOwn) {
  const takt_result result = takt_event_trigger(nullptr);
  std::thread{[] {
    EXPECT_STREQ(takt_last_error(), "");
    expect_invalid(takt_graph_prepare(nullptr), "graph is NULL");
  }}.join();
  expect_invalid(result, "event is NULL");
}

TEST(CScheduler, SettingsOutOfRangeAreErrors) {
  using Options = takt_scheduler_options;
  takt_scheduler* scheduler = nullptr;
  for (const int wrong : {-2, 4097}) {
    expect_invalid(takt_scheduler_create(wrong, nullptr, &scheduler), "workers");
    for (const auto field :
         {&Options::worker_priority, &Options::max_workers, &Options::max_background,
          &Options::max_blocking, &Options::no_migration}) {
      auto options = sized<Options>();
      options.*field = wrong;
      expect_invalid(takt_scheduler_create(0, &options, &scheduler), "out of range");
    }
  }
}

TEST(CScheduler, ZeroOptionsGiveTheDefaults) {
  const takt_scheduler_options zero{};
  takt_scheduler* scheduler = nullptr;
  TAKT_EXPECT_OK(takt_scheduler_create(TAKT_DEFAULT_WORKERS, &zero, &scheduler));
  const Scheduler usual;
  EXPECT_EQ(takt_scheduler_workers(scheduler), usual.workers());
  EXPECT_EQ(takt_scheduler_max_slots(scheduler), usual.max_slots());
  takt_scheduler_destroy(scheduler);
}

TEST(CScheduler, ItsWatchdogTellsItsLogWhatAWaitIsStuckOn) {
  takt_scheduler* scheduler = nullptr;
  takt_event* event = nullptr;
  auto log = [&](int is_warning, const char* text) {
    if (is_warning != 1 || std::string{text}.find("door 7") == std::string::npos) return;
    TAKT_EXPECT_OK(takt_event_trigger(event));
  };
  auto options = sized<takt_scheduler_options>();
  options.max_workers = 1;
  options.watchdog_ns = 1'000'000;
  options.log = call<decltype(log), int, const char*>;
  options.data = &log;
  TAKT_EXPECT_OK(takt_scheduler_create(0, &options, &scheduler));
  TAKT_EXPECT_OK(takt_scheduler_set_workers(scheduler, 5));
  EXPECT_EQ(takt_scheduler_workers(scheduler), 1);

  const char* name = nullptr;
  TAKT_EXPECT_OK(takt_scheduler_intern(scheduler, ("door " + std::to_string(7)).c_str(), &name));
  TAKT_EXPECT_OK(takt_event_create(scheduler, name, &event));
  TAKT_EXPECT_OK(takt_task_wait(takt_event_task(event)));

  char* text = nullptr;
  TAKT_EXPECT_OK(takt_scheduler_explain_waits(scheduler, &text));
  EXPECT_EQ(text, reinterpret_cast<Scheduler*>(scheduler)->explain_waits());
  takt_text_free(text);
  takt_event_destroy(event);
  takt_scheduler_destroy(scheduler);
}

}  // namespace
}  // namespace takt::test
