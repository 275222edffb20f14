// What a frame is made of, from C: loops, graphs and named threads.

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "c/from_c.hpp"

namespace takt::test {
namespace {

using std::size_t;

TAKT_SUITE(CFrames, FromC, 0, 8);
TAKT_SUITE(CFramesAlone, FromC, 0, 0);

TEST_P(CFrames, ALoopKeepsItsGrainAndGivesEachRunningChunkASlotOfItsOwn) {
  constexpr size_t count = 10'000;
  std::vector<int> visits(count);
  std::array<std::atomic<bool>, 3> is_taken{};
  auto body = [&](size_t begin, size_t end, size_t slot) {
    ASSERT_LT(slot, is_taken.size());
    EXPECT_FALSE(is_taken[slot].exchange(true));
    EXPECT_TRUE(end - begin >= 300 || end == count);
    for (size_t i = begin; i < end; ++i) ++visits[i];
    std::this_thread::yield();
    is_taken[slot] = false;
  };
  auto options = sized<takt_loop_options>();
  options.grain = 300;
  options.max_slots = is_taken.size();
  const takt_chunk_fn fn = call<decltype(body), size_t, size_t, size_t>;
  TAKT_EXPECT_OK(takt_parallel_for(pool, &options, count, fn, &body));
  takt_task* task = nullptr;
  TAKT_EXPECT_OK(takt_launch_for(pool, &options, nullptr, 0, count, fn, &body, &task));
  TAKT_EXPECT_OK(finish(task));
  EXPECT_EQ(visits, std::vector<int>(count, 2));
  EXPECT_EQ(takt_scheduler_max_slots(pool), scheduler.max_slots());
}

TEST_P(CFrames, ALoopReleasesItsDataOnceEvenIfItHasNoItems) {
  Tally tally;
  for (const size_t count : {size_t{0}, size_t{500}}) {
    TAKT_EXPECT_OK(takt_parallel_for(pool, &releasing_loop, count, Tally::run_chunk, &tally));
    takt_task* task = nullptr;
    TAKT_EXPECT_OK(
        takt_launch_for(pool, &releasing_loop, nullptr, 0, count, Tally::run_chunk, &tally, &task));
    TAKT_EXPECT_OK(finish(task));
  }
  EXPECT_EQ(tally.runs, 1000);
  EXPECT_EQ(tally.releases, 4);
}

struct Crowd {
  std::array<int, 2000> position{};
  std::array<int, 2000> velocity{};
  size_t alive = 0;
  int drawn = 0;
  takt_thread* render = nullptr;

