#include "memory/slab_stock.hpp"

#include <algorithm>
#include <bit>
#include <new>

#include "base/tuning.hpp"

namespace takt::detail {

SlabStock::SlabStock(std::size_t size_class) noexcept
    : slab_bytes_(Slab::bytes_for(size_class)),
      per_region_(slab_bytes_ == Slab::bytes ? tuning::slabs_per_region : 1) {}

// Small slabs are obtained ahead of need, so that a thread which first meets some size of task late
// in a run does not allocate then.
std::size_t SlabStock::least_growth() const noexcept {
  return per_region_ == 1 ? 1 : tuning::least_slabs_at_once;
}

std::size_t SlabStock::growth() const noexcept {
  return std::max(least_growth(), held_ / tuning::growth_divisor);
}

void SlabStock::add(Region& region) noexcept {
  region.spare = all_spare();
  unused_.add(region);
  held_ += per_region_;
  to_keep_ = held_;
}

// Regions that are in use come first, so that the unused ones can be returned.
Slab& SlabStock::take() noexcept {
  Region& region = *(partly_used_.newest() != nullptr ? partly_used_ : unused_).newest();
  const auto index = static_cast<std::size_t>(std::countr_zero(region.spare));
  set_spare(region, region.spare & (region.spare - 1));
  peak_.note(++in_use_);
  return *::new (region.memory + index * slab_bytes_) Slab{.region = &region};
}

void SlabStock::put_back(Slab& slab) noexcept {
  Region& region = *slab.region;
  const std::size_t index = static_cast<std::size_t>(slab.begin() - region.memory) / slab_bytes_;
  set_spare(region, region.spare | 1U << index);
  --in_use_;
}

void SlabStock::end_period() noexcept {
  const std::size_t peak = peak_.end_period(in_use_);
  to_keep_ = peak + peak / 2 + tuning::spare_bytes_kept / slab_bytes_;
}

Region* SlabStock::take_surplus() noexcept {
  return unused_.newest() != nullptr && held_ >= to_keep_ + per_region_ ? take_any() : nullptr;
}

Region* SlabStock::take_any() noexcept {
  for (LinkedList<Region>* const list : {&unused_, &partly_used_, &full_}) {
    if (Region* const region = list->newest()) {
      list->remove(*region);
      held_ -= per_region_;
      return region;
    }
  }
  return nullptr;
}

LinkedList<Region>& SlabStock::list_of(const Region& region) noexcept {
  if (region.spare == 0) return full_;
  return region.spare == all_spare() ? unused_ : partly_used_;
}

void SlabStock::set_spare(Region& region, std::uint32_t spare) noexcept {
  list_of(region).remove(region);
  region.spare = spare;
  list_of(region).add(region);
}

}  // namespace takt::detail
