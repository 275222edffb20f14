#include "workloads/frames.hpp"

#include <algorithm>
#include <thread>

#include "harness/system.hpp"
#include "harness/timing.hpp"
#include "harness/work.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t loops_a_frame = 20;
constexpr std::size_t items_a_loop = 1000;
constexpr std::size_t warm_up_frames = 3;
constexpr std::size_t frames_for_a_median = 25;
// The slowest of 70 frames is as likely to lie above the true p99 as below it.
constexpr std::size_t frames_for_a_p99 = 70;
constexpr std::size_t frames_beside_a_rival = 2000;
constexpr std::size_t smoke_frames = 2;

class Game {
 public:
  Game(const Run& run, const Looper& looper)
      : period_(std::chrono::nanoseconds{1s} / run.hertz),
        looper_(&looper),
        parallel_loop_(looper.prepare(loop_)) {
    constexpr int trials = 10;
    Samples samples;
    for (int trial = 0; trial < trials; ++trial) {
      samples.add(time_once([this] { frame([this] { loop_.run(0, loop_.size); }); }));
    }
    serial_time_ = samples.least();
  }

  [[nodiscard]] Measures play(std::size_t count) const {
    pace(std::min(warm_up_frames, count));
    const Clock::duration cpu_before = process_cpu_time();
    const Samples samples = pace(count);
    const double cpu = nanoseconds(process_cpu_time() - cpu_before) / static_cast<double>(count);
    return {{"time", samples.median()},
            {"p99", samples.quantile(0.99)},
            {"cpu", cpu},
            {"extra_cpu", cpu - serial_time_}};
  }

 private:
  void frame(const Pass& run_loop) const {
    for (std::size_t i = 0; i < loops_a_frame; ++i) {
      microsecond_(20 + (i * 17 % 31));
      run_loop();
    }
    check(take_tally() == loops_a_frame * triangle(items_a_loop), "every item runs once a loop");
  }

  Samples pace(std::size_t count) const {  // NOLINT(*-nodiscard): a warm-up drops them
    const Pass parallel_frame = [this] { frame(parallel_loop_); };
    Samples samples;
    for (std::size_t i = 0; i < count; ++i) {
      const Clock::time_point start = Clock::now();
      looper_->in_frame(parallel_frame);
      samples.add(Clock::now() - start);
      std::this_thread::sleep_until(start + period_);
    }
    return samples;
  }

  Work microsecond_{1us};
  Loop loop_{items_a_loop, 10, [item = Work{100ns}](std::size_t begin, std::size_t end) {
               item(end - begin);
               tally(triangle(end) - triangle(begin));
             }};
  Clock::duration period_;
  const Looper* looper_;
  Pass parallel_loop_;
  double serial_time_ = 0;
};

}  // namespace

Measures frames(const Run& run, const Looper& looper) {
  return Game{run, looper}.play(run.size_or(frames_for_a_median, smoke_frames));
}

Measures contended_frames(const Run& run, const Looper& looper) {
  const Game game{run, looper};
  const RivalProcess rival{run.rival};
  Measures measures = game.play(run.size_or(frames_beside_a_rival, smoke_frames));
  measures["rival_waited"] = rival.percent_waited();
  return measures;
}

Measures streaming_frames(const Run& run, const Looper& looper, const Background& background) {
  const std::size_t count = run.size_or(frames_for_a_p99, smoke_frames);
  const Game game{run, looper};
  const Measures calm = game.play(count);

  const Flood flood{run.threads, background};
  const Clock::time_point start = Clock::now();
  Measures loaded = game.play(count);
  const double periods = nanoseconds(Clock::now() - start) / nanoseconds(1s) * run.hertz;
  loaded["streamed"] = nanoseconds(flood.work_done()) / periods;
  loaded["p99_growth"] = loaded.at("p99") / calm.at("p99");
  return loaded;
}

}  // namespace bench
