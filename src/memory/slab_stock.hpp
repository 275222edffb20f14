#pragma once

#include <cstddef>
#include <cstdint>

#include "base/linked_list.hpp"
#include "base/recent_peak.hpp"
#include "memory/slab.hpp"

namespace takt::detail {

/// An arena's regions for slabs of one size: which slabs are spare, and how many are worth keeping.
/// It calls no memory resource, and the arena's mutex guards it.
class SlabStock {
 public:
  /// For the slabs of that size class. All the classes that share a slab among blocks use one
  /// stock.
  explicit SlabStock(std::size_t size_class = 0) noexcept;

  [[nodiscard]] std::size_t region_bytes() const noexcept { return per_region_ * slab_bytes_; }
  [[nodiscard]] std::size_t held_bytes() const noexcept { return held_ * slab_bytes_; }
  [[nodiscard]] std::size_t spare() const noexcept { return held_ - in_use_; }
  /// How many slabs a small stock adds when it has none to spare.
  [[nodiscard]] std::size_t least_growth() const noexcept;
  /// How many this stock adds, at its present size.
  [[nodiscard]] std::size_t growth() const noexcept;

  void add(Region& region) noexcept;

  /// A new header in a spare slab, with only its region set. Needs `spare() != 0`.
  Slab& take() noexcept;
  void put_back(Slab& slab) noexcept;

  /// Decides from the recent use how many slabs to keep.
  void end_period() noexcept;
  /// Removes a region that is unused and beyond that number, or gives null if there is none.
  Region* take_surplus() noexcept;
  /// Removes any region, or gives null if there is none.
  Region* take_any() noexcept;

 private:
  LinkedList<Region>& list_of(const Region& region) noexcept;
  void set_spare(Region& region, std::uint32_t spare) noexcept;
  [[nodiscard]] std::uint32_t all_spare() const noexcept { return (1U << per_region_) - 1; }

  std::size_t slab_bytes_;
  std::size_t per_region_;

  LinkedList<Region> unused_;
  LinkedList<Region> partly_used_;
  LinkedList<Region> full_;

  // These count slabs.
  std::size_t held_ = 0;
  std::size_t in_use_ = 0;
  std::size_t to_keep_ = 0;
  RecentPeak peak_;
};

}  // namespace takt::detail
