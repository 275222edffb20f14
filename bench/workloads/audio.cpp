#include "workloads/audio.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

#include "harness/system.hpp"
#include "harness/timing.hpp"
#include "harness/work.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

constexpr auto audio_period = 1'333'333ns;

/// 24 tracks with five effects each, on seven buses and a master.
class Mixer {
 public:
  Mixer() {
    constexpr std::size_t tracks = 24;
    constexpr std::size_t effects = 5;
    constexpr std::size_t buses = 7;
    std::vector<std::vector<std::size_t>> sends(buses);
    for (std::size_t track = 0; track < tracks; ++track) {
      std::size_t last = add({});
      for (std::size_t effect = 1; effect < effects; ++effect) last = add({last});
      sends[track % buses].push_back(last);
    }
    std::vector<std::size_t> outputs(buses);
    std::ranges::transform(sends, outputs.begin(),
                           [this](const auto& inputs) { return add(inputs); });
    add(outputs);
  }

  [[nodiscard]] std::span<const AudioNode> nodes() const { return nodes_; }
  /// How many blocks have come all the way through.
  [[nodiscard]] std::uint64_t rendered() const { return blocks_.back().count; }

 private:
  struct alignas(cache_line) Blocks {
    std::uint64_t count = 0;
  };

  std::size_t add(const std::vector<std::size_t>& inputs) {
    const std::size_t at = nodes_.size();
    blocks_.emplace_back();
    nodes_.push_back({inputs, [this, at] { render(at); }});
    return at;
  }

  void render(std::size_t at) {
    work_();
    ++blocks_[at].count;
    for (const std::size_t input : nodes_[at].inputs)
      check(blocks_[input].count == blocks_[at].count, "each node runs after its inputs");
  }

  Work work_{5us};
  std::vector<AudioNode> nodes_;
  std::vector<Blocks> blocks_;
};

/// Keeps every CPU busy at ordinary priority.
class GameLoad {
 public:
  GameLoad() {
    for (int cpu = 0; cpu < usable_cpus(); ++cpu) {
      threads_.emplace_back([this](const std::stop_token& stop) {
        const Work work{100us};
        while (!stop.stop_requested()) work();
        cpu_time_ += thread_cpu_time().count();
      });
    }
  }

  /// Gives the CPU time that it has had.
  std::chrono::nanoseconds end() {
    threads_.clear();
    return std::chrono::nanoseconds{cpu_time_};
  }

 private:
  std::atomic<std::int64_t> cpu_time_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace

Measures audio(const Run& run, const PrepareCallback& prepare) {
  Mixer mixer;
  const Pass callback = prepare(mixer.nodes());
  std::vector<Clock::duration> times(run.size_or(7500, 20));
  bool is_realtime = false;
  int misses = 0;

  const std::chrono::nanoseconds cpu_before = process_cpu_time();
  GameLoad game;
  // There is no warm-up, as a listener hears the first callback too.
  std::jthread{[&] {
    is_realtime = become_realtime();
    Clock::time_point due = Clock::now() + audio_period;
    for (Clock::duration& time : times) {
      std::this_thread::sleep_until(due);
      time = time_once(callback);
      due += audio_period;
      if (const Clock::time_point now = Clock::now(); now > due) {
        ++misses;
        due = now + audio_period;  // a driver restarts, and does not catch up
      }
    }
  }}.join();
  const std::chrono::nanoseconds games_cpu = game.end();
  const std::chrono::nanoseconds cpu = process_cpu_time() - cpu_before - games_cpu;
  check(mixer.rendered() == times.size(), "each callback renders one block");

  Samples samples;
  for (const Clock::duration time : times) samples.add(time);
  return {{"time", samples.median()},
          {"p99", samples.quantile(0.99)},
          {"cpu", nanoseconds(cpu) / static_cast<double>(times.size())},
          {"misses", misses},
          {"realtime", is_realtime ? 1 : 0}};
}

}  // namespace bench
