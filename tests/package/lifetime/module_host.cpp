// A task calls into a shared library that was built with hidden visibility.

#include <chrono>

#include "module.hpp"
#include "require.hpp"

int main() {
  takt::Scheduler scheduler{{.workers = 2}};
  takt::NamedThread render{scheduler, "Render"};
  render.start();

  const auto compare = [&] {
    const Sighting there = look_and_wait(scheduler, render);
    require(there.thread_index.has_value(), "the module knows takt's thread");
    require(there.thread_index == scheduler.thread_index(), "both modules agree on its index");
    require(there.on_render == render.is_current(), "both modules agree on its name");
    require(there.awaited == 42, "the module's wait ends");
  };
  // A timed wait runs nothing, so each task stays on one of takt's threads.
  constexpr std::chrono::seconds patience{30};
  require(scheduler.launch(compare).wait_for(patience) == takt::Status::done, "on a worker");
  require(render.launch(compare).wait_for(patience) == takt::Status::done, "on Render");
}
