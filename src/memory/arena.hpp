#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <span>

#include "base/atomic.hpp"
#include "memory/heap.hpp"
#include "memory/slab.hpp"
#include "sync/gate.hpp"

namespace takt::detail {

class Runtime;

/// All the task memory of one scheduler. It outlives the scheduler until the last block is freed,
/// which is what lets a `Task` do so. As a memory resource, it serialises calls to the user's.
class Arena final : public std::pmr::memory_resource {
 public:
  struct Close {
    void operator()(Arena* arena) const noexcept { arena->close(); }
  };
  /// The scheduler's hold. Dropping it needs every heap to be out of use.
  using Owner = std::unique_ptr<Arena, Close>;

  static Owner make(Runtime* runtime, std::pmr::memory_resource& upstream);
  static Arena& of(const void* block) noexcept { return *Slab::of(block).arena; }

  /// Alive for whoever is inside `gate()`.
  [[nodiscard]] Runtime& runtime() const noexcept { return *runtime_; }
  [[nodiscard]] Gate& gate() noexcept { return gate_; }

  Heap& make_heap();

  // For heaps.

  /// All its blocks are free.
  Slab& make_slab(Heap& owner, std::size_t size_class);
  std::byte* allocate_unpooled(std::size_t size, std::size_t alignment);
  void free_unpooled(Slab& slab) noexcept;
  /// Counts a block that was freed after its heap had closed.
  void forget_block() noexcept { count_blocks(-1); }

 private:
  Arena(Runtime* runtime, std::pmr::memory_resource& upstream) noexcept
      : runtime_(runtime), upstream_(&upstream) {}
  ~Arena() override;

  void* do_allocate(std::size_t size, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t size, std::size_t alignment) override;
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  void close() noexcept;
  void count_blocks(std::int64_t change) noexcept;
  Slab& obtain(std::size_t size, std::size_t alignment);
  Slab& obtain_and_keep(std::size_t size);
  void give_back(const Slab& slab) noexcept;
  Slab& next_shared_slab();

  // Stands for all the pooled blocks until `close` has counted them.
  static constexpr std::int64_t while_open = std::int64_t{1} << 62;

  Gate gate_;
  Runtime* runtime_;
  Atomic<std::int64_t> blocks_in_use_{while_open};

  std::mutex mutex_;  // guards the rest
  std::pmr::memory_resource* upstream_;
  std::forward_list<Heap> heaps_;
  Slab* newest_allocation_ = nullptr;
  std::span<std::byte> spare_slabs_;
  std::size_t slabs_obtained_ = 0;
  std::size_t blocks_made_ = 0;
};

}  // namespace takt::detail
