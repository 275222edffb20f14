#pragma once

#include <cstdint>

namespace takt::detail {

/// A reason for a thread to stop at its probes.
enum class Interest : std::uint8_t { timing = 1, recording = 2, observing = 4, shuffling = 8 };

/// A set of them. It has no default, so that a probe that is not needed writes nothing.
struct Interests {
  std::uint8_t bits;

  [[nodiscard]] bool any() const noexcept { return bits != 0; }
  /// A call that submits has no subject, and so nothing to record or observe.
  [[nodiscard]] Interests in_submitting() const noexcept {
    return without(Interest::recording).without(Interest::observing);
  }
  [[nodiscard]] bool has(Interest one) const noexcept {
    return (bits & static_cast<unsigned>(one)) != 0;
  }
  [[nodiscard]] Interests with(Interest one, bool wanted) const noexcept {
    const auto bit = static_cast<unsigned>(one);
    return {static_cast<std::uint8_t>(wanted ? bits | bit : bits & ~bit)};
  }
  [[nodiscard]] Interests without(Interest one) const noexcept { return with(one, false); }
};

}  // namespace takt::detail
