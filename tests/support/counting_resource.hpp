#pragma once

#include <atomic>
#include <cstddef>
#include <limits>
#include <memory_resource>

namespace takt::test {

/// Counts what a scheduler takes from the heap, and can refuse it.
class CountingResource final : public std::pmr::memory_resource {
 public:
  /// Successful allocations so far.
  [[nodiscard]] std::size_t allocations() const { return allocations_; }
  /// Bytes that have not been given back.
  [[nodiscard]] std::size_t live_bytes() const { return live_bytes_; }
  /// The most that `live_bytes` has been.
  [[nodiscard]] std::size_t peak_bytes() const { return peak_bytes_; }
  /// Whether two threads were ever inside it at once.
  [[nodiscard]] bool overlapped() const { return overlapped_; }

  /// Grants `count` more allocations, then throws `std::bad_alloc`, or aborts if it cannot throw.
  void fail_after(std::size_t count) { limit_ = allocations_ + count; }
  void stop_failing() { limit_ = unlimited; }

 private:
  class Visit;
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override;
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  std::atomic<std::size_t> allocations_ = 0;
  std::atomic<std::size_t> live_bytes_ = 0;
  std::atomic<std::size_t> peak_bytes_ = 0;
  std::atomic<std::size_t> limit_ = unlimited;
  std::atomic<int> visitors_ = 0;
  std::atomic<bool> overlapped_ = false;
};

}  // namespace takt::test