  static Crowd& at(void* data) { return *static_cast<Crowd*>(data); }
  static void spawn(void* data) { at(data).alive += 100; }
  static size_t count(void* data) { return at(data).alive; }
  static void steer(void* data, size_t begin, size_t end, size_t) {
    for (size_t i = begin; i < end; ++i) ++at(data).velocity[i];
  }
  static void move(void* data, size_t begin, size_t end, size_t) {
    for (size_t i = begin; i < end; ++i) at(data).position[i] += at(data).velocity[i];
  }
  static void draw(void* data) {
    EXPECT_EQ(takt_thread_is_current(at(data).render), 1);
    at(data).drawn = std::accumulate(at(data).position.begin(), at(data).position.end(), 0);
  }
};

template <class T>
takt_use use(takt_use_kind kind, const T& object) {
  return {kind, &object, sizeof object};
}

TEST_P(CFrames, AGraphGivesTheResultOfTheSerialOrder) {
  Crowd crowd;
  takt_graph* graph = nullptr;
  TAKT_EXPECT_OK(takt_thread_create(pool, "Render", nullptr, &crowd.render));
  TAKT_EXPECT_OK(takt_thread_start(crowd.render));
  TAKT_EXPECT_OK(takt_graph_create(pool, &graph));
  const std::array uses{
      use(TAKT_WRITES, crowd.alive),         use(TAKT_WRITES_EACH, crowd.velocity),
      use(TAKT_READS, crowd.alive),          use(TAKT_READS_EACH, crowd.velocity),
      use(TAKT_WRITES_EACH, crowd.position), use(TAKT_READS, crowd.position)};
  TAKT_EXPECT_OK(takt_graph_add(graph, nullptr, uses.data(), 1, Crowd::spawn, &crowd, nullptr));
  TAKT_EXPECT_OK(
      takt_graph_add_for(graph, nullptr, &uses[1], 1, 2000, Crowd::steer, &crowd, nullptr));
  TAKT_EXPECT_OK(takt_graph_add_for_counted(graph, nullptr, &uses[2], 3, Crowd::count, Crowd::move,
                                            &crowd, nullptr));
  TAKT_EXPECT_OK(
      takt_graph_add_on(graph, crowd.render, nullptr, &uses[5], 1, Crowd::draw, &crowd, nullptr));
  TAKT_EXPECT_OK(takt_graph_prepare(graph));

  int expected = 0;
  for (int number = 1; number <= 20; ++number) {
    takt_frame* frame = nullptr;
    takt_task* run = nullptr;
    TAKT_EXPECT_OK(takt_frame_begin(pool, "frame", 0, &frame));
    TAKT_EXPECT_OK(takt_graph_launch(graph, nullptr, nullptr, 0, &run));
    TAKT_EXPECT_OK(finish(run));
    takt_frame_end(frame);
    expected += 100 * number * number;
    EXPECT_EQ(crowd.drawn, expected);
  }
  takt_graph_destroy(graph);
  takt_thread_destroy(crowd.render);
}

TEST_P(CFramesAlone, EachKindOfUseGivesTheEdgeThatItDoesInCpp) {
  constexpr std::array kinds{UseKind::reads, UseKind::writes, UseKind::reads_each,
                             UseKind::writes_each};
  Tally tally;
  for (size_t pair = 0; pair < 16; ++pair) {
    Graph expected{scheduler};
    takt_graph* graph = nullptr;
    TAKT_EXPECT_OK(takt_graph_create(pool, &graph));
    for (const size_t kind : {pair / 4, pair % 4}) {
      auto options = sized<takt_loop_options>();
      options.name = "system";
      const takt_use used = use(static_cast<takt_use_kind>(kind), tally);
      TAKT_EXPECT_OK(
          takt_graph_add_for(graph, &options, &used, 1, 9, Tally::run_chunk, &tally, nullptr));
      expected.add_for({.name = "system"}, Uses{}.add(kinds[kind], &tally, sizeof tally), 9,
                       [](Chunk) {});
    }
    char* dot = nullptr;
    TAKT_EXPECT_OK(takt_graph_to_dot(graph, &dot));
    EXPECT_EQ(dot, expected.to_dot());
    takt_text_free(dot);
    takt_graph_destroy(graph);
  }
}

TEST_P(CFrames, AFailedNodeSkipsThoseConnectedAfterItAndAllKeepTheirDataUntilTheEnd) {
  Tally tally;
  takt_graph* graph = nullptr;
  takt_node* failing = nullptr;
  takt_node* skipped = nullptr;
  const takt_fn fail = [](void*) { TAKT_EXPECT_OK(takt_this_task_fail("lost")); };
  TAKT_EXPECT_OK(takt_graph_create(pool, &graph));
  TAKT_EXPECT_OK(takt_graph_add_for(graph, &releasing_loop, nullptr, 0, 9, Tally::run_chunk, &tally,
                                    &skipped));
  TAKT_EXPECT_OK(takt_graph_add(graph, &releasing, nullptr, 0, fail, &tally, &failing));
  TAKT_EXPECT_OK(takt_graph_connect(graph, failing, skipped));
  takt_task* run = nullptr;
  TAKT_EXPECT_OK(takt_graph_launch(graph, &releasing, nullptr, 0, &run));
  EXPECT_EQ(finish(run), TAKT_FAILED);
  EXPECT_EQ(tally.runs, 0);
  EXPECT_EQ(tally.releases, 0);
#if defined(__cpp_exceptions)
  TAKT_EXPECT_OK(takt_graph_connect(graph, skipped, failing));
  EXPECT_TRUE(gives(takt_graph_prepare(graph), TAKT_REFUSED, "cycle"));
#endif
  takt_graph_destroy(graph);
  EXPECT_EQ(tally.releases, 2);
}

TEST_P(CFrames, ARunWaitsForItsPrerequisiteAndTheGraphForItsRun) {
  Tally tally;
  takt_graph* graph = nullptr;
  takt_event* event = nullptr;
  TAKT_EXPECT_OK(takt_graph_create(pool, &graph));
  TAKT_EXPECT_OK(takt_event_create(pool, nullptr, &event));
  TAKT_EXPECT_OK(takt_graph_add(graph, nullptr, nullptr, 0, Tally::run, &tally, nullptr));
  takt_task* const start = takt_event_task(event);
  TAKT_EXPECT_OK(takt_graph_launch(graph, nullptr, &start, 1, nullptr));
  EXPECT_EQ(takt_task_wait_for(start, 1'000'000), TAKT_PENDING);
  EXPECT_EQ(tally.runs, 0);
#if defined(__cpp_exceptions)
  Tally late;
  EXPECT_TRUE(gives(takt_graph_add(graph, &releasing, nullptr, 0, Tally::run, &late, nullptr),
                    TAKT_REFUSED, "still running"));
  EXPECT_EQ(late.releases, 1);
#endif
  TAKT_EXPECT_OK(takt_event_trigger(event));
  takt_graph_destroy(graph);
  EXPECT_EQ(tally.runs, 1);
  takt_event_destroy(event);
}

TEST_P(CFrames, AnAttachedThreadRunsItsTasksWhenItAsksTo) {
  Tally wakes;
  Tally tally;
  auto options = sized<takt_thread_options>();
  options.on_wake = Tally::run;
  options.data = &wakes;
  takt_thread* game = nullptr;
  TAKT_EXPECT_OK(takt_thread_create(pool, "Game", &options, &game));
  TAKT_EXPECT_OK(takt_thread_attach(game));
  const auto post = [&] {
    TAKT_EXPECT_OK(takt_thread_launch(game, nullptr, nullptr, 0, Tally::run, &tally, nullptr));
  };
  post();
  post();
  EXPECT_EQ(wakes.runs, 1);
  size_t ran = 9;
  int more = 9;
  TAKT_EXPECT_OK(takt_thread_pump(game, 0, &ran, &more));
  EXPECT_EQ(std::pair(ran, more), std::pair(size_t{0}, 1));
  TAKT_EXPECT_OK(takt_thread_pump(game, TAKT_FOREVER, &ran, &more));
  EXPECT_EQ(std::pair(ran, more), std::pair(size_t{2}, 0));

  post();
  TAKT_EXPECT_OK(takt_thread_request_return(game));
  TAKT_EXPECT_OK(takt_thread_run(game));
  EXPECT_EQ(tally.runs, 3);

  post();
  takt_task* fence = nullptr;
  TAKT_EXPECT_OK(takt_thread_fence(game, &fence));
  TAKT_EXPECT_OK(takt_thread_run_until(game, fence));
  takt_task_release(fence);
  EXPECT_EQ(tally.runs, 4);

  EXPECT_EQ(takt_thread_is_current(game), 1);
  TAKT_EXPECT_OK(takt_thread_detach(game));
  EXPECT_EQ(takt_thread_is_current(game), 0);
  takt_thread_destroy(game);
}

TEST_P(CFrames, AStoppedThreadsTasksRunOnItsFallback) {
  takt_thread* game = nullptr;
  TAKT_EXPECT_OK(takt_thread_create(pool, "Game", nullptr, &game));
  TAKT_EXPECT_OK(takt_thread_attach(game));
  std::vector<std::thread::id> threads;
  auto note = [&] { threads.push_back(std::this_thread::get_id()); };
  auto options = sized<takt_thread_options>();
  options.fallback = game;
  options.on_start = call<decltype(note)>;
  options.data = &note;
  takt_thread* render = nullptr;
  TAKT_EXPECT_OK(takt_thread_create(pool, "Render", &options, &render));

  TAKT_EXPECT_OK(takt_thread_start(render));
  TAKT_EXPECT_OK(takt_thread_launch(render, nullptr, nullptr, 0, options.on_start, &note, nullptr));
  TAKT_EXPECT_OK(takt_thread_stop(render));
  TAKT_EXPECT_OK(takt_thread_launch(render, nullptr, nullptr, 0, options.on_start, &note, nullptr));
  TAKT_EXPECT_OK(takt_thread_pump(game, TAKT_FOREVER, nullptr, nullptr));
  const std::thread::id own = std::this_thread::get_id();
  EXPECT_TRUE(threads.size() == 3 && threads[0] != own && threads[1] == threads[0] &&
              threads[2] == own);
  takt_thread_destroy(render);
  takt_thread_destroy(game);
}

TEST_P(CFramesAlone, AFrameIsLateAfterItsBudget) {
  for (const std::int64_t budget : {TAKT_FOREVER, std::int64_t{1}}) {
    takt_frame* frame = nullptr;
    takt_task* pause = nullptr;
    TAKT_EXPECT_OK(takt_frame_begin(pool, nullptr, budget, &frame));
    TAKT_EXPECT_OK(takt_delay(pool, 1000, &pause));
    TAKT_EXPECT_OK(finish(pause));
    takt_frame_end(frame);
  }
  EXPECT_EQ(scheduler.stats().frames.count, 2U);
  EXPECT_EQ(scheduler.stats().frames.late, 1U);
}

}  // namespace
}  // namespace takt::test
