#pragma once

#include <cstdint>

#include "sync/ticks.hpp"
#include "task/job.hpp"

namespace takt::detail {

/// What a `Record` says about its subject.
enum class Mark : std::uint8_t {
  // A thread's spans nest, and `ended` closes the innermost.
  task_began,  ///< Its body starts. If it is a piece of a crew, `other` is the crew's node.
  help_began,  ///< The thread takes part in another's loop or join. The subject is the piece.
  loop_began,  ///< A call of a blocking loop.
  wait_began,  ///< The subject is the goal; or in a loop or join, the piece that helpers have.
  ended,       ///< That of a wait has only a time.

  submitted,  ///< It is new, and its `after` records follow. Commands and graph nodes have none.
  after,      ///< It starts after `other`. A graph's node gets one as each predecessor ends.
  part,       ///< It ends after `other`: its `complete_after` children, or a crew's member.
  completed,  ///< A node ends. Left out if the record before is its `ended`.

  // Frames need not nest, and may end on another thread.
  frame_began,
  frame_ended,
  frame_ended_late,
};

/// One event on one thread. Jobs are known by address, which another may have once one has ended.
struct Record {
  Ticks time = 0;
  const void* subject = nullptr;
  const void* other = nullptr;
  const char* text = nullptr;  ///< The subject's name; or with a `line`, its file; or null.
  std::uint16_t line = 0;      ///< At most 65,535.
  Mark mark = Mark::ended;
  Job::Kind kind = Job::Kind::piece;
  std::int16_t cpu = -1;     ///< Where a span or frame began.
  std::int16_t thread = -1;  ///< The thread's index as a span or frame began, if it had one.
};

}  // namespace takt::detail
