#include "module.hpp"

Sighting look_and_wait(takt::Scheduler& scheduler, takt::NamedThread& render) {
  return {.thread_index = scheduler.thread_index(),
          .on_render = render.is_current(),
          .awaited = render.local().launch([] { return 42; }).get()};
}
