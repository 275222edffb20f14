// The portable back end, for macOS and the BSDs. This file and pthreads.cpp use only what POSIX and
// C++ specify, so they know nothing of affinity masks or quotas.

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <new>
#include <thread>
#include <utility>

#include "os/os.hpp"
#include "os/posix_priority.hpp"
#include "os/posix_qos.hpp"

namespace takt::detail::os {

struct Scheduling {
  int policy = SCHED_OTHER;
  sched_param parameters{};
};

namespace {

/// Where the threads that wait on some of the addresses sleep.
struct Bucket {
  std::mutex mutex;
  std::condition_variable woken;
};

/// More buckets cost memory, and fewer wake more threads for nothing. A prime spreads out addresses
/// that are a multiple of a cache line apart.
constexpr std::size_t bucket_count = 251;

using Buckets = std::array<Bucket, bucket_count>;

Bucket& bucket_of(const void* address) noexcept {
  // Never destroyed, because a static scheduler may outlive any static of ours.
  alignas(Buckets) static std::array<std::byte, sizeof(Buckets)> storage;
  static Buckets* const buckets = [] {
    // In a forked child, the buckets would still be held or slept on by threads that it lacks.
    pthread_atfork(nullptr, nullptr, [] { ::new (storage.data()) Buckets; });
    return ::new (storage.data()) Buckets;
  }();
  return (*buckets)[reinterpret_cast<std::uintptr_t>(address) % bucket_count];
}

PriorityRange range_of(int policy) noexcept {
  return {.least = sched_get_priority_min(policy), .most = sched_get_priority_max(policy)};
}

Scheduling own_scheduling() noexcept {
  Scheduling scheduling;
  pthread_getschedparam(pthread_self(), &scheduling.policy, &scheduling.parameters);
  return scheduling;
}

}  // namespace

void wait_on(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
             Deadline deadline) noexcept {
  Bucket& bucket = bucket_of(&word);
  std::unique_lock lock{bucket.mutex};
  if (word.load() != expected) return;
  if (deadline == never) {
    bucket.woken.wait(lock);
  } else {
    bucket.woken.wait_until(lock, deadline);
  }
}

void wake_one(const std::atomic<std::uint32_t>& word) noexcept {
  Bucket& bucket = bucket_of(&word);
  // Under the lock, a waiter has either yet to look at the word or is already asleep.
  const std::lock_guard lock{bucket.mutex};
  // All, because the one chosen might be waiting on another address.
  bucket.woken.notify_all();
}

std::error_code set_thread_priority(ThreadPriority priority) noexcept {
  if (priority == ThreadPriority::normal || adopt_qos(qos_for(priority))) return {};
  const int policy = priority == ThreadPriority::realtime ? SCHED_RR : SCHED_OTHER;
  if (const PriorityRange range = range_of(policy); range.least == range.most)
    return std::make_error_code(std::errc::not_supported);
  sched_param parameters{};
  parameters.sched_priority = posix_priority(priority, range_of(SCHED_OTHER), range_of(SCHED_RR));
  return {pthread_setschedparam(pthread_self(), policy, &parameters), std::generic_category()};
}

void yield_to_any_priority() noexcept {
  const int policy = own_scheduling().policy;
  policy == SCHED_RR || policy == SCHED_FIFO ? std::this_thread::sleep_for(realtime_nap) : yield();
}

// POSIX gives the nice value to the process, so a thread inherits only its policy and priority. On
// macOS a thread begins in the default quality-of-service class, whatever its creator's.
class ThreadSpawner::State {
 public:
  /// Ranks the calling thread like the one that made the spawner.
  void adopt() const noexcept {
    const Scheduling now = own_scheduling();
    if (now.policy == scheduling_.policy &&
        now.parameters.sched_priority == scheduling_.parameters.sched_priority) {
      adopt_qos(qos_);
    } else {
      // Only if need be: on macOS the call takes a thread out of its class for good.
      pthread_setschedparam(pthread_self(), scheduling_.policy, &scheduling_.parameters);
    }
  }

 private:
  Scheduling scheduling_ = own_scheduling();
  Qos qos_ = own_qos();
};

ThreadSpawner::ThreadSpawner() : state_(std::make_shared<State>()) {}

std::error_code ThreadSpawner::start(Thread& thread, std::size_t stack_size,
                                     std::function<void()> main) {
  return thread.start(stack_size, [state = *state_, own = std::move(main)] {
    state.adopt();
    own();
  });
}

std::optional<std::uint32_t> prepare_to_fence_every_thread() noexcept { return std::nullopt; }
void fence_every_thread() noexcept { std::terminate(); }

void discard_pages(std::span<std::byte> /*memory*/) noexcept {}

int current_cpu() noexcept { return -1; }

bool is_in_executable(const void* /*address*/) noexcept { return false; }

// NOLINTNEXTLINE(*-convert-member-functions-to-static): other back ends have state
int ThreadSpawner::usable_cpus() const noexcept { return os::usable_cpus(); }

int usable_cpus() noexcept {
  return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
}

}  // namespace takt::detail::os
