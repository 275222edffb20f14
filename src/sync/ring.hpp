#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>

#include "sync/atomic.hpp"
#include "sync/cpu.hpp"

namespace takt::detail {

/// The slots of a `Deque`. A ring owns those that it has replaced, as a slow thief may still read
/// them.
template <class T>
class alignas(cache_line) Ring {
 public:
  /// Positions count modulo 2^32.
  using Index = std::uint32_t;

  /// `capacity` is a power of two. Throws what `memory` throws.
  static Ring* make(std::pmr::memory_resource& memory, Index capacity, Ring* older) {
    auto* const ring =
        ::new (memory.allocate(bytes(capacity), cache_line)) Ring{memory, capacity, older};
    for (Index at = 0; at < capacity; ++at) std::construct_at(ring->slots() + at, nullptr);
    return ring;
  }

  static void destroy(Ring* ring) noexcept {
    while (ring != nullptr) {
      Ring* const older = ring->older_;
      std::destroy_n(ring->slots(), ring->capacity_);
      ring->memory_->deallocate(ring, bytes(ring->capacity_), cache_line);
      ring = older;
    }
  }

  [[nodiscard]] Index capacity() const noexcept { return capacity_; }
  [[nodiscard]] Atomic<T*>* slots() noexcept { return reinterpret_cast<Atomic<T*>*>(this + 1); }
  [[nodiscard]] Atomic<T*>& slot(Index index) noexcept { return slots()[index & (capacity_ - 1)]; }

 private:
  Ring(std::pmr::memory_resource& memory, Index capacity, Ring* older) noexcept
      : memory_(&memory), older_(older), capacity_(capacity) {}

  static std::size_t bytes(Index capacity) noexcept {
    return sizeof(Ring) + capacity * sizeof(Atomic<T*>);
  }

  std::pmr::memory_resource* memory_;
  Ring* older_;
  Index capacity_;
};

}  // namespace takt::detail
