#include "core/frame_history.hpp"

namespace takt::detail {

// If the last writer of the slot has been preempted for a whole lap, this frame is only counted.
void FrameHistory::add(Entry entry, bool is_late) noexcept {
  Slot& slot = ring_[count_.fetch_add(1, seq_cst) % ring_.size()];
  if (is_late) late_.fetch_add(1, seq_cst);
  const std::uint64_t version = slot.version.fetch_or(1, seq_cst);
  if (version % 2 != 0) return;
  slot.name.store(entry.name, seq_cst);
  slot.time.store(entry.time, seq_cst);
  slot.version.store(version + 2, seq_cst);
}

std::vector<FrameHistory::Entry> FrameHistory::latest() const {
  std::vector<Entry> entries;
  for (const Slot& slot : ring_) {
    const std::uint64_t version = slot.version.load(seq_cst);
    if (version == 0 || version % 2 != 0) continue;
    const Entry entry{slot.name.load(seq_cst), slot.time.load(seq_cst)};
    if (slot.version.load(seq_cst) == version) entries.push_back(entry);
  }
  return entries;
}

}  // namespace takt::detail
