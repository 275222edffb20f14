// A plug-in whose host knows nothing of takt.

#include <atomic>
#include <cstddef>
#include <takt/takt.hpp>

extern "C" [[gnu::visibility("default")]] int count_to(int count) {
  takt::Scheduler scheduler{{.workers = 2}};
  takt::NamedThread game{scheduler, "Game"};
  takt::NamedThread render{scheduler, "Render"};
  game.attach();
  render.start();

  std::atomic<int> counted{0};
  const takt::Task<> loop = scheduler.launch(
      [&] { takt::parallel_for(scheduler, count, [&](std::size_t) { ++counted; }); });
  return render.launch(takt::after(loop), [&] { return counted.load(); }).get();
}
