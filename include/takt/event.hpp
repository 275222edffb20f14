#pragma once

#include "takt/detail/push_macros.hpp"

#include "takt/detail/export.hpp"
#include "takt/task.hpp"

namespace takt {

class Scheduler;

/// The settings of an event or a promise.
struct EventOptions {
  /// Shown in reports, which otherwise say where it was made. Must last until it has ended.
  const char* name = nullptr;
};

/// A task with no body, which ends when it is triggered. Usable wherever a `Task<>` is.
///
/// Dropping the last `Event` copy without triggering it cancels it, and so its dependants. Copies
/// that were converted to `Task<>` do not count, as they cannot trigger it.
class Event : public Task<> {
 public:
  /// A new event that has not been triggered.
  TAKT_API explicit Event(Scheduler& scheduler, EventOptions options = {},
                          detail::Site site = detail::Site::current());
  /// Another handle to the same event.
  TAKT_API Event(const Event& other) noexcept;
  /// Takes over `other`, and leaves it empty.
  TAKT_API Event(Event&& other) noexcept;
  /// Lets go of the present event, and refers to that of `other`.
  TAKT_API Event& operator=(Event other) noexcept;
  /// The last copy cancels the event, unless it has ended.
  TAKT_API ~Event();

  /// Ends the event as done, unless it has ended. What the caller wrote before is then visible to
  /// its waiters and dependants.
  TAKT_API void trigger() const;

 private:
  // Apart from the base's handle, which a conversion may move away.
  Task<> event_;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
