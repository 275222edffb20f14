#pragma once

#include <cstdint>

#if (defined(__GNUC__) && defined(__SSE__)) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define TAKT_HAS_SSE_CONTROL
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace takt::detail {

/// How the thread that made it rounds, whether it flushes tiny numbers to zero, and which
/// floating-point exceptions trap. Every `join` makes one, so where it can, this reads the control
/// registers directly: `fegetenv` costs several times as much as a fork.
class FloatingPointMode {
 public:
  FloatingPointMode() noexcept { read(control_); }  // NOLINT(*-member-init): `read` fills it

  /// Makes the calling thread compute in the same way.
  void adopt() const noexcept { write(control_); }

 private:
#if defined(TAKT_HAS_SSE_CONTROL)
  struct Control {
    std::uint32_t sse;
    std::uint16_t x87;
  };

  // These bits of the SSE register say which exceptions have occurred. They stay with the thread.
  static constexpr unsigned sse_flags = 0x3F;

  // Straight into place: loading these again at once would cost half as much as the fork itself.
  static void read(Control& control) noexcept {
#if defined(__GNUC__)
    asm volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(control.sse), "=m"(control.x87));
#else
    control = {_mm_getcsr(), 0};  // Microsoft's compiler does not use the x87 unit
#endif
  }

  static void write(Control control) noexcept {
    const Control now = FloatingPointMode{}.control_;
    const unsigned sse = (control.sse & ~sse_flags) | (now.sse & sse_flags);
    if (sse != now.sse) _mm_setcsr(sse);
#if defined(__GNUC__)
    // An old x87 exception would trap as soon as it was unmasked, so the flags are cleared first.
    if (control.x87 != now.x87) asm volatile("fnclex\n\tfldcw %0" : : "m"(control.x87));
#endif
  }
#elif defined(__GNUC__) && defined(__aarch64__)
  using Control = std::uint64_t;

  static void read(Control& control) noexcept { asm volatile("mrs %0, fpcr" : "=r"(control)); }

  static void write(Control control) noexcept {
    if (control != FloatingPointMode{}.control_) asm volatile("msr fpcr, %0" : : "r"(control));
  }
#else
  using Control = std::fenv_t;

  static void read(Control& control) noexcept { std::fegetenv(&control); }
  static void write(const Control& control) noexcept { std::fesetenv(&control); }
#endif

  Control control_;
};

/// While it lives, the calling thread computes in another thread's mode.
class [[nodiscard]] FloatingPointScope {
 public:
  explicit FloatingPointScope(const FloatingPointMode& mode) noexcept { mode.adopt(); }
  ~FloatingPointScope() { own_.adopt(); }
  FloatingPointScope(const FloatingPointScope&) = delete;
  FloatingPointScope& operator=(const FloatingPointScope&) = delete;

 private:
  FloatingPointMode own_;
};

}  // namespace takt::detail

#undef TAKT_HAS_SSE_CONTROL
