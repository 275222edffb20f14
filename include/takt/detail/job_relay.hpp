#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "takt/options.hpp"
#include "takt/scheduler.hpp"
#include "takt/task_group.hpp"
#include "takt/this_task.hpp"

namespace takt::detail {

/// Another library's job, with a reference count. Only the first call of `Execute` runs it.
template <class Job>
concept RelayedJob = requires(Job& job) {
  job.AddRef();
  job.Release();
  job.Execute();
  { job.IsDone() } -> std::convertible_to<bool>;
};

/// A `JobRelay`'s wrapper for jobs that need nothing set up on their thread.
struct NoJobWrapper {
  void run(const Scheduler& /*scheduler*/, const auto& work) { work(); }
};

/// A mutex for short critical sections, which tries for a while before it lets the thread sleep.
class SpinningMutex {
 public:
  void lock() {
    for (int tries = 0; tries < tries_before_sleep; ++tries) {
      if (mutex_.try_lock()) return;
    }
    mutex_.lock();
  }
  [[nodiscard]] bool try_lock() { return mutex_.try_lock(); }
  void unlock() { mutex_.unlock(); }

 private:
  // A few microseconds, which is what a sleep costs. More would waste time on a preempted holder.
  static constexpr int tries_before_sleep = 256;

  std::mutex mutex_;
};

/// Pointers to jobs, oldest first. It is not thread-safe.
template <RelayedJob Job>
class JobFifo {
 public:
  JobFifo() { jobs_.reserve(first_capacity); }

  [[nodiscard]] std::size_t size() const { return jobs_.size() - taken_; }

  void append(std::span<Job* const> jobs) {
    if (taken_ >= size()) drop_taken();  // This moves no more jobs than have been taken.
    jobs_.insert(jobs_.end(), jobs.begin(), jobs.end());
  }

  /// Removes the oldest jobs. The result is valid until the next change.
  std::span<Job* const> take(std::size_t count) {
    return std::span{jobs_}.subspan(std::exchange(taken_, taken_ + count), count);
  }

  /// Removes and releases the jobs that are done.
  void release_done() {
    drop_taken();
    std::erase_if(jobs_, [](Job* job) {
      if (!job->IsDone()) return false;
      job->Release();
      return true;
    });
  }

 private:
  // Trades memory against allocating in the first steps. The storage grows, and never shrinks.
  static constexpr std::size_t first_capacity = 128;

  void drop_taken() {
    const auto taken = static_cast<std::ptrdiff_t>(std::exchange(taken_, 0));
    jobs_.erase(jobs_.begin(), jobs_.begin() + taken);
  }

  std::vector<Job*> jobs_;
  std::size_t taken_ = 0;  // How many at the front of `jobs_` have been removed.
};

/// Gets another library's jobs run by a scheduler's workers, while that library's own threads may
/// run the same jobs first. Each task runs its jobs inside a call of `Wrapper::run`.
///
/// Jobs wait in queues, not in a task each, so that `release_done` can take the stale ones back.
/// Each thread adds to its own queue, under that queue's mutex. The tasks are *runners*, at most
/// one for each worker. A runner runs the jobs in its thread's queue, oldest first. When that is
/// empty it steals the older half of another queue, and when all are empty it retires.
///
/// Each queue has a bit that is set while it holds jobs. The bits and the count of runners ensure
/// that no job is left waiting while there is room for another runner, though workers that are
/// added later get none until the next `queue`:
///
/// - A thread that puts jobs in a queue first sets the bit, and then reads the count. If the count
///   is below the number of workers, the thread posts more runners.
/// - A runner that retires first lowers the count, and then reads the bits. If one is set, the
///   runner raises the count again and carries on.
///
/// All four accesses are `seq_cst`, so at least one of the two threads sees the other's change.
template <RelayedJob Job, class Wrapper = NoJobWrapper>
class JobRelay {
 public:
  /// `scheduler` and `wrapper` must outlive the relay. `options` apply to its tasks.
  JobRelay(Scheduler& scheduler, TaskOptions options, Wrapper& wrapper)
      : scheduler_(scheduler), options_(options), wrapper_(wrapper), runners_(scheduler) {}

  /// Takes a reference to each job, and has a worker execute it.
  void queue(std::span<Job* const> jobs) {
    for (Job* const job : jobs) job->AddRef();
    const std::size_t own = own_queue();
    {
      const std::scoped_lock lock{queues_[own].mutex};
      queues_[own].jobs.append(jobs);
      update_bit(own);
    }
    add_runners(jobs.size());
  }

  /// Gives back the references to queued jobs that some other thread has run.
  void release_done() {
    for (std::size_t index = 0; index < queue_count; ++index) {
      if ((word_of(index).load() & bit_of(index)) == 0) continue;
      const std::scoped_lock lock{queues_[index].mutex};
      queues_[index].jobs.release_done();
      update_bit(index);
    }
  }

  /// Runs or waits for every queued job. The owner must call this before destroying the relay, and
  /// queues nothing afterwards.
  void finish() {
    // The jobs that this thread runs may queue more, and so post more runners.
    for (bool has_run_a_job = true; std::exchange(has_run_a_job, false);) {
      runners_.cancel();
      runners_.wait();
      for (std::size_t index = 0; index < queue_count; ++index) {
        while (Job* const job = pop(index)) {
          execute(*job);
          has_run_a_job = true;
        }
      }
    }
  }

 private:
  using Bits = std::uint8_t;

