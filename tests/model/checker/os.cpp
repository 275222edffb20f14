// The back end for the checker: src/os/os.hpp, and what the standard library's mutexes, condition
// variables and clock call.

#include "os/os.hpp"

#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/tuning.hpp"
#include "checker/checker.hpp"

namespace model = takt::model;

namespace {

// Each reading of the clock moves it on by this much, so that spinning ends.
constexpr std::int64_t tick = 1000;

void pass_time_until(std::int64_t deadline) noexcept {
  model::nanoseconds() = std::max(model::nanoseconds(), deadline);
}

// A standby thread ends after a long sleep, and an execution has only so many to replace it with.
bool may_time_out(takt::detail::os::Deadline deadline) noexcept {
  const std::chrono::nanoseconds left{deadline.time_since_epoch().count() - model::nanoseconds()};
  return deadline != takt::detail::os::never &&
         (left < takt::detail::tuning::standby_idle_time / 2 || model::can_start_thread());
}

}  // namespace

std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
  return time_point{nanoseconds{model::nanoseconds() += tick}};
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
extern "C" {

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  if (!model::is_executing()) return 0;
  while (model::begin_update({mutex, sizeof(int)}) != 0) model::sleep_on(mutex, false);
  model::end_update({mutex, sizeof(int)}, 1, {"lock", model::Order::acquire, {}});
  return 0;
}

int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  if (!model::is_executing()) return 0;
  if (model::begin_update({mutex, sizeof(int)}) != 0) return EBUSY;
  model::end_update({mutex, sizeof(int)}, 1, {"lock", model::Order::acquire, {}});
  return 0;
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  if (!model::is_executing()) return 0;
  model::store({mutex, sizeof(int)}, 0, {"unlock", model::Order::release, {}});
  model::wake_all(mutex);
  return 0;
}

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  pthread_mutex_unlock(mutex);  // no other thread runs between its store and the sleep
  model::sleep_on(condition, false);
  return pthread_mutex_lock(mutex);
}

int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  model::wake_all(condition);
  return 0;
}

int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  return pthread_cond_broadcast(condition);
}
int pthread_cond_destroy(pthread_cond_t* /*condition*/) noexcept { return 0; }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace takt::detail::os {

void wait_on(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
             Deadline deadline) noexcept {
  const model::Variable variable{const_cast<std::atomic<std::uint32_t>*>(&word), sizeof(word)};
  const model::Word value = model::begin_update(variable);
  model::abandon_update(variable, {"wait_on", model::Order::relaxed, {}});
  if (value == expected && !model::sleep_on(&word, may_time_out(deadline))) {
    pass_time_until(deadline.time_since_epoch().count());
  }
}

void wake_one(const std::atomic<std::uint32_t>& word) noexcept {
  model::yield();
  model::wake_all(&word);
}

std::optional<std::uint32_t> prepare_to_fence_every_thread() noexcept { return model::choose(2); }
void fence_every_thread() noexcept { model::fence_every_thread(); }

struct Thread::Native {
  std::function<void()> main;
  int number = 0;
};

Thread::Thread() noexcept = default;
Thread::~Thread() { join(); }

std::error_code Thread::start(std::size_t /*stack_size*/, std::function<void()> main) {
  native_ = std::make_unique<Native>(Native{std::move(main)});
  native_->number = model::start_thread([](void* native) { static_cast<Native*>(native)->main(); },
                                        native_.get());
  return {};
}

void Thread::join() noexcept {
  if (native_ != nullptr) model::join_thread(native_->number);
  native_ = nullptr;
}

std::uint64_t thread_id() noexcept {
  return static_cast<std::uint64_t>(model::thread_number()) + 1;
}
int current_cpu() noexcept { return model::thread_number(); }
void yield() noexcept { model::yield(); }
void yield_to_any_priority() noexcept { model::yield(); }
void at_thread_exit(void (*hook)() noexcept) noexcept { model::at_thread_exit(hook); }
int usable_cpus() noexcept { return 3; }

}  // namespace takt::detail::os
