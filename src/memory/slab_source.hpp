#pragma once

#include <cstddef>

#include "memory/slab.hpp"

namespace takt::detail {

/// What a heap needs of its arena. Any thread may call these, holding no heap's lock.
class SlabSource {
 public:
  SlabSource(const SlabSource&) = delete;
  SlabSource& operator=(const SlabSource&) = delete;

  /// A slab whose blocks are all free. Throws what the memory resource throws.
  virtual Slab& take_slab(Heap& owner, std::size_t size_class) = 0;
  /// Takes slabs whose blocks are all free.
  virtual void put_back(SlabList slabs) noexcept = 0;

  /// A block that no heap owns. Throws what the memory resource throws.
  virtual std::byte* allocate_unpooled(std::size_t size, std::size_t alignment) = 0;
  virtual void free_unpooled(Slab& slab) noexcept = 0;

  /// Counts a block that was freed after its heap had closed.
  virtual void forget_block() noexcept = 0;

 protected:
  SlabSource() = default;
  ~SlabSource() = default;
};

}  // namespace takt::detail
