// The portable back end, for macOS and the BSDs. With pthreads.cpp, it uses only what POSIX and C++
// specify, so it knows nothing of thread names, affinity masks or quotas.

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <bit>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <new>
#include <thread>

#include "os/os.hpp"

namespace takt::detail::os {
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

std::uint64_t thread_id() noexcept { return std::bit_cast<std::uintptr_t>(pthread_self()); }

void set_thread_name(std::string_view /*name*/) noexcept {}

std::error_code set_thread_priority(ThreadPriority priority) noexcept {
  if (priority == ThreadPriority::normal) return {};
  const int policy = priority == ThreadPriority::realtime ? SCHED_RR : SCHED_OTHER;
  const int least = sched_get_priority_min(policy);
  const int most = sched_get_priority_max(policy);
  if (least == most) return std::make_error_code(std::errc::not_supported);
  sched_param parameters{};
  parameters.sched_priority = priority == ThreadPriority::high ? most : least;
  return {pthread_setschedparam(pthread_self(), policy, &parameters), std::generic_category()};
}

std::optional<std::uint32_t> prepare_to_fence_every_thread() noexcept { return std::nullopt; }
void fence_every_thread() noexcept { std::terminate(); }

int current_cpu() noexcept { return -1; }

Clock::duration tick_period() noexcept { return {}; }

int usable_cpus() noexcept {
  return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
}

}  // namespace takt::detail::os
