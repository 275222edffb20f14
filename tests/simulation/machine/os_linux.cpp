// The machine's back end: src/os/, and what the standard library's mutexes, condition variables and
// clock call. It has the abilities of Linux.

#include "os/os.hpp"

#include <pthread.h>

#include <cerrno>
#include <limits>
#include <utility>

#include "machine/memory.hpp"
#include "machine/threads.hpp"
#include "os/migration.hpp"

namespace sim = takt::simulation;
using sim::processor;

namespace {

// A mutex works as the GNU C library's does: a thread that finds it held sleeps at once.
enum class MutexState : std::uint8_t { free, held, awaited };

MutexState& take_line_of(pthread_mutex_t* mutex, const void* caller) noexcept {
  sim::update(mutex, sim::Site(reinterpret_cast<std::uintptr_t>(caller)));
  return *reinterpret_cast<MutexState*>(mutex);
}

}  // namespace

std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
  sim::spend(processor.costs.clock);
  return time_point{duration_cast<duration>(processor.now)};
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
extern "C" {

int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  if (!processor.is_on) return 0;
  MutexState& state = take_line_of(mutex, __builtin_return_address(0));
  if (state != MutexState::free) return EBUSY;
  state = MutexState::held;
  return 0;
}

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  for (MutexState taken = MutexState::held; processor.is_on; taken = MutexState::awaited) {
    MutexState& state = take_line_of(mutex, __builtin_return_address(0));
    if (std::exchange(state, state == MutexState::free ? taken : MutexState::awaited) ==
        MutexState::free)
      break;
    sim::sleep_on(mutex);
  }
  return 0;
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  if (!processor.is_on) return 0;
  MutexState& state = take_line_of(mutex, __builtin_return_address(0));
  if (std::exchange(state, MutexState::free) == MutexState::awaited) sim::wake(mutex, 1);
  return 0;
}

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  pthread_mutex_unlock(mutex);  // no other thread runs between its store and the sleep
  sim::sleep_on(condition);
  return pthread_mutex_lock(mutex);
}

int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  if (processor.is_on) sim::wake(condition, std::numeric_limits<int>::max());
  return 0;
}

int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  if (processor.is_on) sim::wake(condition, 1);
  return 0;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace takt::detail::os {

void wait_on(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
             Deadline deadline) noexcept {
  sim::let_others_catch_up();
  sim::load(&word);
  if (word.load() == expected)
    sim::sleep_on(&word,
                  deadline == never ? sim::Time::max() : sim::Time{deadline.time_since_epoch()});
}

void wake_one(const std::atomic<std::uint32_t>& word) noexcept {
  sim::let_others_catch_up();
  sim::wake(&word, 1);
}

std::optional<std::uint32_t> prepare_to_fence_every_thread() noexcept {
  return 1024;  // as src/os/linux.cpp says
}
void fence_every_thread() noexcept { sim::interrupt_running_threads(); }

struct Thread::Native {
  sim::ThreadId id;
};

Thread::Thread() noexcept = default;
Thread::~Thread() { join(); }

std::error_code Thread::start(std::size_t /*stack_size*/, std::function<void()> main) {
  native_ = std::make_unique<Native>(sim::start_thread(std::move(main)));
  return {};
}

void Thread::join() noexcept {
  if (native_ != nullptr) sim::join_thread(native_->id);
  native_ = nullptr;
}

std::uint64_t thread_id() noexcept { return static_cast<std::uint64_t>(sim::this_thread_id()); }
int current_cpu() noexcept { return processor.core; }
int usable_cpus() noexcept { return processor.cores; }
void yield() noexcept { sim::yield(); }
void yield_to_any_priority() noexcept { sim::yield(); }
void at_thread_exit(void (*hook)() noexcept) noexcept { sim::at_thread_exit(hook); }

// The machine gives a thread a free core whenever there is one, so a move only costs time.

bool can_move_threads() noexcept { return true; }

MoveResult move_thread(std::uint64_t /*thread*/, Move /*move*/, std::span<const int> /*cpus*/,
                       FunctionRef<void()> meanwhile) noexcept {
  sim::spend(processor.costs.move / 2);
  meanwhile();
  sim::spend(processor.costs.move / 2);
  return MoveResult::moved;
}

MoveResult pull_thread(std::uint64_t /*thread*/) noexcept {
  sim::spend(processor.costs.move);
  return MoveResult::moved;
}

std::optional<std::uint64_t> cpu_clock(std::uint64_t thread) noexcept {
  sim::spend(processor.costs.system_call);
  return static_cast<std::uint64_t>(sim::cpu_clock_of(sim::ThreadId{thread}).count());
}

}  // namespace takt::detail::os
