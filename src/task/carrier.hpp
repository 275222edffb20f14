#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <new>

#include "task/poison.hpp"
#include "task/slab.hpp"

namespace takt::detail {

/// A free block on its way home, which carries word of others. They are cold there, and their heap
/// need not touch them before it hands them out again.
class Carrier {
 public:
  static Carrier* make(std::byte* block, Carrier* next) noexcept {
    unpoison(block, sizeof(Carrier));
    return ::new (block) Carrier(next);
  }

  /// Where it keeps the blocks of that word, or null if it has no room.
  [[nodiscard]] Vacancy* vacancy_in(std::uint64_t* word) noexcept {
    for (Vacancy& carried : carried_) {
      if (carried.word == nullptr) carried.word = word;
      if (carried.word == word) return &carried;
    }
    return nullptr;
  }

  /// Calls `visit` on what it carries, and on its own place. It is then a free block like those.
  void unload(std::invocable<Vacancy> auto visit) noexcept {
    for (const Vacancy carried : carried_) {
      if (carried.word != nullptr) visit(carried);
    }
    visit(Slab::of(this).place_of(this));
    poison(this, sizeof(Carrier));
  }

  Carrier* next;

 private:
  explicit Carrier(Carrier* rest) noexcept : next(rest) {}

  // Under AddressSanitizer blocks go one by one, so that little of each is left unpoisoned.
  std::array<Vacancy, poisons_blocks ? 0 : 3> carried_{};
};

static_assert(sizeof(Carrier) <= SizeClass::smallest);

}  // namespace takt::detail
