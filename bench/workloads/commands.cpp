#include "workloads/commands.hpp"

#include <algorithm>
#include <thread>

namespace bench {

// The padding keeps the counters off any line that a producer uses.
Device::Device(std::size_t producers, std::size_t commands)
    : next_(producers + (2 * cache_line)), commands_(commands) {}

void Device::execute(std::uint32_t producer, std::uint32_t number) {
  if (next_[cache_line + producer]++ != number) check(false, "each producer's commands in order");
  if (++executed_ < commands_) return;
  executed_ = 0;
  std::ranges::fill(next_, 0);
  const std::scoped_lock lock{mutex_};
  finished_ = true;
  changed_.notify_one();
}

void Device::await_all() {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [this] { return finished_; });
  finished_ = false;
}

Measures commands(const Run& run, const PostCommands& post) {
  const auto producers = static_cast<std::uint32_t>(std::max<std::size_t>(run.size, 1));
  const std::uint32_t each = std::max((run.smoke ? 10'000U : 1'000'000U) / producers, 1U);
  const std::size_t total = std::size_t{each} * producers;
  Device device{producers, total};
  const auto pass = [&] {
    std::vector<std::thread> others;
    for (std::uint32_t producer = 1; producer < producers; ++producer) {
      others.emplace_back([&, producer] { post({&device, producer}, each); });
    }
    post({&device, 0}, each);
    for (std::thread& other : others) other.join();
    device.await_all();
  };
  return time_passes(run, static_cast<double>(total), pass, [] {});
}

}  // namespace bench
