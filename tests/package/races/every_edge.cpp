// Plain data crosses threads through each kind of edge, and ThreadSanitizer must have no complaint.

#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <takt/takt.hpp>
#include <thread>

#include "rendezvous.hpp"
#include "require.hpp"

namespace {

void launch_and_wait(takt::Scheduler& scheduler) {
  int data = 1;
  Rendezvous started;
  takt::Task<int> task = scheduler.launch([&] {
    started.meet();
    return ++data;
  });
  started.meet();
  require(task.get() == 2 && data == 2, "launch and wait");
}

void prerequisites(takt::Scheduler& scheduler) {
  std::array<int, 2> data{};
  Rendezvous both;
  const auto write = [&](int& item) {
    both.meet();
    item = 1;
  };
  const takt::Task<> a = scheduler.launch([&] { write(data[0]); });
  const takt::Task<> b = scheduler.launch([&] { write(data[1]); });
  takt::Task<int> sum = scheduler.launch(takt::after(a, b), [&] { return data[0] + data[1]; });
  takt::when_all(scheduler, a, b).wait();
  require(data[0] + data[1] == 2 && sum.get() == 2, "after and when_all");
}

void event(takt::Scheduler& scheduler) {
  int data = 0;
  takt::Event ready{scheduler};
  takt::Task<int> read = scheduler.launch(takt::after(ready), [&] { return data; });
  const std::jthread foreign{[&] {
    data = 1;
    ready.trigger();
  }};
  require(read.get() == 1, "an event");
}

void nested_completion(takt::Scheduler& scheduler) {
  int data = 0;
  Rendezvous both;
  const takt::Task<> parent = scheduler.launch([&] {
    takt::this_task::complete_after(scheduler.launch([&] {
      both.meet();
      data = 1;
    }));
    both.meet();
  });
  parent.wait();
  require(data == 1, "complete_after");
}

void named_threads(takt::Scheduler& scheduler) {
  takt::NamedThread game{scheduler, "Game"};
  takt::NamedThread render{scheduler, "Render", {.fallback = &game}};
  game.attach();
  render.start();
  int data = 1;
  render.post([&] { ++data; });
  render.fence().wait();
  ++data;
  render.post([&] {
    ++data;
    game.post([&] { game.request_return(); });
  });
  game.run();
  require(data == 4, "post and fence");
  render.post([&] { ++data; });
  render.stop();
  render.post([&] { ++data; });
  render.start();
  require(render.launch([&] { return data; }).get() == 6, "the hand-over");
}

void forks(takt::Scheduler& scheduler) {
  std::array<int, 2> data{};
  std::array<Rendezvous, 3> both;
  const auto increment = [&](std::size_t step, std::size_t item) {
    both[step].meet();
    ++data[item];
  };
  takt::join(scheduler, [&] { increment(0, 0); }, [&] { increment(0, 1); });

  takt::TaskGroup group{scheduler};
  group.post([&] { increment(1, 1); });
  group.post([&] { increment(1, 0); });
  group.wait();

  takt::parallel_for(scheduler, {.grain = 1}, 2, [&](std::size_t i) { increment(2, i); });
  require(data[0] + data[1] == 6, "join, a group and a loop");
}

void loops(takt::Scheduler& scheduler) {
  std::array<int, 1000> data{};
  const takt::Task<> fill = takt::launch_for(scheduler, data.size(), [&](takt::Chunk chunk) {
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) data[i] = 1;
  });
  fill.wait();
  const auto add_up = [&](takt::Chunk chunk) {
    int sum = 0;
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) sum += data[i];
    return sum;
  };
  require(takt::parallel_reduce(scheduler, data.size(), 0, add_up, std::plus<>{}) == 1000,
          "launch_for and parallel_reduce");
}

void pipe_order(takt::Scheduler& scheduler) {
  int data = 0;
  takt::Pipe pipe{scheduler};
  for (int i = 0; i < 100; ++i) pipe.post([&] { ++data; });
  require(pipe.launch([&] { return data; }).get() == 100, "a pipe");
}

void graph_edges(takt::Scheduler& scheduler) {
  std::array<int, 2> data{};
  int sum = 0;
  Rendezvous both;
  takt::Graph graph{scheduler};
  const takt::Graph::Node last = graph.add({.name = "sum"}, [&] { sum = data[0] + data[1]; });
  for (int& item : data) {
    const auto write = [&] {
      both.meet();
      item = 1;
    };
    graph.connect(graph.add({.name = "write"}, write), last);
  }
  graph.launch().wait();
  require(sum == 2, "a graph");
}

takt::Task<int> hop(takt::Scheduler& scheduler, takt::NamedThread& render) {
  int data = 1;
  co_await takt::delay(scheduler, std::chrono::microseconds{50});
  const auto increment = [&] { ++data; };
  co_await scheduler.launch(increment);
  co_await takt::resume_on(render);
  co_return data + 1;
}

void coroutine(takt::Scheduler& scheduler) {
  takt::NamedThread render{scheduler, "Render"};
  render.start();
  require(hop(scheduler, render).get() == 3, "a timer and a coroutine");
}

}  // namespace

int main() {
  takt::Scheduler scheduler{{.workers = 3}};
  for (int round = 0; round < 50; ++round) {
    for (const auto edge : {launch_and_wait, prerequisites, event, nested_completion, named_threads,
                            forks, loops, pipe_order, graph_edges, coroutine}) {
      edge(scheduler);
    }
  }
}
