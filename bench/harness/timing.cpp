#include "harness/timing.hpp"

#include <algorithm>
#include <cmath>

#include "harness/system.hpp"

namespace bench {
namespace {

// Longer runs are steadier; shorter ones keep a pair of contestants in the same machine weather.
constexpr std::chrono::milliseconds warm_up{30};
constexpr std::chrono::milliseconds measured{100};

struct Stretch {
  Samples samples;
  Clock::duration elapsed{};
  Clock::duration cpu{};
  Clock::duration verifying{};
};

Stretch sample_for(Clock::duration length, const std::function<Clock::duration()>& sample,
                   const Pass& verify) {
  Stretch stretch;
  const Clock::duration cpu_before = process_cpu_time();
  const Clock::time_point start = Clock::now();
  while (stretch.samples.size() == 0 || stretch.elapsed < length) {
    stretch.samples.add(sample());
    stretch.verifying += time_once(verify);
    stretch.elapsed = Clock::now() - start;
  }
  stretch.cpu = process_cpu_time() - cpu_before;
  return stretch;
}

Measures measure(const Run& run, double units, const std::function<Clock::duration()>& sample,
                 const Pass& verify) {
  Stretch stretch = sample_for(run.smoke ? Clock::duration{} : warm_up, sample, verify);
  // A pass that alone outlasts the whole allowance was its own warm-up.
  if (run.smoke || stretch.elapsed < 2 * measured) {
    stretch = sample_for(run.smoke ? Clock::duration{} : measured, sample, verify);
  }
  const double cpu = nanoseconds(stretch.cpu - stretch.verifying);
  return {{"time", stretch.samples.median() / units},
          {"p99", stretch.samples.quantile(0.99) / units},
          {"cpu", cpu / static_cast<double>(stretch.samples.size()) / units}};
}

}  // namespace

double Samples::quantile(double share) const {
  std::vector<double> sorted = values_;
  std::ranges::sort(sorted);
  const auto rank = static_cast<std::size_t>(std::ceil(share * static_cast<double>(size())));
  return sorted.at(std::max<std::size_t>(rank, 1) - 1);
}

Measures sample_repeatedly(const Run& run, double units,
                           const std::function<Clock::duration()>& sample) {
  return measure(run, units, sample, [] {});
}

Measures time_passes(const Run& run, double units, const Pass& pass, const Pass& verify) {
  return measure(run, units, [&] { return time_once(pass); }, verify);
}

Measures time_steps(int count, const Pass& step) {
  Samples samples;
  const Clock::duration cpu_before = process_cpu_time();
  for (int i = 0; i < count; ++i) samples.add(time_once(step));
  return {{"time", samples.median()},
          {"cpu", nanoseconds(process_cpu_time() - cpu_before) / count}};
}

Clock::duration time_once(const Pass& pass) {
  const Clock::time_point start = Clock::now();
  pass();
  return Clock::now() - start;
}

}  // namespace bench
