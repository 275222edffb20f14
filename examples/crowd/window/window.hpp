#pragma once

#include <functional>
#include <memory>
#include <takt/named_thread.hpp>
#include <takt/observer.hpp>
#include <takt/scheduler.hpp>

namespace crowd {

class Screen;

/// A window whose event loop drives the Game thread.
class Window {
 public:
  /// Throws `std::runtime_error` with the reason if no window can be had.
  static std::unique_ptr<Window> open();
  virtual ~Window() = default;

  /// For `Config::observer`. The window shows what it hears.
  virtual takt::Observer& observer() = 0;

  /// Game's `on_wake` hook. Any thread may call it.
  virtual void wake() = 0;

  /// Runs `frame` as a task on `game`, sixty times a second, and shows `screen` after each. Returns
  /// when `frame` gives false or the user closes the window.
  virtual void run(takt::Scheduler& scheduler, takt::NamedThread& game, const Screen& screen,
                   const std::function<bool()>& frame) = 0;
};

}  // namespace crowd
