#pragma once

#include <chrono>
#include <cstddef>
#include <vector>

#include "harness/contest.hpp"

namespace bench {

using Clock = std::chrono::steady_clock;

/// Two lines, since some CPUs fetch them in pairs.
inline constexpr std::size_t cache_line = 128;

/// A span in nanoseconds.
inline double nanoseconds(Clock::duration span) {
  return std::chrono::duration<double, std::nano>(span).count();
}

/// Timings of one thing, and their order statistics in nanoseconds.
class Samples {
 public:
  void add(Clock::duration span) { values_.push_back(nanoseconds(span)); }
  [[nodiscard]] std::size_t size() const { return values_.size(); }
  /// The smallest sample that at least `share` of them do not exceed.
  [[nodiscard]] double quantile(double share) const;
  [[nodiscard]] double least() const { return quantile(0); }
  [[nodiscard]] double median() const { return quantile(0.5); }

 private:
  std::vector<double> values_;
};

/// Repeats `sample`, which returns the time that counts, for a short while. Those that begin during
/// the warm-up are dropped, unless there are no others. Gives the median `time`, its `p99`, and the
/// process's mean `cpu` time for a whole call, each divided by `units`.
Measures sample_repeatedly(const Run& run, double units,
                           const std::function<Clock::duration()>& sample);

/// Like `sample_repeatedly`, timing all of `pass`. After each comes `verify`, which does not count.
Measures time_passes(const Run& run, double units, const Pass& pass, const Pass& verify);

/// For a simulation, whose steps differ and so must be the same ones for every contestant. Gives
/// their median `time` and mean `cpu` time.
Measures time_steps(int count, const Pass& step);

/// How long one call takes.
Clock::duration time_once(const Pass& pass);

}  // namespace bench
