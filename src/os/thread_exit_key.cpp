// at_thread_exit on a pthread key, for POSIX and MinGW.
//
// A thread_local with a destructor will not do. glibc would keep a plug-in loaded for as long as
// any thread that called it lives, and MinGW runs such destructors after it has freed the thread's
// variables. It does the same with Windows's fiber-local callbacks.

#include <pthread.h>

#include "os/os.hpp"

namespace takt::detail::os {
namespace {

pthread_key_t key;
std::atomic<bool> key_exists{false};
std::atomic<void (*)() noexcept> exit_hook{nullptr};

// MinGW frees a thread's variables through a key of its own, made when the first is used, and keys
// are served in the order of their making. So this one is made as early as possible.
[[gnu::constructor(101)]] void create_key() noexcept {
  [[maybe_unused]] static const bool once = [] {
    key_exists = pthread_key_create(&key, [](void*) { exit_hook.load()(); }) == 0;
    return true;
  }();
}

// Without this, a thread that outlives an unloaded plug-in would call into unmapped code. The
// priority puts it after the static destructors of the same module, which may still end threads.
[[gnu::destructor(101)]] void delete_key() noexcept {
  if (key_exists.exchange(false)) pthread_key_delete(key);
}

}  // namespace

void at_thread_exit(void (*hook)() noexcept) noexcept {
  // macOS orders constructors only within a file, so a static scheduler may get here first.
  create_key();
  exit_hook = hook;
  // Any value but null arms the key's destructor.
  if (key_exists) pthread_setspecific(key, &key);
}

}  // namespace takt::detail::os
