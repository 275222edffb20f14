#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/atomic.hpp"
#include "base/short_name.hpp"
#include "os/os.hpp"
#include "takt/stats.hpp"

namespace takt::detail {

/// How many frames have ended, and how long the latest of each name took. Any threads may add and
/// read at once, and none of them ever waits for another.
class FrameHistory {
 public:
  struct Entry {
    ShortName name;
    os::Clock::duration time{};
  };

  void add(const Entry& entry, bool is_late) noexcept;

  [[nodiscard]] std::uint64_t count() const noexcept { return count_.load(seq_cst); }
  /// No more than a later `count`.
  [[nodiscard]] std::uint64_t late() const noexcept { return late_.load(seq_cst); }
  /// In no order. It leaves out an entry that is being written.
  [[nodiscard]] std::vector<Entry> latest() const;

 private:
  // The frames of one name. The first such frame claims it for good.
  struct Series {
    enum class Claim : std::uint8_t { vacant, being_named, named };

    Atomic<Claim> claim{Claim::vacant};
    ShortName name;
    Atomic<std::uint64_t> count{0};
    std::array<Atomic<os::Clock::duration>, FrameStats::remembered> times{};  // a ring; 0 if unused
  };
  static constexpr std::size_t series_count = 8;  // as `FrameStats::remembered` promises

  // A frame whose name came too late for a series.
  struct Slot {
    Atomic<std::uint64_t> version{0};  // 0 at first, and odd while a thread writes the rest
    AtomicName name;
    Atomic<os::Clock::duration> time{};
  };

  [[nodiscard]] Series* series_of(const ShortName& name) noexcept;
  void add_to_shared(const Entry& entry) noexcept;

  Atomic<std::uint64_t> count_{0};
  Atomic<std::uint64_t> late_{0};
  std::array<Series, series_count> series_{};
  Atomic<std::uint64_t> shared_count_{0};
  std::array<Slot, FrameStats::remembered> shared_{};  // a ring
};

}  // namespace takt::detail
