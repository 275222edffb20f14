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

  /// Where it keeps the blocks of that word, or null if it has no room.
  [[nodiscard]] FreeBits* bits_for(std::uint64_t* word) noexcept {
    for (FreeBits& carried : carried_) {
      if (carried.word == nullptr) carried.word = word;
      if (carried.word == word) return &carried;
    }
    return nullptr;
  }

  /// Calls `visit` on what it carries, and on its own place. It is then a free block like those.
  void unload(std::invocable<FreeBits> auto visit) noexcept {
    for (const FreeBits carried : carried_) {
      if (carried.word != nullptr) visit(carried);
    }
    visit(Slab::of(this).place_of(this));
    poison(this, sizeof(RemoteFreeBatch));
  }

  RemoteFreeBatch* next;

 private:
  explicit RemoteFreeBatch(RemoteFreeBatch* rest) noexcept : next(rest) {}

  // Under AddressSanitizer blocks go one by one, so that little of each is left unpoisoned.
  std::array<FreeBits, poisons_blocks ? 0 : 3> carried_{};
};

static_assert(sizeof(RemoteFreeBatch) <= SizeClass::smallest);

}  // namespace takt::detail
