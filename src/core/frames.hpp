#pragma once

#include <array>
#include <cstdint>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "base/linked_list.hpp"
#include "os/os.hpp"
#include "sync/spin_lock.hpp"
#include "takt/frame.hpp"
#include "takt/stats.hpp"

namespace takt::detail {

class Runtime;

/// What is behind a `Frame`.
struct OpenFrame : LinkedList<OpenFrame>::Link {
  Runtime* runtime;
  const char* name;
  os::Deadline began;
  os::Deadline deadline;

  bool is_on_named_thread;
};

/// The frames that are open, as idle workers need to know them.
class Frames {
 public:
  void open(OpenFrame& frame) noexcept;
  void close(OpenFrame& frame, os::Deadline now) noexcept;

  /// Until when workers should stay ready.
  [[nodiscard]] os::Deadline ready_until() const noexcept { return ready_until_.load(seq_cst); }

  /// Whether some frame is open, and none began on a thread that placement knows nothing of.
  [[nodiscard]] bool are_open_on_named_threads() const noexcept { return named_.load(relaxed); }

  /// The frames that have ended.
  struct History {
    struct Entry {
      const char* name = nullptr;
      os::Clock::duration time{};
    };
    std::uint64_t count = 0;
    std::uint64_t late = 0;
    std::array<Entry, FrameStats::remembered> latest{};  // a ring
  };
  void read(History& history) noexcept;

 private:
  void update() noexcept;

  alignas(cache_line) Atomic<os::Deadline> ready_until_{};

  Atomic<bool> named_{false};          // only a hint
  alignas(cache_line) SpinLock lock_;  // guards the rest
  LinkedList<OpenFrame> open_;
  History history_;
};

}  // namespace takt::detail
