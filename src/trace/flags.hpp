#pragma once

#include <cstdint>

namespace takt::detail {

/// A reason for a thread to stop at its probes.
enum class TraceFlag : std::uint8_t { timing = 1, recording = 2, observing = 4, shuffling = 8 };

/// A set of `TraceFlag`s. It has no default, so that a probe that is not needed writes nothing.
struct TraceFlags {
  std::uint8_t bits;

  [[nodiscard]] bool any() const noexcept { return bits != 0; }
  /// A call that submits has no subject, and so nothing to record or observe.
  [[nodiscard]] TraceFlags in_submitting() const noexcept {
    return without(TraceFlag::recording).without(TraceFlag::observing);
  }
  [[nodiscard]] bool has(TraceFlag one) const noexcept {
    return (bits & static_cast<unsigned>(one)) != 0;
  }
  [[nodiscard]] TraceFlags with(TraceFlag one, bool wanted) const noexcept {
    const auto bit = static_cast<unsigned>(one);
    return {static_cast<std::uint8_t>(wanted ? bits | bit : bits & ~bit)};
  }
  [[nodiscard]] TraceFlags without(TraceFlag one) const noexcept { return with(one, false); }
};

}  // namespace takt::detail
