#include "frame_times.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <span>

namespace crowd {
namespace {

constexpr std::chrono::seconds report_interval{1};

}  // namespace

void FrameTimes::record(Clock::time_point start) {
  const Clock::time_point now = Clock::now();
  milliseconds_.push_back(std::chrono::duration<double, std::milli>(now - start).count());
  if (now - last_report_ >= report_interval || milliseconds_.size() == planned_) {
    print_progress();
    last_report_ = now;
  }
}

// A line each time, as redrawing one line would wipe out a command that is being typed.
void FrameTimes::print_progress() {
  const std::span recent = std::span{milliseconds_}.subspan(reported_);
  const double total = std::accumulate(recent.begin(), recent.end(), 0.0);
  reported_ = milliseconds_.size();
  std::printf("frame %zu", reported_);
  if (planned_) std::printf("/%zu", *planned_);
  std::printf(": %.2f ms a frame\n", total / static_cast<double>(recent.size()));
  std::fflush(stdout);
}

void FrameTimes::print_percentiles() const {
  if (milliseconds_.empty()) return;
  std::vector<double> sorted = milliseconds_;
  std::ranges::sort(sorted);
  // By nearest rank: the shortest time that at least `percent` of the frames kept to.
  const auto percentile = [&](std::size_t percent) {
    return sorted[(sorted.size() * percent + 99) / 100 - 1];
  };
  std::printf("frame time (ms): p50 %.2f  p90 %.2f  p99 %.2f  max %.2f\n", percentile(50),
              percentile(90), percentile(99), percentile(100));
}

}  // namespace crowd
