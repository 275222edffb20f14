#include "workloads/in_task.hpp"

#include <atomic>
#include <thread>

#include "harness/timing.hpp"
#include "harness/work.hpp"

namespace bench {

using namespace std::chrono_literals;

Measures in_task(const Run& run, const HandOff& hand_off, const Looper& looper) {
  check(run.threads > 1, "a second thread, to start the task");
  const Work item{20us};
  const Loop loop{run.size_or(200, 20), 1, [&item](std::size_t begin, std::size_t end) {
                    item(end - begin);
                    tally(triangle(end) - triangle(begin));
                  }};
  const Pass run_items = looper.prepare(loop);

  std::atomic<bool> started{false};
  const Pass task = [&] {
    started = true;
    run_items();
  };
  // A wait that found the task still queued would run it itself, which is the easy case.
  const Pass meanwhile = [&] {
    while (!started) std::this_thread::yield();
    item();
  };
  return time_passes(
      run, 1, [&] { hand_off(task, meanwhile); },
      [&] {
        check(take_tally() == triangle(loop.size), "every item runs once");
        started = false;
      });
}

}  // namespace bench
