#pragma once

#include <cstddef>
#include <functional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "memory/heap.hpp"

namespace takt::detail {

/// Lets a standard container draw on a thread's heap, so that a steady frame allocates nothing.
/// Only that thread may change the container.
template <class T>
class HeapAllocator {
 public:
  using value_type = T;

  HeapAllocator(Heap& heap) noexcept : heap_(&heap) {}  // NOLINT(*-explicit-*)
  template <class U>
  HeapAllocator(const HeapAllocator<U>& other) noexcept  // NOLINT(*-explicit-*)
      : heap_(&other.heap()) {}

  [[nodiscard]] T* allocate(std::size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    return reinterpret_cast<T*>(heap_->allocate(count * sizeof(T), alignof(T)));
  }
  void deallocate(T* items, std::size_t /*count*/) noexcept {
    heap_->free(reinterpret_cast<std::byte*>(items));
  }

  [[nodiscard]] Heap& heap() const noexcept { return *heap_; }
  friend bool operator==(const HeapAllocator&, const HeapAllocator&) = default;

 private:
  Heap* heap_;
};

template <class T>
using HeapVector = std::vector<T, HeapAllocator<T>>;

template <class Key, class Value, class Hash = std::hash<Key>>
using HeapMap = std::unordered_map<Key, Value, Hash, std::equal_to<>,
                                   HeapAllocator<std::pair<const Key, Value>>>;

}  // namespace takt::detail
