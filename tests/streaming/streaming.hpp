#pragma once

// What the tests of streaming share.

#include <functional>
#include <optional>
#include <utility>

#include "contract/contract.hpp"

namespace takt::test {

/// Takes one of a pipe's places, without using a worker, until it is released.
class PipeHolder {
 public:
  PipeHolder(Scheduler& scheduler, Pipe& pipe)
      : thread_([this, &pipe] {
          pipe.launch([this] {
                const BlockingScope blocking;
                gate_.wait();
              })
              .wait();
        }) {
    await([&] { return delay(scheduler, 0ms).wait(), gate_.arrivals() != 0; });
  }
  ~PipeHolder() { release(); }
  PipeHolder(const PipeHolder&) = delete;
  PipeHolder& operator=(const PipeHolder&) = delete;

  void release() { gate_.open(); }

 private:
  Gate gate_;
  std::jthread thread_;
};

/// Awaits what `make` returns, as a temporary.
inline Task<> await_made(Scheduler& /*scheduler*/, std::function<Task<>()> make,
                         [[maybe_unused]] std::optional<Lifetime::Token> in_frame = {}) {
  co_await make();
}

/// Awaits one of its own variables.
inline Task<> await_own(Scheduler& /*scheduler*/, Task<> own) { co_await own; }

/// A coroutine that awaits one that awaits one, and so on, down to `innermost`.
inline Task<> nest(Scheduler& scheduler, Task<> innermost, int depth) {
  for (; depth != 0; --depth) innermost = await_own(scheduler, std::move(innermost));
  return innermost;
}

}  // namespace takt::test
