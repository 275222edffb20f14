// A small game that Tracy can follow. Built as it is here, without TRACY_ENABLE, it needs no Tracy.
// Link it with Tracy::TracyClient, which defines that macro, to see it in the profiler.

#include <cstddef>
#include <cstdio>
#include <takt/adapters/tracy.hpp>
#include <takt/takt.hpp>
#include <vector>

int main() {
  takt::Scheduler scheduler{{.observer = takt::tracy_observer()}};
  takt::NamedThread render{scheduler, "Render"};
  render.start();

  std::vector<int> positions(100'000);
  int drawn = 0;
  for (int count = 0; count < 100; ++count) {
    const takt::Frame frame{scheduler};
    takt::parallel_for(scheduler, {.name = "move"}, positions.size(),
                       [&](std::size_t i) { ++positions[i]; });
    // With no name, its zone has this file and line.
    const takt::Task<int> visible = scheduler.launch([&] { return positions.back(); });
    render.launch({.name = "draw"}, takt::after(visible), [&] { drawn += visible.get(); }).wait();
  }

  std::printf("drew %d\n", drawn);
  return drawn == 5050 ? 0 : 1;
}
