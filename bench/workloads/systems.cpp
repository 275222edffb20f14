#include "workloads/systems.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "harness/timing.hpp"

namespace bench {
namespace {

constexpr std::size_t column_count = 8;
constexpr std::size_t items_a_megabyte = 1'000'000 / (column_count * sizeof(float));

// Each loop's target and source: forces, motion and what follows from it, with some that are
// unrelated to their neighbours in the list.
constexpr std::array<std::pair<std::size_t, std::size_t>, 12> schedule{{{1, 0},
                                                                        {3, 2},
                                                                        {4, 1},
                                                                        {5, 3},
                                                                        {6, 4},
                                                                        {6, 5},
                                                                        {7, 6},
                                                                        {1, 7},
                                                                        {3, 7},
                                                                        {0, 4},
                                                                        {2, 5},
                                                                        {7, 0}}};

// Each keeps its values between 0 and 1. The columns have one more element at either end.
using Kernel = void (*)(float* target, const float* source, std::size_t count);

[[gnu::noinline]] void blend(float* target, const float* source, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) target[i] += (source[i] - target[i]) * 0.001F;
}

[[gnu::noinline]] void iterate(float* target, const float* source, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    float x = 0.5F * (target[i] + source[i]);
    for (int step = 0; step < 12; ++step) x = 3.9F * x * (1 - x);
    target[i] = x;
  }
}

[[gnu::noinline]] void smooth(float* target, const float* source, std::size_t count) {
  const float* const before = source - 1;
  for (std::size_t i = 0; i < count; ++i)
    target[i] += (0.5F * (before[i] + source[i + 1]) - target[i]) * 0.001F;
}

class Table {
 public:
  Table(std::size_t items, Kernel kernel, std::size_t grain) {
    std::size_t seed = 1;
    for (Column& column : columns_) {
      column.resize(items + 2);
      for (float& value : column) value = static_cast<float>(1 + (seed += 389) % 997) / 1000;
    }
    for (const auto& [target, source] : schedule) {
      const auto run = [kernel, to = &columns_.at(target)[1], from = &columns_.at(source)[1]](
                           std::size_t begin, std::size_t end) {
        kernel(to + begin, from + begin, end - begin);
      };
      loops_.push_back(
          {{items, grain, run}, &columns_.at(target), &columns_.at(source), kernel == smooth});
    }
  }
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  [[nodiscard]] std::span<const ColumnLoop> loops() const { return loops_; }
  [[nodiscard]] bool has_same_bits(const Table& other) const { return columns_ == other.columns_; }

 private:
  std::array<Column, column_count> columns_;
  std::vector<ColumnLoop> loops_;
};

// Checking after each frame would empty the caches, so the frames are checked together.
Measures time_systems(const Run& run, const PrepareSystems& prepare, std::size_t items,
                      Kernel kernel, std::size_t grain) {
  const Table table{items, kernel, grain};
  std::size_t frames = 0;
  const Pass frame = prepare(table.loops());
  Measures measures = time_passes(run, 1, frame, [&frames] { ++frames; });

  const Table reference{items, kernel, grain};
  const Pass serial_frame = one_by_one({prepare_serially})(reference.loops());
  for (; frames != 0; --frames) serial_frame();
  check(table.has_same_bits(reference), "the same bits as on one thread");
  return measures;
}

template <auto workload>
Measures by_loops(const Run& run, const Looper& looper) {
  return workload(run, one_by_one(looper));
}

}  // namespace

PrepareSystems one_by_one(const Looper& looper) {
  return [looper](std::span<const ColumnLoop> loops) -> Pass {
    std::vector<Pass> passes;
    for (const ColumnLoop& each : loops) passes.push_back(looper.prepare(each.loop));
    return [passes] {
      for (const Pass& pass : passes) pass();
    };
  };
}

Measures light_systems(const Run& run, const PrepareSystems& prepare) {
  return time_systems(run, prepare, run.size_or(12, 1) * items_a_megabyte, blend, 4096);
}

Measures heavy_systems(const Run& run, const PrepareSystems& prepare) {
  return time_systems(run, prepare, run.size_or(4, 1) * items_a_megabyte, iterate, 256);
}

Measures neighbour_systems(const Run& run, const PrepareSystems& prepare) {
  return time_systems(run, prepare, run.size_or(12, 1) * items_a_megabyte, smooth, 4096);
}

void add_systems(Entries& entries, const std::string& variant,
                 const std::function<Measures(const Run&, LoopWorkload)>& host) {
  const auto add = [&](const std::string& name, LoopWorkload workload) {
    entries.push_back({variant.empty() ? name : name + '/' + variant,
                       [host, workload](const Run& run) { return host(run, workload); }});
  };
  add("systems", by_loops<light_systems>);
  add("heavy-systems", by_loops<heavy_systems>);
  add("neighbour-systems", by_loops<neighbour_systems>);
}

}  // namespace bench
