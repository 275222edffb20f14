#include "core/frame_history.hpp"

#include <algorithm>

namespace takt::detail {

void FrameHistory::add(const Entry& entry, bool is_late) noexcept {
  count_.fetch_add(1, seq_cst);
  if (is_late) late_.fetch_add(1, seq_cst);
  Series* const series = series_of(entry.name);
  if (series == nullptr) return add_to_shared(entry);
  series->times[series->count.fetch_add(1, seq_cst) % series->times.size()].store(
      std::max(entry.time, os::Clock::duration{1}), seq_cst);
}

// A series that another thread is naming may get this very name, so no later one is claimed.
FrameHistory::Series* FrameHistory::series_of(const ShortName& name) noexcept {
  using enum Series::Claim;
  for (Series& series : series_) {
    Series::Claim claim = series.claim.load(seq_cst);
    if (claim == vacant && series.claim.compare_exchange_strong(claim, being_named, seq_cst)) {
      series.name = name;
      series.claim.store(named, seq_cst);
      return &series;
    }
    if (claim != named) break;
    if (series.name == name) return &series;
  }
  return nullptr;
}

// If the last writer of the slot has been preempted for a whole lap, this frame is only counted.
void FrameHistory::add_to_shared(const Entry& entry) noexcept {
  Slot& slot = shared_[shared_count_.fetch_add(1, seq_cst) % shared_.size()];
  const std::uint64_t version = slot.version.fetch_or(1, seq_cst);
  if (version % 2 != 0) return;
  slot.name.store(entry.name, seq_cst);
  slot.time.store(entry.time, seq_cst);
  slot.version.store(version + 2, seq_cst);
}

std::vector<FrameHistory::Entry> FrameHistory::latest() const {
  std::vector<Entry> entries;
  for (const Series& series : series_) {
    if (series.claim.load(seq_cst) != Series::Claim::named) break;
    for (const Atomic<os::Clock::duration>& each : series.times) {
      const os::Clock::duration time = each.load(seq_cst);
      if (time != os::Clock::duration::zero()) entries.push_back({series.name, time});
    }
  }
  for (const Slot& slot : shared_) {
    const std::uint64_t version = slot.version.load(seq_cst);
    if (version == 0 || version % 2 != 0) continue;
    const Entry entry{slot.name.load(seq_cst), slot.time.load(seq_cst)};
    if (slot.version.load(seq_cst) == version) entries.push_back(entry);
  }
  return entries;
}

}  // namespace takt::detail
