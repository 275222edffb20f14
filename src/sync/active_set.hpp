#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <utility>

#include "base/atomic.hpp"
#include "base/cpu.hpp"

namespace takt::detail {

/// A growing ring of items, of which a scan visits only the *active* ones. An item never moves, so
/// a scan misses none that stays active meanwhile. A scan pays one load for 64 inactive items, or
/// for a whole segment that has no active one. See README.md.
template <class T, std::size_t WordsPerSegment = 8>
class ActiveSet {
  using Word = std::uint64_t;
  static constexpr std::size_t per_word = 64;
  static constexpr std::size_t per_segment = WordsPerSegment * per_word;

  struct alignas(cache_line) Segment {
    Atomic<Segment*> next{this};
    Atomic<std::uint32_t> size{0};
    Atomic<std::uint32_t> active{0};  // never less than the number of bits that are set
    std::array<Atomic<Word>, WordsPerSegment> words{};
    std::array<T*, per_segment> items{};

    [[nodiscard]] Segment* following() const noexcept {
      return next.load(acquire);  // pairs with `add_segment`
    }

    bool any_in(std::size_t from, std::size_t to, auto& visit) const {
      if (active.load(relaxed) == 0) return false;
      to = std::min<std::size_t>(to, size.load(relaxed));
      for (; from < to; from += per_word - from % per_word) {
        Word bits =
            words[from / per_word].load(acquire) >> from % per_word;  // pairs with `activate`
        for (; bits != 0; bits &= bits - 1) {
          const std::size_t index = from + static_cast<std::size_t>(std::countr_zero(bits));
          if (index >= to) return false;
          if (visit(*items[index])) return true;
        }
      }
      return false;
    }
  };

 public:
  /// Where an item is in the ring. A scan can also begin there.
  class Place {
   public:
    /// The caller alternates these two, and never overlaps them. A scan sees the change once a
    /// `full_fence` on each side lies between the two.
    void activate() const noexcept {
      segment_->active.fetch_add(1, relaxed);
      word().fetch_or(bit(), release);  // pairs with `any_in`, for the item's address
    }
    void deactivate() const noexcept {
      word().fetch_and(~bit(), relaxed);
      segment_->active.fetch_sub(1, relaxed);
    }

    /// The following place. A scan that begins there visits this item last.
    [[nodiscard]] Place next() const noexcept { return {segment_, index_ + 1}; }

    /// Calls `visit` on each active item, once round the ring from here, until it gives true.
    bool any(std::predicate<T&> auto visit) const {
      if (segment_->any_in(index_, per_segment, visit)) return true;
      for (const Segment* at = segment_->following(); at != segment_; at = at->following()) {
        if (at->any_in(0, per_segment, visit)) return true;
      }
      return segment_->any_in(0, index_, visit);
    }

    Place() = default;

   private:
    friend ActiveSet;
    Place(Segment* segment, std::size_t index) noexcept : segment_(segment), index_(index) {}

    [[nodiscard]] Atomic<Word>& word() const noexcept { return segment_->words[index_ / per_word]; }
    [[nodiscard]] Word bit() const noexcept { return Word{1} << index_ % per_word; }

    Segment* segment_ = nullptr;
    std::size_t index_ = 0;
  };

  /// Adds an inactive item for good. One thread at a time. Throws `std::bad_alloc`.
  Place add(T& item) {
    if (last_->size.load(relaxed) == per_segment) add_segment();
    const std::uint32_t index = last_->size.load(relaxed);
    last_->items[index] = &item;
    last_->size.store(index + 1, relaxed);  // published along with the first `activate`
    return {last_, index};
  }

  /// Calls `visit` on each active item, oldest first, until it gives true.
  bool any(std::predicate<T&> auto visit) const { return begin_.any(visit); }

 private:
  void add_segment() {
    Segment& segment = later_.emplace_front();
    segment.next.store(&first_, relaxed);
    std::exchange(last_, &segment)->next.store(&segment, release);  // pairs with `following`
  }

  Segment first_;
  Place begin_{&first_, 0};
  Segment* last_ = &first_;
  std::forward_list<Segment> later_;
};

}  // namespace takt::detail
