#pragma once

#include <takt/console.hpp>
#include <takt/named_thread.hpp>
#include <takt/scheduler.hpp>
#ifdef CROWD_HAS_PLACEMENT
#include <takt/placement.hpp>
#endif

#include "options.hpp"
#include "terminal.hpp"

namespace crowd {

/// The console, fed from the command line and then from the terminal. It belongs to Game.
class Controls {
 public:
  /// Runs the script and the commands in `options`.
  Controls(takt::Scheduler& scheduler, takt::NamedThread& game, const Options& options);

  /// Whether the script and every command on the command line succeeded.
  [[nodiscard]] bool start_up_succeeded() const { return start_up_succeeded_; }
  [[nodiscard]] bool quit_requested() const { return quit_requested_; }

 private:
  takt::Scheduler& scheduler_;
  bool start_up_succeeded_ = true;
  bool quit_requested_ = false;
#ifdef CROWD_HAS_PLACEMENT
  takt::Placement placement_{scheduler_};
#endif
  takt::Console console_{scheduler_};
  Terminal terminal_;
};

}  // namespace crowd
