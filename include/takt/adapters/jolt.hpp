#pragma once

#include "takt/detail/push_macros.hpp"

/// @file
/// Runs Jolt Physics on takt. Compile it with the flags and macros that Jolt was built with.

// Jolt's other headers need this one first.
#include <Jolt/Jolt.h>

#include <Jolt/Core/FixedSizeFreeList.h>
#include <Jolt/Core/JobSystemWithBarrier.h>
#include <Jolt/Core/Profiler.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "takt/detail/job_relay.hpp"
#include "takt/options.hpp"
#include "takt/scheduler.hpp"

namespace takt {

namespace detail {

#if defined(JPH_PROFILE_ENABLED) && !defined(JPH_EXTERNAL_PROFILE)
/// Registers a scheduler's threads with Jolt's own profiler.
///
/// Jolt's pool registers a thread for as long as that lives. takt's threads outlive the profiler,
/// so the records belong to the adapter, and a thread has its own only while it runs Jolt's jobs.
class JoltProfiledThreads {
 public:
  /// Calls `work`, with the calling thread registered. A thread that the program has registered,
  /// or that is not the scheduler's, stays as it is.
  void run(const Scheduler& scheduler, const auto& work) {
    const std::optional<int> index = scheduler.thread_index();
    if (!index || JPH::Profiler::sInstance == nullptr ||
        JPH::ProfileThread::sGetInstance() != nullptr) {
      return work();
    }
    JPH::ProfileThread::sSetInstance(&record_of(scheduler, *index));
    work();
    JPH::ProfileThread::sSetInstance(nullptr);
  }

 private:
  JPH::ProfileThread& record_of(const Scheduler& scheduler, int index) {
    const std::scoped_lock lock{mutex_};
    if (const auto known = records_.find(index); known != records_.end()) return known->second;
    const std::vector<ThreadInfo> threads = scheduler.threads();
    const auto thread = std::ranges::find(threads, index, &ThreadInfo::index);
    const char* const name = thread != threads.end() ? thread->name.c_str() : "takt";
    return records_.try_emplace(index, name).first->second;
  }

  std::mutex mutex_;
  std::map<int, JPH::ProfileThread> records_;  // By thread index, at 2 MiB each.
};
#else
/// Without Jolt's own profiler there is nothing to register with.
using JoltProfiledThreads = NoJobWrapper;
#endif

}  // namespace detail

/// A Jolt job system whose jobs run on a scheduler's workers. Pass it to `PhysicsSystem::Update`.
///
/// Any thread or task may call `Update`, and several physics systems may share one adapter. The
/// caller runs its own step's jobs too, and nothing else, so a step ends even if every worker is
/// busy or there is none. The worker count may change at any time.
///
/// If Jolt's profiler has been started, takt's threads are registered with it as they run jobs.
/// Destroy the adapter before `JPH_PROFILE_END`, as you would Jolt's own pool.
class JoltJobSystem final : public JPH::JobSystemWithBarrier {
 public:
  /// Jolt's allocator must be registered, and `scheduler` must outlive the adapter. `options`
  /// apply to the tasks that run Jolt's jobs.
  explicit JoltJobSystem(Scheduler& scheduler, TaskOptions options = {.name = "jolt"})
      : JobSystemWithBarrier(max_barriers),
        scheduler_(scheduler),
        relay_(scheduler, options, profiled_) {
    pool_.Init(max_jobs, jobs_per_page);
  }

  /// Runs or waits for every job that is ready. No `JPH::JobHandle` may be left.
  ~JoltJobSystem() override { relay_.finish(); }

  JoltJobSystem(const JoltJobSystem&) = delete;
  JoltJobSystem& operator=(const JoltJobSystem&) = delete;

  /// The workers, and the thread that waits.
  [[nodiscard]] int GetMaxConcurrency() const override { return scheduler_.workers() + 1; }

  /// Makes a job, which is queued once it has no dependencies left.
  JobHandle CreateJob(const char* name, JPH::ColorArg color, const JobFunction& function,
                      JPH::uint32 dependencies = 0) override {
    const JPH::uint32 index = pool_.ConstructObject(name, color, this, function, dependencies);
    if (index == Pool::cInvalidObjectIndex) {
      // Jolt is built without exceptions, and has no way to hear of a failure here.
      std::fprintf(stderr, "takt: more than %u Jolt jobs are alive at once\n", max_jobs);
      std::abort();
    }
    JobHandle handle{&pool_.Get(index)};
    if (dependencies == 0) QueueJob(handle.GetPtr());
    return handle;
  }

  /// Runs the barrier's jobs, beside the workers, until all have ended.
  void WaitForJobs(Barrier* barrier) override {
    profiled_.run(scheduler_, [&] { JobSystemWithBarrier::WaitForJobs(barrier); });
    // The jobs that this thread ran are still queued. Left for workers that are busy or gone, they
    // would pile up step by step until the pool ran dry.
    relay_.release_done();
  }

 private:
  using Pool = JPH::FixedSizeFreeList<Job>;

  // One for each step in progress, at 16 KiB each.
  static constexpr JPH::uint max_barriers = 32;
  // A barrier holds at most 2,048 jobs. Pages are allocated only as they are needed.
  static constexpr JPH::uint max_jobs = max_barriers * 2048;
  static constexpr JPH::uint jobs_per_page = 256;

  void FreeJob(Job* job) override { pool_.DestructObject(job); }
  void QueueJob(Job* job) override { QueueJobs(&job, 1); }
  void QueueJobs(Job** jobs, JPH::uint count) override { relay_.queue({jobs, count}); }

  Scheduler& scheduler_;
  Pool pool_;
  detail::JoltProfiledThreads profiled_;
  detail::JobRelay<Job, detail::JoltProfiledThreads> relay_;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
