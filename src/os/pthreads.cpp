// The part of the OS layer that POSIX specifies, shared by the Linux and the portable back end.

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <limits>
#include <new>
#include <utility>

#include "os/os.hpp"

namespace takt::detail::os {
namespace {

// Not noexcept: an exception that finds no handler ends the program with the thrower's stack
// intact.
void* run_main(void* main) {
  (*static_cast<std::function<void()>*>(main))();
  return nullptr;
}

/// Returns an `errno` value.
int set_stack_size(pthread_attr_t& attributes, std::size_t size) noexcept {
  if (size == 0) {
    if (const int error = pthread_attr_getstacksize(&attributes, &size)) return error;
    size = std::max(size, least_default_stack_size);
  }
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (size > std::numeric_limits<std::size_t>::max() - page) return EINVAL;
  size = std::max(size, static_cast<std::size_t>(PTHREAD_STACK_MIN));
  // macOS takes only whole pages.
  return pthread_attr_setstacksize(&attributes, (size + page - 1) / page * page);
}

}  // namespace

struct Thread::Native {
  pthread_t handle{};
  std::function<void()> main;
};

Thread::Thread() noexcept = default;

Thread::~Thread() { join(); }

std::error_code Thread::start(std::size_t stack_size, std::function<void()> main) {
  if (native_) return std::make_error_code(std::errc::device_or_resource_busy);
  // Set before the thread exists, so that whoever hears from the thread may join it.
  native_.reset(new (std::nothrow) Native);
  if (!native_) return std::make_error_code(std::errc::not_enough_memory);
  native_->main = std::move(main);

  pthread_attr_t attributes;
  int error = pthread_attr_init(&attributes);
  if (error == 0) {
    error = set_stack_size(attributes, stack_size);
    if (error == 0) error = pthread_create(&native_->handle, &attributes, run_main, &native_->main);
    pthread_attr_destroy(&attributes);
  }
  if (error != 0) native_.reset();
  return {error, std::generic_category()};
}

void Thread::join() noexcept {
  if (!native_) return;
  pthread_join(native_->handle, nullptr);
  native_.reset();
}

void yield() noexcept { sched_yield(); }

std::uint64_t process_id() noexcept { return static_cast<std::uint64_t>(getpid()); }

void in_forked_child(void (*hook)() noexcept) noexcept {
  // The C library forgets the handler when the module that registered it is unloaded.
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, hook);
}

// `exit` destroys its caller's thread-local objects first. musl leaves that to an `atexit` handler
// of the C++ runtime, so there the hook comes too late for younger static objects.
void before_exit_on_own_thread(void (*hook)() noexcept) noexcept {
  struct Caller {  // NOLINT(*-special-member-functions): an aggregate that is never copied
    void (*call)() noexcept;
    ~Caller() { call(); }
  };
  thread_local const Caller caller{hook};
}

void before_exit(void (*hook)() noexcept) noexcept { static_cast<void>(std::atexit(hook)); }

}  // namespace takt::detail::os
