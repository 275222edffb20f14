#pragma once

// Virtual threads on virtual cores. Each thread has its own clock, and the one that is furthest
// behind runs, so what threads do to each other happens in the order of virtual time.

#include <cstdint>
#include <functional>

#include "machine/costs.hpp"

namespace takt::simulation {

inline constexpr int most_cores = 64;

/// Runs `main` on the first thread of a machine, until all its threads have ended. Once a process.
void run_machine(int cores, const Costs& costs, std::function<void()> main);

/// The running thread's state, which every access reads.
struct Processor {
  bool is_on = false;  ///< False outside `run_machine`.
  int core = 0;
  int cores = 0;
  Time now{};
  Time stores_done{};  ///< When the stores that it has not waited for will have their lines.
  Time next_event{};   ///< The clock of the thread that is due next.
  Costs costs;
};
inline constinit Processor processor;

// The rest is for the machine's threads.

inline void spend(Time time) noexcept { processor.now += time; }
/// Lets the threads that are behind the caller run until they have passed it.
void let_others_catch_up() noexcept;

enum class ThreadId : std::uint64_t {};

[[nodiscard]] ThreadId this_thread_id() noexcept;
ThreadId start_thread(std::function<void()> main);
void join_thread(ThreadId id) noexcept;
void at_thread_exit(void (*hook)() noexcept) noexcept;

/// Gives up the core until `wake` is called with the same address, or until `deadline`.
void sleep_on(const void* address, Time deadline = Time::max()) noexcept;
void wake(const void* address, int most_threads) noexcept;
/// Gives the core to a thread that is waiting for one, if any.
void yield() noexcept;

/// A clock that stands still while that thread has no core.
[[nodiscard]] Time cpu_clock_of(ThreadId id) noexcept;
/// Another program takes the core of that thread, which is not the caller, for so long.
void preempt(ThreadId id, Time time) noexcept;
/// What `membarrier` does.
void interrupt_running_threads() noexcept;

}  // namespace takt::simulation
