#include "workloads/surprises.hpp"

#include <algorithm>
#include <array>

#include "harness/system.hpp"
#include "harness/timing.hpp"
#include "harness/work.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t items = 1024;

// How many of the items from `begin` up to `end` also lie from `first` up to `last`.
std::size_t overlap(std::size_t begin, std::size_t end, std::size_t first, std::size_t last) {
  return std::clamp(end, first, last) - std::clamp(begin, first, last);
}

Clock::duration time_and_check(const Pass& run_loop) {
  const Clock::duration time = time_once(run_loop);
  check(take_tally() == triangle(items), "every item runs once");
  return time;
}

}  // namespace

Measures spike(const Run& run, const Looper& looper) {
  const std::size_t light_runs = run.size_or(100, 3);
  const Work light{1ns};
  const Work heavy{std::chrono::nanoseconds{4ms} / (items / 2)};
  bool is_heavy = false;
  const Loop loop{items, 1, [&](std::size_t begin, std::size_t end) {
                    light(end - begin);
                    if (is_heavy) heavy(overlap(begin, end, items / 2, items));
                    tally(triangle(end) - triangle(begin));
                  }};
  const Pass run_loop = looper.prepare(loop);
  return sample_repeatedly(run, 1, [&] {
    is_heavy = false;
    for (std::size_t i = 0; i < light_runs; ++i) time_and_check(run_loop);
    is_heavy = true;
    return time_and_check(run_loop);
  });
}

Measures clustered(const Run& run, const Looper& looper) {
  constexpr std::size_t slow_items = 16;
  // At both ends, across the middle, and inside each half, on and off a power of two.
  constexpr std::array<std::size_t, 6> places{0, 128, 301, 504, 777, items - slow_items};
  const std::size_t repeats = run.size_or(7, 1);
  const Work quick{20ns};
  std::size_t first_slow = 0;
  const Loop loop{items, 1, [&](std::size_t begin, std::size_t end) {
                    quick(end - begin);
                    const auto slow = overlap(begin, end, first_slow, first_slow + slow_items);
                    for (std::size_t i = 0; i < slow; ++i) sleep_precisely(500us);
                    tally(triangle(end) - triangle(begin));
                  }};

  // Measured, since a sleep lasts longer than it was asked to.
  Samples serial;
  for (std::size_t i = 0; i < repeats; ++i) serial.add(time_and_check(prepare_serially(loop)));

  const Pass run_loop = looper.prepare(loop);
  time_and_check(run_loop);  // a warm-up
  std::array<Samples, places.size()> samples;
  const Clock::duration cpu_before = process_cpu_time();
  const std::size_t passes = repeats * places.size();
  for (std::size_t pass = 0; pass < passes; ++pass) {
    first_slow = places.at(pass % places.size());
    samples.at(pass % places.size()).add(time_and_check(run_loop));
  }
  const double cpu = nanoseconds(process_cpu_time() - cpu_before) / static_cast<double>(passes);
  return {{"time", std::ranges::max_element(samples, {}, &Samples::median)->median()},
          {"bound", serial.median() / std::min(run.threads, static_cast<int>(slow_items))},
          {"cpu", cpu}};
}

}  // namespace bench
