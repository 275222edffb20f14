// A steady frame allocates nothing. This is a program of its own, as it replaces `operator new`.

#include <takt/takt.h>

#include <cstdlib>
#include <new>
#include <takt/adapters/box2d.hpp>

#include "adapters/box2d_model.hpp"
#include "contract.hpp"

namespace {
std::atomic<std::size_t> heap_allocations = 0;  // NOLINT(*-non-const-global-variables)
}  // namespace

// NOLINTBEGIN(*-no-malloc, *-owning-memory)
void* operator new(std::size_t size) {
  ++heap_allocations;
  void* block = std::malloc(size == 0 ? 1 : size);
  if (block == nullptr) std::abort();
  return block;
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }
// NOLINTEND(*-no-malloc, *-owning-memory)

namespace takt::test {
namespace {

class SteadyFrameTest : public GameTest {
 protected:
  // Each thread's pool grows until it has met its own busiest frame, so warming up has no set
  // length.
  void expect_to_settle(const std::function<void()>& frame) {
    constexpr int quiet_frames_wanted = 300;
    int quiet_frames = 0;
    for (int i = 0; i < 20'000 && quiet_frames < quiet_frames_wanted; ++i) {
      const std::size_t before = memory.allocations() + heap_allocations;
      frame();
      quiet_frames = memory.allocations() + heap_allocations == before ? quiet_frames + 1 : 0;
    }
    EXPECT_EQ(quiet_frames, quiet_frames_wanted);
  }
};
TAKT_SUITE(SteadyFrame, SteadyFrameTest, 0);

TEST_P(SteadyFrame, AllocatesNothing) {
  render.start();
  Task<> previous_frame;
  const auto frame = [&] {
    const Event input{scheduler};
    std::array<Task<>, 20> systems;
    for (Task<>& system : systems) {
      system = scheduler.launch(after(input), [&, state = std::array<char, 200>{}] {
        this_task::complete_after(scheduler.launch(high, [state] { return state; }));
        render.post(nothing);
      });
    }
    const Task<> loop = launch_for(scheduler, after(systems), 1000, [](Chunk) {});
    input.trigger();
    TaskGroup group{scheduler};
    for (int i = 0; i < 20; ++i) group.post([&] { game.post(nothing); });
    parallel_reduce(scheduler, 1000, std::size_t{0}, [](Chunk c) { return c.end; }, std::plus<>{});
    join(scheduler, nothing, nothing);
    group.wait();
    when_all(scheduler, loop, when_any(scheduler, systems), previous_frame).wait();
    game.pump();
    previous_frame = render.fence();
  };

  expect_to_settle(frame);
  EXPECT_GT(memory.allocations(), 0U) << "task memory must come from Config::memory";
}

TEST_P(SteadyFrame, NorDoesAGraphThatIsLaunchedAgain) {
  render.start();
  Graph graph{scheduler};
  const Graph::Node loop = graph.add_for(1000, [](Chunk) {});
  for (int i = 0; i < 20; ++i) graph.connect(graph.add(nothing), loop);
  graph.connect(loop, graph.add_on(render, nothing));
  std::vector<int> column;
  for (int i = 0; i < 3; ++i) graph.add_for(writes_each(column), 1000, [](Chunk) {});
  expect_to_settle([&] {
    const Frame frame{scheduler};
    graph.launch().wait();
  });
}

TEST_P(SteadyFrame, OfBox2dAllocatesNothing) {
  const auto step_a_world = [&](auto def) {
    Box2dTasks tasks{scheduler, def, {.threads = 3}};
    Box2dModel world{def};
    expect_to_settle([&] { EXPECT_TRUE(world.step()); });
  };
  step_a_world(WorldDef31{});
  step_a_world(WorldDef32{});
}

TEST_P(SteadyFrame, NorDoTheHandlesOfTheCInterface) {
  auto* const pool = reinterpret_cast<takt_scheduler*>(&scheduler);
  expect_to_settle([&] {
    takt_frame* frame = nullptr;
    takt_event* input = nullptr;
    ASSERT_EQ(takt_frame_begin(pool, nullptr, 0, &frame), TAKT_OK);
    ASSERT_EQ(takt_event_create(pool, nullptr, &input), TAKT_OK);
    takt_task* task = takt_event_task(input);
    ASSERT_EQ(takt_launch(pool, nullptr, &task, 1, [](void*) {}, nullptr, &task), TAKT_OK);
    takt_event_trigger(input);
    EXPECT_EQ(takt_task_wait(task), TAKT_OK);
    takt_task_release(task);
    takt_event_destroy(input);
    takt_frame_end(frame);
  });
}

}  // namespace
}  // namespace takt::test
