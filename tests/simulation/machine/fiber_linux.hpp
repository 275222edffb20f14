#pragma once

#include <ucontext.h>

#include <array>
#include <csetjmp>
#include <cstddef>
#include <span>

namespace takt::simulation {

/// A stack and a copy of the program's thread-locals, which take turns on the one real thread.
class Fiber {
 public:
  /// Stands for the real thread.
  Fiber() noexcept;
  /// The first switch to it calls `main`, which never returns.
  Fiber(std::span<std::byte> stack, void (*main)()) noexcept;
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber() = default;

  /// For the running fiber. Returns when some fiber switches back to it.
  void switch_to(Fiber& next) noexcept;

 private:
  bool has_started_ = false;
  std::jmp_buf registers_{};
  std::array<std::byte, 256> thread_locals_{};
  ucontext_t start_{};
};

}  // namespace takt::simulation
