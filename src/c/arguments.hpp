#pragma once

// The arguments that several functions take, checked and put into their C++ form.

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "c/call.hpp"
#include "c/callback.hpp"
#include "takt/chunk.hpp"
#include "takt/options.hpp"
#include "takt/takt.h"
#include "takt/thread_info.hpp"

namespace takt::c {

inline Duration duration_of(std::int64_t nanoseconds) noexcept {
  return std::chrono::nanoseconds{nanoseconds};
}

/// What a C enumerator stands for. `meanings` has one entry for each, from 0 upwards.
template <class T, std::size_t count>
T read_enum(Call& call, std::int32_t value, const std::array<T, count>& meanings,
            const char* argument) noexcept {
  const bool is_known = call.require_range(value, 0, count - 1, argument);
  return meanings[is_known ? static_cast<std::size_t>(value) : 0];
}

inline Priority read_priority(Call& call, takt_priority priority) noexcept {
  using enum Priority;
  static constexpr std::array meanings{normal, high, normal, background};
  return read_enum(call, priority, meanings, "priority");
}

inline ThreadPriority read_thread_priority(Call& call, takt_thread_priority priority,
                                           const char* argument) noexcept {
  using enum ThreadPriority;
  return read_enum(call, priority, std::array{normal, low, high, realtime}, argument);
}

/// A task that is yet to be submitted. If it never is, its destructor releases the data.
struct NewTask {
  TaskOptions options;
  Callback<takt_fn> fn;
};

inline NewTask read_task(Call& call, const takt_task_options* options, takt_fn fn,
                         void* data) noexcept {
  const takt_task_options given = call.read(options);
  call.require(fn, "fn");
  return {{given.name, read_priority(call, given.priority)}, {fn, data, given.release}};
}

/// The same for a loop.
struct NewLoop {
  LoopOptions options;
  Callback<takt_chunk_fn> body;
};

inline NewLoop read_loop(Call& call, const takt_loop_options* options, takt_chunk_fn body,
                         void* data) noexcept {
  const takt_loop_options given = call.read(options);
  call.require(body, "body");
  std::optional<Priority> priority;
  if (given.priority != TAKT_PRIORITY_DEFAULT) priority = read_priority(call, given.priority);
  return {{given.name, priority, given.grain, given.max_slots}, {body, data, given.release}};
}

}  // namespace takt::c
