// takt unloading a level, and hurrying one load of many. The peers have nothing like either.

#include <atomic>
#include <chrono>
#include <cstddef>
#include <thread>
#include <vector>

#include "contestants/takt/stage.hpp"
#include "harness/timing.hpp"
#include "harness/work.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

/// Loads as the guide writes them, from a disk that takes two reads at a time.
class Level {
 public:
  Level(takt::Scheduler& scheduler, std::size_t count) : scheduler_(scheduler) {
    check(scheduler.workers() > 0, "a second thread, to start the loads");
    loads_.reserve(count);
    while (loads_.size() < count) loads_.push_back(group_.add(load()));
    while (reads_begun_ == 0) std::this_thread::sleep_for(50us);
  }
  ~Level() { group_.cancel(); }
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;

  [[nodiscard]] takt::Scheduler& scheduler() const { return scheduler_; }
  [[nodiscard]] const std::vector<takt::Task<>>& loads() const { return loads_; }

  void unload() {
    group_.cancel();
    check(group_.wait() == takt::Status::cancelled, "an unloaded level is cancelled");
  }

 private:
  takt::Task<> load() {
    const takt::TaskOptions background{.priority = takt::Priority::background};
    const auto read = [this] {
      ++reads_begun_;
      const takt::BlockingScope blocking;
      std::this_thread::sleep_for(200us);
    };
    co_await disk_.launch(background, read);
    const auto decode = [this] { decoding_(); };
    co_await scheduler_.launch(background, decode);
  }

  takt::Scheduler& scheduler_;
  Work decoding_{50us};
  std::atomic<int> reads_begun_ = 0;
  std::vector<takt::Task<>> loads_;
  takt::Pipe disk_{scheduler_, {.width = 2, .order = takt::PipeOrder::priority}};
  takt::TaskGroup group_{scheduler_};
};

Measures unload(const Run& run, takt::Scheduler& scheduler) {
  const std::size_t count = run.size_or(4000, 400);
  return sample_repeatedly(run, 1, [&] {
    Level level{scheduler, count};
    return time_once([&] { level.unload(); });
  });
}

// From `set_priority` until Game, which only pumps, sees that the load has ended.
Measures hurry(const Run& run) {
  Stage stage{run};
  const std::size_t count = run.size_or(10'000, 400);
  return sample_repeatedly(run, 1, [&] {
    const Level level{stage.scheduler, count};
    const takt::Task<>& last = level.loads().back();
    const Clock::duration time = time_once([&] {
      last.set_priority(takt::Priority::high);
      while (last.status() == takt::Status::pending) stage.game.pump();
    });
    check(last.status() == takt::Status::done, "a hurried load ends");
    return time;
  });
}

// Every load changes its priority in every pass.
Measures reprioritise(const Run& run, takt::Scheduler& scheduler) {
  const std::size_t count = run.size_or(10'000, 400);
  return sample_repeatedly(run, 2 * static_cast<double>(count), [&] {
    const Level level{scheduler, count};
    return time_once([&] {
      for (const takt::Priority priority : {takt::Priority::normal, takt::Priority::background}) {
        for (const takt::Task<>& load : level.loads()) load.set_priority(priority);
      }
    });
  });
}

}  // namespace

void add_streaming_entries(Entries& entries) {
  entries.insert(
      entries.end(),
      {{"unload", on_stage(unload)}, {"hurry", hurry}, {"reprioritise", on_stage(reprioritise)}});
}

}  // namespace bench
