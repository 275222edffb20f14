#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <new>

#include "memory/poison.hpp"
#include "memory/slab.hpp"

namespace takt::detail {

/// A batch of blocks freed by another thread, stored in the first of them. The others are listed as
/// bits, so their heap need not touch their cold memory before it hands them out again.
class RemoteFreeBatch {
 public:
  static RemoteFreeBatch* make(std::byte* block, RemoteFreeBatch* next) noexcept {
    unpoison(block, sizeof(RemoteFreeBatch));
    return ::new (block) RemoteFreeBatch(next);
  }

  /// The batch's entry for that word of a slab's map, or null if it has no room for one.
  [[nodiscard]] FreeBits* bits_for(std::uint64_t* word) noexcept {
    for (FreeBits& bits : others_) {
      if (bits.word == nullptr) bits.word = word;
      if (bits.word == word) return &bits;
    }
    return nullptr;
  }

  /// Calls `visit` on all its blocks, including the one that it is stored in, and so ends.
  void unpack(std::invocable<FreeBits> auto visit) noexcept {
    for (const FreeBits bits : others_) {
      if (bits.word != nullptr) visit(bits);
    }
    visit(Slab::of(this).place_of(this));
    poison(this, sizeof(RemoteFreeBatch));
  }

  RemoteFreeBatch* next;

 private:
  explicit RemoteFreeBatch(RemoteFreeBatch* rest) noexcept : next(rest) {}

  // Under AddressSanitizer blocks go one by one, so that little of each is left unpoisoned.
  std::array<FreeBits, poisons_blocks ? 0 : 3> others_{};
};

static_assert(sizeof(RemoteFreeBatch) <= SizeClass::smallest);

}  // namespace takt::detail
