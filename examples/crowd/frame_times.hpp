#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <vector>

namespace crowd {

/// Collects how long frames take, and prints progress and percentiles.
class FrameTimes {
 public:
  using Clock = std::chrono::steady_clock;

  /// `planned` is how many frames the run will have, if that is known.
  explicit FrameTimes(std::optional<std::size_t> planned) : planned_(planned) {}

  /// Records a frame that began at `start` and ends now. Prints progress about once a second.
  void record(Clock::time_point start);
  void print_percentiles() const;

 private:
  void print_progress();

  std::optional<std::size_t> planned_;
  std::vector<double> milliseconds_;
  std::size_t reported_ = 0;
  Clock::time_point last_report_ = Clock::now();
};

}  // namespace crowd
