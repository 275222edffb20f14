// A static scheduler is alive at exit, with work queued and the main thread still attached, and is
// used from another static's destructor.

#include <atomic>
#include <takt/takt.hpp>

#include "require.hpp"

namespace {

constexpr int posted = 1000;
std::atomic<int> ran{0};

const struct AfterTheScheduler {
  ~AfterTheScheduler() { require(ran == posted, "the work that was queued at exit ran"); }
} after_the_scheduler;

takt::Scheduler scheduler{{.workers = 3}};
takt::NamedThread game{scheduler, "Game"};
takt::NamedThread render{scheduler, "Render"};

const struct BeforeTheScheduler {
  ~BeforeTheScheduler() {
    require(render.launch([] { return 7; }).get() == 7, "a static destructor can wait");
    for (int i = 0; i < posted; ++i) scheduler.post([] { ++ran; });
  }
} before_the_scheduler;

}  // namespace

int main() {
  game.attach();
  render.start();
  require(scheduler.launch([] { return 1; }).get() == 1, "a static scheduler runs tasks");
}
