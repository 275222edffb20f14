#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <new>

#include "sync/cpu.hpp"
#include "task/poison.hpp"

namespace takt::detail {

/// A free block that lists a few more. Blocks come back cold, from other cores: a list that linked
/// each to the next would miss the cache once for each in turn, while this fetches several at once.
struct Carrier {
  // Under AddressSanitizer, only the first two words are left unpoisoned, and blocks go one by one.
  static constexpr std::size_t capacity = poisons_blocks ? 0 : 6;

  Carrier* next;
  std::size_t count;
  std::array<std::byte*, 6> blocks;

  static Carrier* make(std::byte* block, Carrier* next) noexcept {
    unpoison(block, offsetof(Carrier, blocks));
    auto* const carrier = ::new (block) Carrier;
    carrier->next = next;
    carrier->count = 0;
    return carrier;
  }
};

/// Free blocks of one size, for one thread.
class FreeList {
 public:
  FreeList() = default;
  explicit FreeList(Carrier* top) noexcept : top_(top) {}

  [[nodiscard]] bool empty() const noexcept { return top_ == nullptr; }
  [[nodiscard]] Carrier* top() const noexcept { return top_; }

  [[nodiscard]] std::size_t count() const noexcept {
    std::size_t blocks = 0;
    for (const Carrier* at = top_; at != nullptr; at = at->next) blocks += 1 + at->count;
    return blocks;
  }

  void push(std::byte* block) noexcept {
    if (top_ != nullptr && top_->count != Carrier::capacity) {
      top_->blocks[top_->count++] = block;
    } else {
      top_ = Carrier::make(block, top_);
    }
  }

  /// Needs `!empty()`.
  std::byte* pop(std::size_t size) noexcept {
    Carrier* const top = top_;
    if (top->count != 0) return top->blocks[--top->count];
    top_ = top->next;
    if (top_ != nullptr && top_->next != nullptr) prefetch(*top_->next, size);
    return reinterpret_cast<std::byte*>(top);
  }

 private:
  TAKT_SLOW_PATH static void prefetch(const Carrier& carrier, std::size_t size) noexcept {
    const auto fetch = [size](const void* block) {
      const auto* const bytes = static_cast<const std::byte*>(block);
      const std::size_t last = std::min(size, 2 * cache_line) - 1;  // it may lie across three lines
      for (const std::size_t at : {std::size_t{0}, last / 2, last}) prefetch_to_write(bytes + at);
    };
    for (std::size_t at = 0; at < carrier.count; ++at) fetch(carrier.blocks[at]);
    if (carrier.next != nullptr) fetch(carrier.next);
  }

  Carrier* top_ = nullptr;
};

}  // namespace takt::detail
