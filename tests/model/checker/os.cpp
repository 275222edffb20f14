// The back end for the checker: src/os/os.hpp, and what the standard library's mutexes, condition
// variables and clock call.

#include "os/os.hpp"

#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/tuning.hpp"
#include "checker/checker.hpp"
#include "os/realtime.hpp"
#include "takt/scheduler.hpp"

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

// The watchdog's one call into a layer that is left out.
// NOLINTNEXTLINE(*-convert-member-functions-to-static): it is the public declaration
std::string takt::Scheduler::explain_waits() const { return {}; }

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

ThreadSpawner::ThreadSpawner() = default;

// NOLINTNEXTLINE(*-convert-member-functions-to-static): other back ends have state
std::error_code ThreadSpawner::start(Thread& thread, std::size_t stack_size,
                                     std::function<void()> main) {
  return thread.start(stack_size, std::move(main));
}

std::uint64_t thread_id() noexcept {
  return static_cast<std::uint64_t>(model::thread_number()) + 1;
}
void set_thread_name(std::string_view /*name*/) noexcept {}
std::error_code set_thread_priority(ThreadPriority /*priority*/) noexcept { return {}; }
void discard_pages(std::span<std::byte> /*memory*/) noexcept {}

int current_cpu() noexcept { return model::thread_number(); }
StackBounds stack_bounds() noexcept { return {}; }
void yield() noexcept { model::yield(); }
void yield_to_any_priority() noexcept { model::yield(); }
void at_thread_exit(void (*hook)() noexcept) noexcept { model::at_thread_exit(hook); }

std::error_code enter_realtime() noexcept { return {}; }
void leave_realtime() noexcept {}
std::optional<int> realtime_level_of(std::uint64_t /*thread*/) noexcept { return {}; }
std::error_code set_realtime_level(int /*level*/) noexcept { return {}; }
void count_realtime_schedulers(int /*change*/) noexcept {}
bool has_realtime_scheduler() noexcept { return false; }

std::uint64_t process_id() noexcept { return 1; }
void in_forked_child(void (* /*hook*/)() noexcept) noexcept {}

// NOLINTNEXTLINE(*-convert-member-functions-to-static): other back ends have state
int ThreadSpawner::usable_cpus() const noexcept { return os::usable_cpus(); }

int usable_cpus() noexcept { return 3; }

bool is_in_executable(const void* /*address*/) noexcept { return false; }
void before_exit_on_own_thread(void (* /*hook*/)() noexcept) noexcept {}
void before_exit(void (* /*hook*/)() noexcept) noexcept {}

}  // namespace takt::detail::os
