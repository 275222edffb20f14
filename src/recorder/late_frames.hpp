#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "os/os.hpp"
#include "takt/options.hpp"

namespace takt::detail {

/// Acts on late frames with a thread of its own, so that doing so delays neither them nor a worker.
class LateFrames {
 public:
  /// @throws Error if the thread cannot be started.
  LateFrames(std::function<void()> act, Duration pause);
  /// Acts on a frame that is still outstanding.
  ~LateFrames();
  LateFrames(const LateFrames&) = delete;
  LateFrames& operator=(const LateFrames&) = delete;

  void note_one() noexcept;

 private:
  void serve() noexcept;

  std::function<void()> act_;
  Duration pause_;

  std::mutex mutex_;  // guards the next four
  std::condition_variable changed_;
  os::Deadline paused_until_;
  bool is_due_ = false;
  bool is_ending_ = false;

  os::Thread thread_;
};

}  // namespace takt::detail
