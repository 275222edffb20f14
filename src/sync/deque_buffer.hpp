#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <utility>

#include "base/atomic.hpp"
#include "base/cpu.hpp"

namespace takt::detail {

/// The slots of a `Deque`. Buffers that the deque has replaced wait in a chain until no thief reads
/// them.
template <class T>
class alignas(cache_line) DequeBuffer {
 public:
  /// Positions count modulo 2^32.
  using Index = std::uint32_t;

  /// `capacity` is a power of two. Throws what `memory` throws.
  static DequeBuffer* make(std::pmr::memory_resource& memory, Index capacity) {
    auto* const buffer =
        ::new (memory.allocate(bytes(capacity), cache_line)) DequeBuffer{memory, capacity};
    for (Index at = 0; at < capacity; ++at) std::construct_at(buffer->slots() + at, nullptr);
    return buffer;
  }

  /// Destroys a chain, which may be empty.
  static void destroy(DequeBuffer* buffer) noexcept {
    while (buffer != nullptr) {
      DequeBuffer* const older = buffer->older_;
      std::destroy_n(buffer->slots(), buffer->capacity_);
      buffer->memory_->deallocate(buffer, bytes(buffer->capacity_), cache_line);
      buffer = older;
    }
  }

  void add_to(DequeBuffer*& chain) noexcept { older_ = std::exchange(chain, this); }

  [[nodiscard]] Index capacity() const noexcept { return capacity_; }
  [[nodiscard]] Atomic<T*>* slots() noexcept { return reinterpret_cast<Atomic<T*>*>(this + 1); }
  [[nodiscard]] Atomic<T*>& slot(Index index) noexcept { return slots()[index & (capacity_ - 1)]; }

 private:
  DequeBuffer(std::pmr::memory_resource& memory, Index capacity) noexcept
      : memory_(&memory), capacity_(capacity) {}

  static std::size_t bytes(Index capacity) noexcept {
    return sizeof(DequeBuffer) + capacity * sizeof(Atomic<T*>);
  }

  std::pmr::memory_resource* memory_;
  DequeBuffer* older_ = nullptr;
  Index capacity_;
};

}  // namespace takt::detail
