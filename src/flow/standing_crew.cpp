#include "flow/standing_crew.hpp"

#include <exception>

#include "runtime/errors.hpp"
#include "runtime/presence.hpp"
#include "runtime/runtime.hpp"
#include "runtime/wait.hpp"

namespace takt::detail {

Crew::Outcome StandingCrew::wait() {
  bool gave_up = false;
  if (!is_idle()) {
    Context& context = runtime().context();
    const Presence presence{context};
    set_awaited(true);
    const OnExit no_longer{[this] { set_awaited(false); }};
    gave_up = Wait{context, node()}.run() == Wait::End::gave_up;
  }
  if (gave_up || is_cancelled()) [[unlikely]] {
    note(Status::cancelled);
    set_cancelled(gave_up);
  }
  return take_outcome();
}

void StandingCrew::wait_and_release() noexcept {
  if (!is_idle() && runtime().contexts().in_forked_child()) return;
  Outcome outcome;
  retry_without_memory([&] { outcome = wait(); });
  if (outcome.escaped && std::uncaught_exceptions() == 0) {
    runtime().report(outcome.escaped);
  } else if (outcome.escaped) {
    runtime().log(LogLevel::warning, "a group was destroyed by one exception, and drops another: " +
                                         describe(outcome.escaped));
  }
  node().release(runtime().contexts().heap_if_any());
}

}  // namespace takt::detail
