// The part of the OS layer that POSIX specifies, shared by the Linux and the portable back end.

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <limits>
#include <utility>

#include "os/os.hpp"

namespace takt::detail::os {
namespace {

// The exit hook hangs on a pthread key. A thread_local with a destructor would keep a plug-in
// loaded for as long as any thread that called it lives, and could not be armed again once the main
// thread has begun to run static destructors.
pthread_key_t exit_key;
std::atomic<bool> exit_key_exists{false};

// Without this, a thread that outlives an unloaded plug-in would call into unmapped code. The
// priority puts it after the static destructors of the same module, which may still end threads.
[[gnu::destructor(101)]] void delete_exit_key() noexcept {
  if (exit_key_exists.exchange(false)) pthread_key_delete(exit_key);
}

// Not noexcept: an exception that finds no handler ends the program with the thrower's stack
// intact.
void* run_main(void* main) {
  (*static_cast<std::function<void()>*>(main))();
  return nullptr;
}

/// Returns an `errno` value.
int set_stack_size(pthread_attr_t& attributes, std::size_t size) noexcept {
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
  native_ = std::make_unique<Native>();
  native_->main = std::move(main);

  pthread_attr_t attributes;
  int error = pthread_attr_init(&attributes);
  if (error == 0) {
    if (stack_size != 0) error = set_stack_size(attributes, stack_size);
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

void at_thread_exit(void (*hook)() noexcept) noexcept {
  static const auto the_hook = hook;
  [[maybe_unused]] static const bool once = exit_key_exists =
      pthread_key_create(&exit_key, [](void*) { the_hook(); }) == 0;
  // Any value but null arms the key's destructor.
  if (exit_key_exists) pthread_setspecific(exit_key, &exit_key);
}

std::uint64_t process_id() noexcept { return static_cast<std::uint64_t>(getpid()); }

void in_forked_child(void (*hook)() noexcept) noexcept {
  // The C library forgets the handler when the module that registered it is unloaded.
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, hook);
}

}  // namespace takt::detail::os
