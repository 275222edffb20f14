// The time that a step of a critical path spent off the CPU.

#include <ctime>
#include <thread>

#include "inspect.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(OffCpu, RecorderTest, 0, 0);

std::chrono::nanoseconds cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

TEST_P(OffCpu, IsToldFromTimeOnIt) {
  const Task<> sleep = game.launch({.name = "sleep"}, [] { std::this_thread::sleep_for(10ms); });
  const Task<> compute = game.launch({.name = "compute"}, after(sleep), [] {
    for (const auto until = cpu_time() + 10ms; cpu_time() < until;) {
    }
  });
  compute.wait();
  const std::vector<PathStep> path = recorder.critical_path(compute);
  ASSERT_EQ(path.size(), 2U);
  EXPECT_GT(path[0].off_cpu, 5ms);
  EXPECT_LE(path[0].off_cpu, path[0].running);
  EXPECT_GT(path[1].running - path[1].off_cpu, 5ms);
}

TEST_P(OffCpu, IsNotMeasuredOnARealTimeScheduler) {
  Scheduler audio{{.workers = 0, .worker_priority = ThreadPriority::realtime}};
  const Recorder audio_recorder{audio};
  const Task<> sleep = audio.launch([] { std::this_thread::sleep_for(2ms); });
  sleep.wait();
  EXPECT_EQ(audio_recorder.critical_path(sleep).at(0).off_cpu, 0ns);
}

}  // namespace
}  // namespace takt::test
