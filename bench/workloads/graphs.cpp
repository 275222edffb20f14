#include "workloads/graphs.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "harness/system.hpp"
#include "harness/timing.hpp"
#include "harness/work.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

// The first node opens the frame, and a fifth of the nodes need only that. Each of the rest follows
// one to three earlier ones. `body` gives a node's work.
std::vector<System> random_graph(std::size_t size, std::mt19937& random,
                                 const std::function<Pass(std::size_t)>& body) {
  std::vector<System> systems;
  for (std::size_t node = 0; node < size; ++node) {
    std::vector<std::size_t> after(node == 0 ? 0 : 1 + random() % 3);
    for (std::size_t& earlier : after) earlier = node <= size / 5 ? 0 : random() % node;
    std::ranges::sort(after);
    after.erase(std::ranges::unique(after).begin(), after.end());
    systems.push_back({"node", Place::anywhere, std::move(after), body(node)});
  }
  return systems;
}

class DilatedGraph {
 public:
  explicit DilatedGraph(std::size_t size) : spans_(size) {
    std::mt19937 random{static_cast<unsigned>(size)};
    std::lognormal_distribution<double> factor{0, 1};
    systems_ = random_graph(size, random, [&](std::size_t node) -> Pass {
      const auto cost =
          node == 0 ? Clock::duration{}
                    : std::chrono::duration_cast<Clock::duration>(300us + 300us * factor(random));
      return [&span = spans_[node], cost] {
        span.begin = Clock::now();
        if (cost != Clock::duration{}) sleep_precisely(cost);
        span.end = Clock::now();
      };
    });
  }
  DilatedGraph(const DilatedGraph&) = delete;
  DilatedGraph& operator=(const DilatedGraph&) = delete;

  [[nodiscard]] std::span<const System> systems() const { return systems_; }

  // Checks the frame that began at `start`, and gives its bound in nanoseconds.
  [[nodiscard]] double bound(Clock::time_point start, int threads) const {
    std::vector<Clock::duration> chains(spans_.size());
    Clock::duration work{};
    for (std::size_t node = 0; node < spans_.size(); ++node) {
      check(spans_[node].begin >= start, "every node runs");
      for (const std::size_t earlier : systems_[node].after) {
        check(spans_[node].begin >= spans_[earlier].end, "a node starts after its predecessors");
        chains[node] = std::max(chains[node], chains[earlier]);
      }
      chains[node] += spans_[node].end - spans_[node].begin;
      work += spans_[node].end - spans_[node].begin;
    }
    return nanoseconds(std::max(work / threads, std::ranges::max(chains)));
  }

 private:
  struct alignas(cache_line) Span {
    Clock::time_point begin;
    Clock::time_point end;
  };

  std::vector<Span> spans_;
  std::vector<System> systems_;
};

}  // namespace

Measures frame_graphs(const Run& run, const PrepareFrame& prepare_frame) {
  struct Frame {
    double time;
    double bound;
  };
  const std::size_t warm_ups = run.smoke ? 1 : 2;
  const std::size_t count = run.size_or(5, 1);
  Measures measures;
  for (const std::size_t size : run.smoke ? std::vector{30U} : std::vector{30U, 60U, 120U, 200U}) {
    const DilatedGraph graph{size};
    const Pass frame = prepare_frame(graph.systems());
    for (std::size_t i = 0; i < warm_ups; ++i) frame();
    std::vector<Frame> frames;
    const Clock::duration cpu_before = process_cpu_time();
    while (frames.size() < count) {
      const Clock::time_point start = Clock::now();
      const double time = nanoseconds(time_once(frame));
      frames.push_back({time, graph.bound(start, run.threads)});
    }
    measures["cpu"] += nanoseconds(process_cpu_time() - cpu_before) / static_cast<double>(count);
    std::ranges::sort(frames, {}, &Frame::time);
    measures["time"] += frames[count / 2].time;
    measures["bound"] += frames[count / 2].bound;
  }
  return measures;
}

Measures tiny_graph(const Run& run, const PrepareFrame& prepare_frame) {
  constexpr std::size_t size = 12;
  const std::size_t frames = run.size_or(100, 5);
  std::mt19937 random{size};  // NOLINT(*-msc*): the same graph every time
  const std::vector<System> systems = random_graph(size, random, [](std::size_t node) -> Pass {
    return [node, work = Work{400ns}] {
      work();
      tally(node + 1);
    };
  });
  const Pass frame = prepare_frame(systems);
  return time_passes(
      run, static_cast<double>(frames),
      [&] {
        for (std::size_t i = 0; i < frames; ++i) frame();
      },
      [&] { check(take_tally() == frames * triangle(size), "every node runs once"); });
}

}  // namespace bench
