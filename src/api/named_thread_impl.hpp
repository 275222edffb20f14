#pragma once

#include "api/started_thread.hpp"
#include "named/named_route.hpp"
#include "named/named_state.hpp"

namespace takt::detail {

/// Owns everything behind a `NamedThread`.
class NamedThreadImpl final : public NamedState {
 public:
  NamedThreadImpl(Context& context, NamedState* fallback)
      : NamedState(context.runtime, fallback),
        main_route(context, *this),
        local_route(context, *this),
        thread(*this) {
    set_queues(main_route, local_route);
  }

  static NamedThreadImpl& of(NamedState& named) noexcept {
    return static_cast<NamedThreadImpl&>(named);
  }

  NamedRoute main_route;
  NamedRoute local_route;
  StartedThread thread;
};

}  // namespace takt::detail
