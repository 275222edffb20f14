#include "terminal.hpp"

#include <csignal>
#include <future>
#include <iostream>
#include <mutex>
#include <optional>
#include <takt/console.hpp>
#include <thread>
#include <utility>

namespace crowd {
namespace {

/// Keeps only as much of an overlong line as the console needs in order to refuse it.
std::optional<std::string> read_line() {
  std::string line;
  for (char next = 0; std::cin.get(next);) {
    if (next == '\n') return line;
    if (line.size() <= takt::Console::max_line_bytes + 1) line += next;
  }
  return line.empty() ? std::nullopt : std::optional{line};
}

}  // namespace

/// All that the reader shares with the program. Standard C++ cannot interrupt a read, so the reader
/// is cut off rather than joined.
class Terminal::Link {
 public:
  Link(takt::NamedThread& thread, Handler handler)
      : thread_(&thread), handler_(std::move(handler)) {}

  /// Returns when the line has been handled, so that a fast pipe cannot flood the queue. Gives
  /// false once the link is cut.
  bool deliver(std::string line) {
    std::unique_lock lock{mutex_};
    if (thread_ == nullptr) return false;
    pending_ =
        thread_->launch({.name = "console"}, [this, line = std::move(line)] { handler_(line); });
    const takt::Task<> handled = pending_;  // A task's handle may outlive its scheduler.
    lock.unlock();
    handled.wait();
    return true;
  }

  void cut() {
    const std::scoped_lock lock{mutex_};
    thread_ = nullptr;
    pending_.cancel();
  }

 private:
  std::mutex mutex_;
  takt::NamedThread* thread_;
  Handler handler_;
  takt::Task<> pending_;
};

Terminal::Terminal(takt::NamedThread& thread, Handler handler)
    : link_(std::make_shared<Link>(thread, std::move(handler))) {
  // The reader must hold no lock of C's streams, which `exit` may take, and must not touch `cout`.
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
#ifdef SIGTTIN
  // Started in a shell's background, let the read fail rather than stop the whole program.
  std::signal(SIGTTIN, SIG_IGN);
#endif

  // With no input the reader would end at once, and MinGW's winpthreads 10 corrupts the heap if a
  // thread is detached just as it ends.
  std::promise<void> detached;
  std::thread([link = link_, may_start = detached.get_future()] {
    may_start.wait();
    while (std::optional<std::string> line = read_line()) {
      if (!link->deliver(std::move(*line))) break;
    }
  }).detach();
  detached.set_value();
}

Terminal::~Terminal() { link_->cut(); }

}  // namespace crowd
