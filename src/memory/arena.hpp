#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <memory_resource>
#include <mutex>

#include "base/atomic.hpp"
#include "memory/heap.hpp"
#include "memory/slab.hpp"
#include "memory/slab_source.hpp"
#include "memory/slab_stock.hpp"
#include "sync/gate.hpp"

namespace takt::detail {

class Runtime;

/// All the task memory of one scheduler. It outlives the scheduler until the last block is freed,
/// which is what lets a `Task` do so. As a memory resource, it serialises calls to the user's.
class Arena final : public SlabSource, public std::pmr::memory_resource {
 public:
  struct Close {
    void operator()(Arena* arena) const noexcept { arena->close(); }
  };
  /// The scheduler's reference. No thread may be using a heap when it is dropped.
  using Owner = std::unique_ptr<Arena, Close>;

  /// In a real-time scheduler each heap is stocked as it is made, and only its owner ever locks it.
  enum class Heaps : std::uint8_t { trimmed, stocked };

  static Owner make(Runtime* runtime, std::pmr::memory_resource& upstream,
                    Heaps heaps = Heaps::trimmed);
  static Arena& of(const void* block) noexcept {
    return static_cast<Arena&>(*Slab::of(block).source);  // NOLINT(*-static-cast-downcast)
  }

  /// The runtime is alive for a thread that has entered `gate()`.
  [[nodiscard]] Runtime& runtime() const noexcept { return *runtime_; }
  [[nodiscard]] Gate& gate() noexcept { return gate_; }

  [[nodiscard]] bool stocks_heaps() const noexcept { return stocks_heaps_; }
  Heap& make_heap();

  /// Call it once a trim period, after trimming the heaps. It decides how many spare slabs to keep.
  void end_period() noexcept;
  /// Returns one region beyond that to the memory resource. False if there is none.
  [[nodiscard]] bool trim_some() noexcept;

 private:
  Arena(Runtime* runtime, std::pmr::memory_resource& upstream, Heaps heaps) noexcept;
  ~Arena() override;

  Slab& take_slab(Heap& owner, std::size_t size_class) override;
  void put_back(SlabList slabs) noexcept override;
  std::byte* allocate_unpooled(std::size_t size, std::size_t alignment) override;
  void free_unpooled(Slab& slab) noexcept override;
  void forget_block() noexcept override { count_blocks(-1); }

  void* do_allocate(std::size_t size, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t size, std::size_t alignment) override;
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  void close() noexcept;
  void count_blocks(std::int64_t change) noexcept;
  [[nodiscard]] bool reclaim(std::unique_lock<std::mutex>& lock, const SlabStock& stock) noexcept;

  // These need the mutex.
  SlabStock& stock_for(std::size_t size_class) noexcept;
  Slab& obtain(std::size_t size, std::size_t alignment);
  void give_back(const Region& region) noexcept;

  static constexpr std::size_t last_shared_class = SizeClass::of(SizeClass::largest_shared);

  // A bias in `blocks_in_use_`, which keeps that above zero until `close` has counted the pooled
  // blocks.
  static constexpr std::int64_t while_open = std::int64_t{1} << 62;

  Gate gate_;
  Runtime* runtime_;
  bool stocks_heaps_;
  Atomic<std::int64_t> blocks_in_use_{while_open};

  std::mutex mutex_;  // guards the rest
  std::pmr::memory_resource* upstream_;
  std::forward_list<Heap> heaps_;
  std::array<SlabStock, SizeClass::count - last_shared_class> stocks_;
};

}  // namespace takt::detail
