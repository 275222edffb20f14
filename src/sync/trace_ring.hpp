#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "base/atomic.hpp"
#include "base/cpu.hpp"

namespace takt::detail {

/// The latest items that one thread has written. Any thread may copy them at any time, and the
/// writer never waits for it. See README.md.
template <class T>
class TraceRing {
 public:
  struct Copy {
    std::vector<T> items;  // oldest first
    bool is_whole = true;  // none has been overwritten
  };

  /// `capacity` is a power of two. A copy holds one item fewer.
  explicit TraceRing(std::size_t capacity) : slots_(capacity), mask_(capacity - 1) {}

  [[nodiscard]] std::size_t capacity() const noexcept { return mask_ + 1; }

  TAKT_FAST_PATH void append(const T& item) noexcept {
    const std::uint64_t count = count_.load(relaxed);
    Slot& slot = slots_[count & mask_];
    prefetch_to_write(&slots_[(count + fetched_ahead) & mask_]);
    write(slot, item, std::make_index_sequence<std::tuple_size_v<Words>>{});
    count_.store(count + 1, release);  // pairs with `copy`
  }

  [[nodiscard]] Copy copy() const {
    Copy copy;
    copy.items.reserve(capacity());
    const std::uint64_t end = count_.load(acquire);  // pairs with `append`
    for (std::uint64_t index = oldest(end); index != end; ++index) {
      const Slot& slot = slots_[index & mask_];
      Words words{};
      for (std::size_t at = 0; at < words.size(); ++at) words[at] = slot.words[at].load(acquire);
      copy.items.push_back(std::bit_cast<T>(words));
    }
    const std::uint64_t intact = std::min(end, oldest(count_.load(relaxed)));
    copy.items.erase(copy.items.begin(),
                     copy.items.begin() + static_cast<std::ptrdiff_t>(intact - oldest(end)));
    copy.is_whole = intact == 0;
    return copy;
  }

 private:
  // A long ring is out of the cache by the time that it comes round.
  static constexpr std::size_t fetched_ahead = 16;

  using Words = std::array<std::uintptr_t, sizeof(T) / sizeof(std::uintptr_t)>;
  struct Slot {
    std::array<Atomic<std::uintptr_t>, std::tuple_size_v<Words>> words{};
  };

  template <std::size_t... At>
  TAKT_FAST_PATH static void write(Slot& slot, const T& item,
                                   std::index_sequence<At...> /*all*/) noexcept {
    // Pairs with `copy`: whoever reads a new word then sees the count that outdated the old one.
    (slot.words[At].store(word_of(item, At), release), ...);
  }

  // It copies one word at a time, as a wider load would stall on the stores that built the item.
  static std::uintptr_t word_of(const T& item, std::size_t at) noexcept {
    std::uintptr_t word = 0;
    std::memcpy(&word, reinterpret_cast<const std::byte*>(&item) + at * sizeof(word), sizeof(word));
    return word;
  }

  // The index of the oldest item that is intact. The writer may be overwriting the one before it.
  [[nodiscard]] std::uint64_t oldest(std::uint64_t count) const noexcept {
    return count - std::min<std::uint64_t>(count, mask_);
  }

  std::vector<Slot> slots_;
  std::size_t mask_;
  Atomic<std::uint64_t> count_{0};
};

}  // namespace takt::detail
