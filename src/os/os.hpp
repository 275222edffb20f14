#pragma once

// Everything that the core asks of the operating system. One source file per OS implements it.

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <system_error>

#include "takt/named_thread.hpp"

namespace takt::detail::os {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;
inline constexpr Deadline never = Deadline::max();

/// Sleeps while `word` holds `expected`, at most until `deadline`. May return for no reason.
void wait_on(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
             Deadline deadline) noexcept;
/// Wakes a thread that is in `wait_on(word)`.
void wake_one(const std::atomic<std::uint32_t>& word) noexcept;

/// Makes `fence_every_thread` usable, which may take milliseconds once in a process. Gives about
/// how many ordinary fences one call of it costs, or nothing if the OS has no such thing.
[[nodiscard]] std::optional<std::uint32_t> prepare_to_fence_every_thread() noexcept;
/// Returns once every thread of the process has passed a full fence.
void fence_every_thread() noexcept;

/// The least stack of a thread for which no size was chosen. It is what Linux usually gives, so a
/// program that runs there also runs elsewhere. It costs address space, and no memory until used.
inline constexpr std::size_t least_default_stack_size = std::size_t{8} << 20U;

/// A thread with a chosen stack size, which `std::thread` cannot give.
class Thread {
 public:
  Thread() noexcept;
  /// Joins.
  ~Thread();
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;

  /// Runs `main` on a new thread. A `stack_size` of 0 is the OS's default, raised to
  /// `least_default_stack_size`. Any other that is too small is raised to the OS's minimum.
  [[nodiscard]] std::error_code start(std::size_t stack_size, std::function<void()> main);
  /// Does nothing unless a thread was started and not yet joined.
  void join() noexcept;

 private:
  struct Native;
  std::unique_ptr<Native> native_;
};

/// Starts threads with the OS priority of the thread that constructed it, whichever thread asks. A
/// plain `Thread::start` may pass on the priority of its caller.
class ThreadSpawner {
 public:
  /// Starts no thread.
  ThreadSpawner();

  /// Like `thread.start(stack_size, main)`. Thread-safe.
  [[nodiscard]] std::error_code start(Thread& thread, std::size_t stack_size,
                                      std::function<void()> main);
  /// Like `os::usable_cpus`, but the masks of the threads that this has started count too. So the
  /// number stays when the program pins its main thread, and falls when it confines all threads.
  [[nodiscard]] int usable_cpus() const noexcept;

  class State;

 private:
  std::shared_ptr<State> state_;  // shared with the threads
};

/// How long a real-time thread sleeps in `yield_to_any_priority`. Longer makes it late, and shorter
/// may be over before the OS has switched to another thread.
inline constexpr std::chrono::microseconds realtime_nap{50};

/// The part of a thread's stack that calls may use, which leaves out the guard pages.
struct StackBounds {
  std::uintptr_t lowest = 0;
  std::size_t size = 0;
};

// These are about the calling thread.
[[nodiscard]] std::uint64_t thread_id() noexcept;
/// Cuts `name` to the length that the OS keeps, between two UTF-8 characters.
void set_thread_name(std::string_view name) noexcept;
[[nodiscard]] std::error_code set_thread_priority(ThreadPriority priority) noexcept;
/// The CPU that it is on at this moment, or -1 if the OS does not say.
[[nodiscard]] int current_cpu() noexcept;
/// Both fields are 0 if the OS does not say.
[[nodiscard]] StackBounds stack_bounds() noexcept;
void yield() noexcept;
/// Like `yield`, but also gives way to threads of lower priority, which the `yield` of a real-time
/// thread never does.
void yield_to_any_priority() noexcept;
/// Calls `hook` on it as it ends, while its trivial thread-locals can still be read. Every call in
/// a process passes the same hook.
void at_thread_exit(void (*hook)() noexcept) noexcept;

/// Whether `address` is in the code or the static data of the executable, and not of a module that
/// could be unloaded. False where the OS does not say.
[[nodiscard]] bool is_in_executable(const void* address) noexcept;

/// If the calling thread calls `exit`, `hook` is called on it before any static object is
/// destroyed. It may also be called as the thread ends. On Windows it is never called. The module
/// that holds takt cannot be unloaded until the thread has ended.
void before_exit_on_own_thread(void (*hook)() noexcept) noexcept;
/// Whichever thread calls `exit` calls `hook`, before it destroys the static objects that exist
/// now.
void before_exit(void (*hook)() noexcept) noexcept;

/// For memory that is about to be freed: lets the OS have its pages back at once, which the C
/// library might not. Their contents are lost.
void discard_pages(std::span<std::byte> memory) noexcept;

[[nodiscard]] std::uint64_t process_id() noexcept;
/// Calls `hook` in the child of every later `fork()`. Every call passes the same hook.
void in_forked_child(void (*hook)() noexcept) noexcept;

/// How many CPUs the process can keep busy, given its affinity mask and any quota. At least 1.
/// Every call asks the OS again. Any thread may call it, and only the first call allocates.
[[nodiscard]] int usable_cpus() noexcept;

}  // namespace takt::detail::os
