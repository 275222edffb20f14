// The Jolt adapter's own queueing code, driven as Jolt's physics step drives it.
//
// A job's state and reference count, the barrier and the free list cost the same under any job
// system, and are not takt's to improve. So the functions that stand in for them are
// `no_sanitize_thread`, which hides their accesses from the machine. They need no atomics, because
// the machine switches threads only at a call into it. They use raw pointers, because a container's
// functions would be instrumented.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <span>
#include <takt/detail/job_relay.hpp>
#include <vector>

#include "machine/memory.hpp"
#include "workloads/workloads.hpp"

namespace takt::simulation {
namespace {

constexpr std::size_t phases_in_step = 8;

class PhysicsWorld;

// Stands in for `JPH::JobSystem::Job`.
struct PhysicsJob {
  enum class State : std::uint8_t { ready, running, done };

  // NOLINTBEGIN(readability-identifier-naming): Jolt chose the names
  [[gnu::no_sanitize_thread]] void AddRef() { ++references; }
  [[gnu::no_sanitize_thread]] void Release();
  [[gnu::no_sanitize_thread]] void Execute();
  [[nodiscard, gnu::no_sanitize_thread]] bool IsDone() const { return state == State::done; }
  // NOLINTEND(readability-identifier-naming)

  PhysicsWorld* world = nullptr;
  PhysicsJob* next_free = nullptr;
  std::size_t number = 0;  // Within the step.
  int references = 0;
  State state = State::done;
};

// A step is several phases. The job that ends a phase queues three quarters of the next phase's
// jobs, one by one and as a batch in turn. A third of those each queue one more job as they end.
class PhysicsWorld {
 public:
  explicit PhysicsWorld(const Stage& stage)
      : stage_(stage),
        jobs_in_phase_(stage.tasks()),
        first_jobs_(jobs_in_phase_ - jobs_in_phase_ / 4),
        pool_(2 * jobs_in_step()),
        barrier_storage_(jobs_in_step()),
        barrier_(barrier_storage_.data()),
        relay_(stage.scheduler, {.name = "jolt"}, wrapper_) {
    for (PhysicsJob& job : pool_) free_job(job);
  }
  ~PhysicsWorld() { relay_.finish(); }
  PhysicsWorld(const PhysicsWorld&) = delete;
  PhysicsWorld& operator=(const PhysicsWorld&) = delete;

  [[nodiscard]] std::size_t jobs_in_step() const { return phases_in_step * jobs_in_phase_; }

  void step() {
    begin_phase(0);
    wait_at_barrier();
    relay_.release_done();
  }

  [[gnu::no_sanitize_thread]] void run_job(std::size_t number) {
    stage_.run_task(number);
    const std::size_t in_phase = number % jobs_in_phase_;
    if (in_phase % 3 == 0 && first_jobs_ + in_phase / 3 < jobs_in_phase_ && in_phase < first_jobs_)
      queue_jobs(number - in_phase + first_jobs_ + in_phase / 3, 1);
    ++ended_;
    if (ended_ % jobs_in_phase_ == 0 && ended_ / jobs_in_phase_ < phases_in_step)
      begin_phase(ended_ / jobs_in_phase_);
  }

  [[gnu::no_sanitize_thread]] void free_job(PhysicsJob& job) {
    job.next_free = first_free_;
    first_free_ = &job;
  }

 private:
  void begin_phase(std::size_t phase) {
    const std::size_t first = phase * jobs_in_phase_;
    if (phase % 2 == 1) return queue_jobs(first, first_jobs_);
    for (std::size_t job = 0; job < first_jobs_; ++job) queue_jobs(first + job, 1);
  }

  // Jolt passes an array that lies on the caller's stack, and so is in the caller's cache.
  void queue_jobs(std::size_t first, std::size_t count) {
    auto** const jobs = static_cast<PhysicsJob**>(__builtin_alloca(count * sizeof(PhysicsJob*)));
    for (std::size_t at = 0; at < count; ++at) jobs[at] = create_job(first + at);
    relay_.queue({jobs, count});
  }

  // The job's first reference is the barrier's, which lasts until the step ends.
  [[gnu::no_sanitize_thread]] PhysicsJob* create_job(std::size_t number) {
    PhysicsJob* const job = first_free_;
    if (job == nullptr) {
      std::fputs("simulation: stale references have used up the pool of jobs\n", stderr);
      std::abort();
    }
    first_free_ = job->next_free;
    job->world = this;
    job->number = number;
    job->references = 1;
    job->state = PhysicsJob::State::ready;
    barrier_[added_++] = job;
    return job;
  }

  // The stepping thread races the workers for each job, oldest first.
  [[gnu::no_sanitize_thread]] void wait_at_barrier() {
    for (std::size_t next = 0; ended_ < phases_in_step * jobs_in_phase_;) {
      if (next == added_) {
        simulation::pause();
        keep_in_step();
      } else {
        barrier_[next++]->Execute();
      }
    }
    while (added_ > 0) barrier_[--added_]->Release();
    ended_ = 0;
  }

  const Stage& stage_;
  std::size_t jobs_in_phase_;
  std::size_t first_jobs_;  // How many of a phase's jobs are queued as it begins.
  std::vector<PhysicsJob> pool_;
  std::vector<PhysicsJob*> barrier_storage_;

  // Hidden from the machine.
  PhysicsJob** barrier_;
  PhysicsJob* first_free_ = nullptr;
  std::size_t added_ = 0;
  std::size_t ended_ = 0;

  detail::NoJobWrapper wrapper_;
  detail::JobRelay<PhysicsJob> relay_;
};

void PhysicsJob::Release() {
  if (--references == 0) world->free_job(*this);
}

void PhysicsJob::Execute() {
  keep_in_step();
  if (state != State::ready) return;
  state = State::running;
  world->run_job(number);
  state = State::done;
}

}  // namespace

Program jolt_pattern(const Stage& stage) {
  const auto world = std::make_shared<PhysicsWorld>(stage);
  return {[world] { world->step(); }, world->jobs_in_step()};
}

}  // namespace takt::simulation
