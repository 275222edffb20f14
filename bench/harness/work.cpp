#include "harness/work.hpp"

#include <atomic>
#include <deque>
#include <mutex>

#include "harness/timing.hpp"

namespace bench {
namespace {

struct alignas(cache_line) Sum {
  std::atomic<std::uint64_t> value{0};
};

double pace = 1;
std::mutex sums_mutex;
std::deque<Sum> sums;
std::uint64_t taken = 0;
thread_local Sum* own_sum = nullptr;
thread_local volatile std::uint64_t churned = 1;

// Each step needs the last, also across calls, so neither compiler nor CPU can overlap them.
[[gnu::noinline]] void churn(std::uint64_t steps) {
  std::uint64_t state = churned;
  for (std::uint64_t step = 0; step < steps; ++step) {
    state = (state ^ (state >> 29U)) * 0x9E3779B97F4A7C15U;
  }
  churned = state;
}

}  // namespace

double measure_pace() {
  constexpr std::uint64_t steps = 100'000;
  constexpr int trials = 50;
  Samples samples;
  for (int trial = 0; trial < trials; ++trial) samples.add(time_once([] { churn(steps); }));
  return steps / samples.least();
}

void set_pace(double steps_per_nanosecond) { pace = steps_per_nanosecond; }

Work::Work(std::chrono::nanoseconds span) : steps_(nanoseconds(span) * pace) {}

void Work::operator()(std::uint64_t times) const {
  churn(static_cast<std::uint64_t>(steps_ * static_cast<double>(times)));
}

void tally(std::uint64_t amount) {
  if (own_sum == nullptr) {
    const std::scoped_lock lock{sums_mutex};
    own_sum = &sums.emplace_back();
  }
  // Relaxed: one writer, and the contestant's own wait is what must make it visible.
  own_sum->value.store(own_sum->value.load(std::memory_order_relaxed) + amount,
                       std::memory_order_relaxed);
}

std::uint64_t take_tally() {
  const std::scoped_lock lock{sums_mutex};
  std::uint64_t total = 0;
  for (const Sum& sum : sums) total += sum.value;
  const std::uint64_t fresh = total - taken;
  taken = total;
  return fresh;
}

}  // namespace bench
