#pragma once

#include <functional>
#include <memory>
#include <string>
#include <takt/named_thread.hpp>

namespace crowd {

/// Reads lines from standard input, and hands each to a named thread.
class Terminal {
 public:
  using Handler = std::function<void(const std::string& line)>;

  /// Calls `handler` on `thread`, one line at a time.
  Terminal(takt::NamedThread& thread, Handler handler);
  /// Call it on that thread. No line is handled afterwards.
  ~Terminal();

  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

 private:
  class Link;
  std::shared_ptr<Link> link_;
};

}  // namespace crowd
