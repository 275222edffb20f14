#include "workloads/latency.hpp"

#include <random>
#include <thread>

#include "harness/system.hpp"
#include "harness/work.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

Clock::duration time_to_start(Stamp& stamp, const SubmitStamp& submit) {
  const Clock::time_point submitted = Clock::now();
  submit(stamp);
  return stamp.await() - submitted;
}

}  // namespace

void Stamp::mark() { ticks_ = Clock::now().time_since_epoch().count(); }

Clock::time_point Stamp::await() {
  while (ticks_ == 0) continue;
  return Clock::time_point{Clock::duration{ticks_.exchange(0)}};
}

Measures wake(const Run& run, const SubmitStamp& submit, const FrameScope& in_frame) {
  check(run.threads > 1, "a second thread, to be woken");
  // They fit in a frame's budget, and the first, which finds the workers asleep, is left out.
  const int wakes_a_frame = run.smoke ? 2 : 25;
  const Work gap{200us};
  Stamp stamp;
  Measures measures = sample_repeatedly(run, 1, [&] {
    Samples samples;
    in_frame([&] {
      time_to_start(stamp, submit);
      for (int i = 1; i < wakes_a_frame; ++i) {
        gap();
        samples.add(time_to_start(stamp, submit));
      }
    });
    return Clock::duration{static_cast<Clock::rep>(samples.median())};
  });
  return {{"time", measures.at("time")}, {"cpu", measures.at("cpu") / wakes_a_frame}};
}

Measures urgent(const Run& run, const SubmitStamp& submit, const Background& background) {
  const Flood flood{run.threads, background};
  const Work microsecond{1us};
  // Random gaps, so that a task arrives at any point of a job.
  std::minstd_rand random;  // Unseeded, so the same for every contestant.
  std::uniform_int_distribution<std::uint64_t> gap{200, 400};
  Stamp stamp;
  return sample_repeatedly(run, 1, [&] {
    microsecond(gap(random));
    return time_to_start(stamp, submit);
  });
}

Errand::Errand(const Run& run) : long_jobs_(run.threads - 1) {}

void Errand::run_short() {
  started_at_ = Clock::now();
  started_ = true;
  while (Clock::now() < started_at_ + 5ms) continue;
  finished_ = true;
}

void Errand::await_start() const {
  while (!started_) std::this_thread::yield();
}

void Errand::run_long() const {
  const Clock::time_point end = Clock::now() + 200ms;
  while (!returned_ && Clock::now() < end) continue;
  tally(1);
}

void Errand::wait_returned() {
  returned_at_ = Clock::now();
  check(finished_, "a wait returns after its task");
  returned_ = true;
}

Measures wait(const Run& run, const std::function<void(Errand&)>& run_errand) {
  check(run.threads > 1, "a second thread, to start the awaited task");
  return sample_repeatedly(run, 1, [&] {
    Errand errand{run};
    run_errand(errand);
    check(take_tally() == static_cast<std::uint64_t>(errand.long_jobs()), "every job runs once");
    return errand.waited();
  });
}

Measures idle(const Run& run, const Looper& looper) {
  // Longer than any contestant spins: libomp does for 200 ms.
  const std::chrono::duration<double> settling = run.smoke ? 1ms : 250ms;
  const std::chrono::duration<double> watched = run.smoke ? 1ms : 250ms;
  uneven_loop({.threads = run.threads, .smoke = true}, looper);
  std::this_thread::sleep_for(settling);
  const long sleeps_before = sleeps_of_other_threads();
  const Clock::duration cpu_before = process_cpu_time();
  std::this_thread::sleep_for(watched);
  const auto wake_ups = static_cast<double>(sleeps_of_other_threads() - sleeps_before);
  return {{"wake_ups", wake_ups / watched.count()},
          {"cpu", nanoseconds(process_cpu_time() - cpu_before) / watched.count()}};
}

}  // namespace bench
