#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>

#include "base/ticks.hpp"
#include "task/job.hpp"

namespace takt::detail {

/// What a `Record` says about its subject.
enum class Mark : std::uint8_t {
  // A thread's spans nest, and `ended` closes the innermost.
  task_began,  ///< Its body starts. If it is a job of a group, `other` is the group's node.
  help_began,  ///< The thread takes part in another's loop or join. The subject is the fork.
  loop_began,  ///< A call of a blocking loop.
  wait_began,  ///< The subject is the goal; or in a loop or join, the fork that helpers have.
  ended,       ///< The end of a wait has only a time, and no subject.

  submitted,  ///< It is new, and its `after` records follow. Commands and graph nodes have none.
  after,      ///< It starts after `other`. A graph's node gets one as each predecessor ends.
  part,       ///< It ends after `other`: its `complete_after` children, or a group's member.
  completed,  ///< A node ends. Left out if the record before is its `ended`.
  in_pipe,    ///< The task that has just begun came from the pipe `other`.

  // A graph's loop has no span of its own. Each thread's spans in a pass over such loops have one
  // subject, which is finally recorded as a `part` of each loop.
  loop_opened,  ///< The subject, a graph's loop, starts.
  loop_joined,  ///< The subject's first span starts after all that the loop `other` starts after.
  carried_on,   ///< The subject's next span follows its last.

  // Frames need not nest, and may end on another thread.
  frame_began,
  frame_ended,
  frame_ended_late,

  cpu_clock_read,  ///< It has no subject, and its tag holds the reading of the thread's CPU clock.
};

/// A record's small fields, joined by arithmetic. Stored one by one, they would stall the ring's
/// load of their word.
class Tag {
 public:
  explicit Tag(Mark mark, Job::Kind kind = Job::Kind::raw_job, std::uint16_t line = 0) noexcept
      : word_(put(mark, mark_at) | put(kind, kind_at) | put(line, line_at)) {}

  /// For `cpu_clock_read`. The reading takes the place of the line, the CPU and the thread.
  explicit Tag(std::chrono::microseconds cpu_time) noexcept
      : word_(put(Mark::cpu_clock_read, mark_at) | static_cast<std::uint64_t>(cpu_time.count())
                                                       << line_at) {}

  /// Says, once, where a span or frame began: the CPU and the thread's index, or -1 for none.
  void locate(int cpu, int thread) noexcept {
    word_ |= put(cpu + 1, cpu_at) | put(thread + 1, thread_at);
  }

  [[nodiscard]] Mark mark() const noexcept { return static_cast<Mark>(get<std::uint8_t>(mark_at)); }
  [[nodiscard]] Job::Kind kind() const noexcept {
    return static_cast<Job::Kind>(get<std::uint8_t>(kind_at));
  }
  [[nodiscard]] std::uint16_t line() const noexcept { return get<std::uint16_t>(line_at); }
  [[nodiscard]] int cpu() const noexcept { return get<std::uint16_t>(cpu_at) - 1; }
  [[nodiscard]] int thread() const noexcept { return get<std::uint16_t>(thread_at) - 1; }
  [[nodiscard]] std::chrono::microseconds cpu_time() const noexcept {
    return std::chrono::microseconds{static_cast<std::int64_t>(word_ >> line_at)};
  }

 private:
  static constexpr int mark_at = 0;
  static constexpr int kind_at = 8;
  static constexpr int line_at = 16;
  static constexpr int cpu_at = 32;
  static constexpr int thread_at = 48;

  static std::uint64_t put(auto field, int at) noexcept {
    return std::uint64_t{static_cast<std::uint16_t>(field)} << at;
  }
  template <std::unsigned_integral Field>
  [[nodiscard]] Field get(int at) const noexcept {
    return static_cast<Field>(word_ >> at);
  }

  std::uint64_t word_;
};

/// One event on one thread. Jobs are known by address, which another may have once one has ended.
struct Record {
  Ticks time = 0;
  const void* subject = nullptr;
  const void* other = nullptr;
  const char* text = nullptr;  ///< The subject's name; or with a line, its file; or null.
  Tag tag{Mark::ended};
};

}  // namespace takt::detail
