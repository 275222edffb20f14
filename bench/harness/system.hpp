#pragma once

/// @file
/// What the benchmark asks of the OS. It does not go through takt, so that every contestant is
/// measured by the same ruler.

#include <chrono>
#include <cstddef>

namespace bench {

/// How many CPUs the process was launched on.
int usable_cpus();

/// The CPU time of all the process's threads. That of other running threads may lag by a tick.
std::chrono::nanoseconds process_cpu_time();

/// The CPU time of the calling thread.
std::chrono::nanoseconds thread_cpu_time();

/// Gives the calling thread the priority that JACK gives its clients. False if that is refused.
bool become_realtime();

/// How often the process's other threads have gone to sleep. Each wake-up ends in one more.
long sleeps_of_other_threads();

/// The memory that the process has touched and still holds.
std::size_t resident_bytes();

/// The nanoseconds that a write takes from the first usable CPU to the second; 0 with only one.
double cross_cpu_latency();

/// Sleeps, with the calling thread's timer slack at its least. It stands in for computing in a
/// *dilated* workload, which can so use more threads than there are CPUs.
void sleep_precisely(std::chrono::nanoseconds span);

/// Lets the calling thread use every CPU that the process was launched on.
void use_every_cpu();

}  // namespace bench
