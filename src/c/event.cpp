#include "takt/event.hpp"

#include "c/call.hpp"
#include "c/handles.hpp"
#include "c/pooled.hpp"
#include "takt/takt.h"

namespace takt::c {
namespace {

Event* event_at(takt_event* handle) noexcept { return reinterpret_cast<Event*>(handle); }

}  // namespace
}  // namespace takt::c

namespace c = takt::c;

takt_result takt_event_create(takt_scheduler* scheduler, const char* name, takt_event** event) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  call.require(event, "event");
  return call.make(event, [&] {
    return reinterpret_cast<takt_event*>(c::create_pooled<takt::Event>(
        *c::scheduler_at(scheduler), takt::EventOptions{name}, c::unknown_site));
  });
}

void takt_event_destroy(takt_event* event) { c::destroy_pooled(c::event_at(event)); }

takt_result takt_event_trigger(takt_event* event) {
  c::Call call{__func__};
  call.require(event, "event");
  return call.run([&] { c::event_at(event)->trigger(); });
}

takt_task* takt_event_task(takt_event* event) {
  return event != nullptr ? c::handle_to(takt::detail::node_of(*c::event_at(event))) : nullptr;
}
