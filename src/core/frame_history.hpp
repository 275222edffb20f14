#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/atomic.hpp"
#include "os/os.hpp"
#include "takt/stats.hpp"

namespace takt::detail {

/// How many frames have ended, and how long the latest took. Any threads may add and read at once,
/// and none of them ever waits for another.
class FrameHistory {
 public:
  struct Entry {
    const char* name = nullptr;
    os::Clock::duration time{};
  };

  void add(Entry entry, bool is_late) noexcept;

  [[nodiscard]] std::uint64_t count() const noexcept { return count_.load(seq_cst); }
  /// No more than a later `count`.
  [[nodiscard]] std::uint64_t late() const noexcept { return late_.load(seq_cst); }
  /// In no order. It leaves out an entry that is being written.
  [[nodiscard]] std::vector<Entry> latest() const;

 private:
  struct Slot {
    Atomic<std::uint64_t> version{0};  // 0 at first, and odd while a thread writes the rest
    Atomic<const char*> name{nullptr};
    Atomic<os::Clock::duration> time{};
  };

  Atomic<std::uint64_t> count_{0};
  Atomic<std::uint64_t> late_{0};
  std::array<Slot, FrameStats::remembered> ring_{};
};

}  // namespace takt::detail
