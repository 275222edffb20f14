#pragma once

#include <chrono>
#include <cstdint>

namespace takt::simulation {

using namespace std::chrono_literals;  // NOLINT(*-using-namespace, *-names-in-headers)

/// Virtual time. A plain access takes a fraction of a nanosecond.
using Time = std::chrono::duration<std::int64_t, std::pico>;

/// What the virtual machine charges. The figures are round ones for an x86-64 machine on Linux.
struct Costs {
  /// A load or store that finds its line in the core's cache, with the instructions around it.
  Time access{250};
  /// An atomic read-modify-write or a full fence, likewise.
  Time locked = 5ns;
  /// Getting a cache line that another core has. The line serves nobody else meanwhile.
  Time transfer = 70ns;
  /// The gap between two transfers of a line that nobody has written in between.
  Time copy = 10ns;

  /// How many transfers a core can await at once, for prefetches and stores.
  int transfers_in_flight = 12;

  Time pause = 30ns;
  Time ticks = 10ns;
  Time clock = 25ns;
  /// Yielding, or reading a thread's CPU clock.
  Time system_call = 400ns;
  /// Narrowing a thread's affinity mask, and restoring it.
  Time move = 2us;

  /// For the thread that goes to sleep, or gives its core to another.
  Time sleep = 1us;
  /// For the thread that wakes another, which then starts after `wake_latency`.
  Time wake = 2us;
  Time wake_latency = 8us;
  /// How long a thread keeps its core while another waits for one.
  Time time_slice = 3ms;

  /// `membarrier` costs its caller the first, plus the second for each running thread. Each of
  /// those loses the third.
  Time barrier = 2us;
  Time barrier_per_thread = 100ns;
  Time interrupt = 1us;
};

}  // namespace takt::simulation
