// One frame: Game moves the entities on the workers, and Render then draws them.

#include <cstddef>
#include <numeric>
#include <takt/takt.hpp>
#include <vector>

#include "require.hpp"

int main() {
  takt::Scheduler scheduler{{.workers = 2}};
  takt::NamedThread game{scheduler, "Game"};
  takt::NamedThread render{scheduler, "Render"};
  game.attach();
  render.start();

  std::vector<int> positions(1000, 1);
  const takt::Task<> move = scheduler.launch([&] {
    takt::parallel_for(scheduler, positions.size(), [&](std::size_t i) { positions[i] += 2; });
  });
  takt::Task<int> draw = render.launch(takt::after(move), [&] {
    require(render.is_current(), "Render's task runs on Render");
    return std::accumulate(positions.begin(), positions.end(), 0);
  });
  require(draw.get() == 3000, "Render sees every entity moved");

  bool refused = false;
  try {
    game.attach();
  } catch (const takt::Error&) {
    refused = true;
  }
  require(refused, "the library's exceptions can be caught by type");
}
