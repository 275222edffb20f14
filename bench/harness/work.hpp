#pragma once

/// @file
/// Stand-ins for a task's real work. They are compiled once and never inlined, so every contestant
/// runs the same machine code.

#include <chrono>
#include <cstdint>

namespace bench {

/// How many steps of work this machine does in a nanosecond, at its best.
double measure_pace();
/// Fixes the pace. The driver gives every contestant the same one, and so the same work.
void set_pace(double steps_per_nanosecond);

/// A fixed amount of arithmetic. Unlike a wait for the clock, it stands still while its thread
/// does.
class Work {
 public:
  /// As much as takes `span` at the pace that was set.
  explicit Work(std::chrono::nanoseconds span);
  /// Does it, `times` over.
  void operator()(std::uint64_t times = 1) const;

 private:
  double steps_;
};

/// Adds to a sum of the calling thread's own, so that a task can prove it ran without sharing a
/// cache line with any other.
void tally(std::uint64_t amount);
/// What all threads have added since the last call. The tasks must have been waited for.
std::uint64_t take_tally();

/// The sum of the numbers from 1 to `n`.
constexpr std::uint64_t triangle(std::uint64_t n) { return n * (n + 1) / 2; }

}  // namespace bench
