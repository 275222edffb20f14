#pragma once

#include "runtime/crew.hpp"
#include "runtime/route.hpp"
#include "takt/executor.hpp"

namespace takt::detail {

/// A crew behind an executor, which is idle and busy by turns: a group or a pipe.
class StandingCrew : public Crew, public Route {
 public:
  static StandingCrew& of(Executor& executor) noexcept {
    return static_cast<StandingCrew&>(Access::route(executor));
  }

  void dispose() noexcept {}

  /// Waits until it is idle, and leaves it as new.
  Outcome wait();
  /// For the executor's destructor.
  void wait_and_release() noexcept;

 protected:
  StandingCrew(Node& node, Runtime& runtime) noexcept : Crew(node), Route(runtime) {}
  ~StandingCrew() = default;

  void finished(Context& /*context*/) noexcept override { alert(); }

  /// What `Route::launch` returns for a node that has one handle.
  static Node* handle_if(Context& context, bool wanted, Node& node) noexcept {
    if (!wanted) node.drop_handle(&context.heap);
    return wanted ? &node : nullptr;
  }
};

}  // namespace takt::detail
