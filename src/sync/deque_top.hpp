#pragma once

#include <cstdint>

namespace takt::detail {

/// The word on which a deque's thieves compete: the position of the oldest item, how many items
/// from there on are ceded, and a count of freezes and thaws. That count is odd while the deque is
/// frozen, and makes a thief that read its item before a freeze try again. See README.md.
class DequeTop {
 public:
  using Index = std::uint32_t;
  static constexpr Index most_ceded = 63;

  DequeTop() = default;
  explicit constexpr DequeTop(Index position) noexcept : DequeTop(position, 0, 0) {}

  [[nodiscard]] constexpr Index position() const noexcept {
    return static_cast<Index>(word_ / one_item);
  }
  [[nodiscard]] constexpr Index ceded() const noexcept {
    return static_cast<Index>(word_ % one_item / one_ceded);
  }
  [[nodiscard]] constexpr bool is_frozen() const noexcept { return word_ % 2 != 0; }
  /// Whether the deque is frozen, or has been since it had the top `earlier`.
  [[nodiscard]] constexpr bool has_frozen_since(DequeTop earlier) const noexcept {
    return is_frozen() || freezes() != earlier.freezes();
  }

  /// Once the oldest item has been taken.
  [[nodiscard]] constexpr DequeTop advanced() const noexcept {
    DequeTop next = *this;
    next.word_ += one_item - (ceded() != 0 ? one_ceded : 0);
    return next;
  }
  [[nodiscard]] constexpr DequeTop frozen() const noexcept {
    return {position(), 0, freezes() + 1};
  }
  [[nodiscard]] constexpr DequeTop thawed(Index new_position, Index newly_ceded) const noexcept {
    return {new_position, newly_ceded, freezes() + 1};
  }

 private:
  static constexpr std::uint64_t one_item = std::uint64_t{1} << 32U;
  static constexpr std::uint64_t one_ceded = one_item / (most_ceded + 1);

  constexpr DequeTop(Index position, Index ceded, std::uint64_t freezes) noexcept
      : word_(position * one_item + ceded * one_ceded + freezes % one_ceded) {}

  [[nodiscard]] constexpr std::uint64_t freezes() const noexcept { return word_ % one_ceded; }

  std::uint64_t word_ = 0;
};

}  // namespace takt::detail