  static constexpr std::size_t cache_line_size = 64;
  // Threads beyond this many share queues. Each queue takes a little over 1 KiB.
  static constexpr std::size_t queue_count = 64;
  // With more bits on a cache line, a search reads fewer lines, but more threads write to each.
  static constexpr std::size_t bits_in_word = std::numeric_limits<Bits>::digits;
  static constexpr std::size_t word_count = queue_count / bits_in_word;
  // A thief passes over a locked queue, so as not to hold up the thread that fills it. After this
  // many searches in vain it waits for the lock, because the holder may have been preempted.
  static constexpr int searches_before_waiting = 64;

  struct alignas(cache_line_size) Queue {
    SpinningMutex mutex;  // Guards the rest, and changes to the queue's bit.
    JobFifo<Job> jobs;    // With a reference to each.
    bool is_bit_set = false;
  };

  template <class T>
  struct alignas(cache_line_size) PaddedAtomic : std::atomic<T> {};

  // Threads that are not the scheduler's share the last queue.
  [[nodiscard]] std::size_t own_queue() const {
    const std::optional<int> index = scheduler_.thread_index();
    return index ? static_cast<std::size_t>(*index) % queue_count : queue_count - 1;
  }

  std::atomic<Bits>& word_of(std::size_t index) { return words_[index / bits_in_word]; }
  static Bits bit_of(std::size_t index) { return static_cast<Bits>(1U << index % bits_in_word); }

  // The caller holds the queue's mutex.
  void update_bit(std::size_t index) {
    const bool has_jobs = queues_[index].jobs.size() != 0;
    if (std::exchange(queues_[index].is_bit_set, has_jobs) != has_jobs)
      word_of(index).fetch_xor(bit_of(index));
  }

  [[nodiscard]] bool has_jobs() const {
    return std::ranges::any_of(words_, [](const auto& word) { return word.load() != 0; });
  }

  // Counts up to `wanted` more runners, and returns how many there was room for.
  int count_runners_in(std::size_t wanted) {
    for (int count = runner_count_.load();;) {
      const int room = scheduler_.workers() - count;
      if (room <= 0 || wanted == 0) return 0;
      const auto added = static_cast<int>(std::min(wanted, static_cast<std::size_t>(room)));
      if (runner_count_.compare_exchange_weak(count, count + added)) return added;
    }
  }

  void add_runners(std::size_t wanted) {
    for (int left = count_runners_in(wanted); left > 0; --left) post_runner();
  }

  void post_runner() {
    runners_.post(options_, [this] { wrapper_.run(scheduler_, [this] { run_jobs(); }); });
  }

  void run_jobs() {
    const std::size_t own = own_queue();
    for (int searches_in_vain = 0;;) {
      Job* job = pop(own);
      if (job == nullptr) job = steal(own, searches_in_vain >= searches_before_waiting);
      if (job == nullptr) {
        runner_count_.fetch_sub(1);
        if (!has_jobs() || count_runners_in(1) == 0) return;
        ++searches_in_vain;
        continue;
      }
      searches_in_vain = 0;
      execute(*job);
      if (this_task::should_yield()) return post_runner();  // That takes over this one's count.
    }
  }

  // Gives null if the queue is empty.
  Job* pop(std::size_t index) {
    Queue& queue = queues_[index];
    const std::scoped_lock lock{queue.mutex};
    if (queue.jobs.size() == 0) return nullptr;
    Job* const job = queue.jobs.take(1).front();
    update_bit(index);
    return job;
  }

  // Each thief starts at its own word and its own bit, so that thieves pick different victims.
  Job* steal(std::size_t own, bool waits_for_locks) {
    for (std::size_t step = 0; step < word_count; ++step) {
      const std::size_t word = (own / bits_in_word + step) % word_count;
      Bits bits = std::rotr(words_[word].load(), static_cast<int>(own % bits_in_word));
      for (; bits != 0; bits &= static_cast<Bits>(bits - 1)) {
        const auto distance = static_cast<std::size_t>(std::countr_zero(bits));
        const std::size_t victim = word * bits_in_word + (own + distance) % bits_in_word;
        if (victim == own) continue;
        if (Job* const job = steal_from(victim, own, waits_for_locks)) return job;
      }
    }
    return nullptr;
  }

  // Takes the older half of the victim's jobs. It returns the first, and puts the rest in `own`.
  Job* steal_from(std::size_t victim, std::size_t own, bool waits_for_locks) {
    std::unique_lock own_lock{queues_[own].mutex, std::defer_lock};
    std::unique_lock victim_lock{queues_[victim].mutex, std::defer_lock};
    if (waits_for_locks) {
      std::lock(own_lock, victim_lock);
    } else if (std::try_lock(own_lock, victim_lock) != -1) {
      return nullptr;
    }
    JobFifo<Job>& source = queues_[victim].jobs;
    if (source.size() == 0) return nullptr;
    const std::span<Job* const> stolen = source.take((source.size() + 1) / 2);
    Job* const first = stolen.front();
    queues_[own].jobs.append(stolen.subspan(1));
    update_bit(victim);
    victim_lock.unlock();
    update_bit(own);
    own_lock.unlock();
    add_runners(stolen.size() - 1);  // A runner may have retired while these jobs had no bit set.
    return first;
  }

  static void execute(Job& job) {
    job.Execute();  // Does nothing if another thread got there first.
    job.Release();
  }

  std::array<Queue, queue_count> queues_;
  std::array<PaddedAtomic<Bits>, word_count> words_{};  // Which queues hold jobs.
  PaddedAtomic<int> runner_count_{};                    // Posted or running.

  Scheduler& scheduler_;
  TaskOptions options_;
  Wrapper& wrapper_;
  TaskGroup runners_;
};

}  // namespace takt::detail
