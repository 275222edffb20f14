#pragma once

// What the code under test is linked with in place of a processor and an OS. It hides Relacy,
// whose macros would break other headers.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <source_location>

namespace takt::model {

using Word = std::uint64_t;
using Where = std::source_location;

enum class Order : std::uint8_t { relaxed, acquire, release, acq_rel, seq_cst };

/// One ordering in the source. `call` is the function that it is given to, or "failure" for the
/// second ordering of a compare-and-exchange.
struct Site {
  const char* call;
  Order order;
  Where where;
};

/// The order that `site` has in this run: its own, unless it is the one being weakened.
Order order_at(const Site& site) noexcept;

// Atomics. Another thread may run at each of these, but not between `begin_update` and its end.

struct Variable {
  void* address;
  std::size_t size;
};

void construct(void* address) noexcept;
Word load(Variable variable, const Site& site) noexcept;
void store(Variable variable, Word value, const Site& site) noexcept;
/// Returns the newest value.
Word begin_update(Variable variable) noexcept;
void end_update(Variable variable, Word value, const Site& site) noexcept;
void abandon_update(Variable variable, const Site& site) noexcept;
void fence(const Site& site) noexcept;
/// As if every thread ran a fence wherever it is, between two of the caller's.
void fence_every_thread() noexcept;
/// An acq_rel update that changes nothing.
void synchronize(void* address) noexcept;

// Plain memory. `code` is the instruction to blame.

enum class Access : std::uint8_t { read, write };

void access(const void* address, Access kind, const void* code) noexcept;
/// Null outside an execution.
void* allocate(std::size_t size, std::size_t alignment) noexcept;
/// False if `allocate` did not give it.
bool deallocate(void* block, const void* code) noexcept;
/// A pooled block has been freed: that is a write, and the end of its atomics.
void recycle(const void* block, std::size_t size) noexcept;

// Threads.

/// How many an execution can have, from first to last. More make every step slower.
inline constexpr int most_threads = 6;

[[nodiscard]] bool is_executing() noexcept;
[[nodiscard]] bool can_start_thread() noexcept;
int start_thread(void (*main)(void*), void* argument) noexcept;
void join_thread(int thread) noexcept;
[[nodiscard]] int thread_number() noexcept;
void at_thread_exit(void (*hook)() noexcept) noexcept;
void yield() noexcept;
/// Neither orders any memory. A sleep may end for no reason; false if it has timed out.
bool sleep_on(const void* address, bool may_time_out) noexcept;
void wake_all(const void* address) noexcept;
/// A clock that starts again with each execution.
[[nodiscard]] std::int64_t& nanoseconds() noexcept;

// Executions.

/// Any number below `limit`.
unsigned choose(unsigned limit) noexcept;
/// Fails the execution unless `condition` holds.
void expect(bool condition, Where where = Where::current()) noexcept;

struct Failure {
  std::uint64_t execution;
  const char* reason;  // until the next `explore`
};

/// Runs `body` again and again, under other schedules and with other values for its loads. The same
/// call always tries the same ones. With `trace`, it prints the steps of a failure.
std::optional<Failure> explore(void (*body)(), std::uint64_t executions, bool trace);

}  // namespace takt::model
