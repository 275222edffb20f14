#pragma once

#include <cfenv>

#if defined(__SSE__)
#include <xmmintrin.h>
#endif

namespace takt::detail {

/// How the thread that made it rounds, and whether it flushes tiny numbers to zero.
class FloatingPointMode {
 public:
  FloatingPointMode() noexcept { std::fegetenv(&environment_); }

  /// Makes the calling thread compute in the same way.
  void adopt() const noexcept {
    // With MinGW, fesetenv alone is not enough: it leaves flush-to-zero as it was.
    std::fesetenv(&environment_);
    std::fesetround(rounding_);
#if defined(__SSE__)
    _mm_setcsr(sse_control_);
#endif
  }

 private:
  std::fenv_t environment_{};
  int rounding_ = std::fegetround();
#if defined(__SSE__)
  unsigned sse_control_ = _mm_getcsr();
#endif
};

}  // namespace takt::detail
