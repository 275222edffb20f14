#pragma once

// The machine's memory: which cores have each cache line, and what it costs to get one.

#include <cstddef>
#include <cstdint>
#include <vector>

namespace takt::simulation {

inline constexpr std::size_t line_size = 64;

/// Whole cache lines, at the same addresses in every run. They are never used again.
[[nodiscard]] void* allocate(std::size_t size, std::size_t alignment) noexcept;
[[nodiscard]] bool is_allocated_here(const void* block) noexcept;

/// An address in the program's code.
enum class Site : std::uintptr_t {};

// The running thread calls these just before the access itself.

void load(const void* address) noexcept;
/// The thread goes on without waiting for the line, until its next `fence` or `update`.
void store(const void* address, Site site) noexcept;
/// An atomic read-modify-write.
void update(const void* address, Site site) noexcept;
void fence() noexcept;
void prefetch_for_load(const void* address) noexcept;
void prefetch_for_store(const void* address) noexcept;
/// Comes before an atomic access, which might otherwise be far out of order.
void keep_in_step() noexcept;

/// One turn of a spin loop.
void pause() noexcept;
/// The thread's clock, in nanoseconds.
[[nodiscard]] std::uint64_t read_ticks() noexcept;

/// What has happened to one cache line.
struct LineCounts {
  Site writer{};  ///< The code that last took it from another core to write it.
  std::uint32_t transfers = 0;
  std::uint32_t handovers = 0;   ///< Transfers to a writer other than the last one.
  std::int64_t picoseconds = 0;  ///< That threads have waited for it.
};

/// The lines that have been transferred since the last call.
[[nodiscard]] std::vector<LineCounts> take_line_counts();

}  // namespace takt::simulation
