#pragma once

#include <cstdint>

#include "takt/detail/label.hpp"

namespace takt::detail {

class Context;
class Group;

/// Whether a thread that makes work ready may keep some for itself, and skip the deque.
enum class Handoff : std::uint8_t {
  forbidden,
  to_worker,  ///< The thread is a worker, which keeps what it would take next anyway.
  to_waiter,  ///< The thread is in a wait that needs the whole of the job's group.
};

/// What a deque holds: a `RawJob` or a `Node`.
class Job {
 public:
  enum class Kind : std::uint8_t {
    raw_job,  ///< A `RawJob`. The rest are `Node`s, but for the last.

    // Queued when their prerequisites have ended.
    task,        ///< From `launch`.
    post,        ///< From `post`: nobody has a handle, so its exception must go elsewhere.
    resumption,  ///< Resumes a coroutine. It runs however its prerequisite ended.
    group_task,  ///< Starts a `Group`, and ends when that has finished.

    // Ended by the thread that ends their prerequisites.
    all_of,        ///< From `when_all`.
    first_of,      ///< From `when_any`.
    continuation,  ///< takt's own; its body runs however the prerequisites ended.
    member,        ///< The same, for a group that wants the task and its outcome.

    // Never queued.
    event,           ///< Ended from outside.
    promise,         ///< Ended from outside, and `running` until then, so that `cancel` only asks.
    reusable_group,  ///< Holds a `Group` that is used again and again, and so never ends.
    activation,      ///< An `ActivationNode`.
    queue,           ///< Holds the waiters of a named thread's queue.

    stand_in,  ///< A `StandIn`.
  };

  Job(Kind kind, Label label) noexcept
      : identity_(label.identity),
        kind_(kind),
        priority_(label.priority),
        has_site_(label.has_site) {}

  [[nodiscard]] Label label() const noexcept { return {identity_, has_site_, priority_}; }
  // For a job that no other thread knows of yet.
  void set_name(const char* name) noexcept { identity_ = {.name = name}; }
  void set_site(Site site) noexcept {
    identity_ = {.site = site};
    has_site_ = true;
  }
  [[nodiscard]] Kind kind() const noexcept { return kind_; }
  /// The one that it was made with, and that of any deque that it is in. A node may have been given
  /// another since: see `State::priority`.
  [[nodiscard]] Priority priority() const noexcept { return priority_; }
  [[nodiscard]] bool is_queued_when_ready() const noexcept { return kind_ <= Kind::group_task; }
  [[nodiscard]] bool is_continuation() const noexcept {
    return kind_ == Kind::continuation || kind_ == Kind::member;
  }

 private:
  Label::Identity identity_;
  Kind kind_ : 4;
  Priority priority_ : 2;
  bool has_site_ : 2;  // two bits fill the byte, so the constructor stores it without a load
};

/// Work that nothing can depend on, and that only the thread which takes it from a queue can run: a
/// posted body, a branch of a join, an invitation to a loop. It needs no state and no counts.
class RawJob : public Job {
 public:
  /// Runs the job, and disposes of it. It hands off only to other raw jobs of its group.
  using Step = void (*)(Context&, RawJob&, Handoff) noexcept;

  RawJob(Step step, Label label, Group* group = nullptr) noexcept
      : Job(Kind::raw_job, label), step_(step), group_(group) {}

  /// The group that `job` belongs to, if it is a raw job and has one.
  static Group* group_of(const Job& job) noexcept {
    return job.kind() == Kind::raw_job ? static_cast<const RawJob&>(job).group_ : nullptr;
  }
  [[nodiscard]] Group* group() const noexcept { return group_; }

  void set_group(Group* group) noexcept { group_ = group; }

  void run(Context& context, Handoff handoff) noexcept { step_(context, *this, handoff); }

 private:
  Step step_;
  Group* group_;
};

}  // namespace takt::detail
