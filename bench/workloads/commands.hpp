#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

#include "harness/contest.hpp"
#include "harness/timing.hpp"

namespace bench {

/// What the consuming thread does with commands: it checks that each producer's come in order.
class Device {
 public:
  Device(std::size_t producers, std::size_t commands);

  void execute(std::uint32_t producer, std::uint32_t number);
  /// Sleeps until all the commands have been executed, then starts afresh.
  void await_all();

 private:
  // The consumer's.
  alignas(cache_line) std::vector<std::uint32_t> next_;
  std::size_t commands_;
  std::size_t executed_ = 0;

  alignas(cache_line) std::mutex mutex_;
  std::condition_variable changed_;
  bool finished_ = false;
};

/// A closure of two words, as a small lambda would be.
struct Command {
  Device* device = nullptr;
  std::uint32_t producer = 0;
  std::uint32_t number = 0;

  void operator()() const { device->execute(producer, number); }
};

/// Posts `count` commands, one by one, to a thread that executes them. They are copies of `first`
/// with rising numbers.
using PostCommands = std::function<void(Command first, std::uint32_t count)>;

/// A million commands from `run.size` threads, by default one. Gives the time a command, from the
/// first post until the last has been executed.
Measures commands(const Run& run, const PostCommands& post);

}  // namespace bench
