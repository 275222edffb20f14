#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <ctime>
#include <fstream>
#include <system_error>
#include <thread>
#include <vector>

#include "harness/system.hpp"
#include "harness/timing.hpp"

namespace bench {
namespace {

cpu_set_t current_mask() noexcept {
  cpu_set_t mask{};
  sched_getaffinity(0, sizeof mask, &mask);
  return mask;
}

// Read before `main`, when nothing has been pinned.
const cpu_set_t launch_mask = current_mask();

std::vector<std::size_t> launch_cpus() {
  std::vector<std::size_t> cpus;
  for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &launch_mask)) cpus.push_back(cpu);
  }
  return cpus;
}

void pin_to(std::size_t cpu) {
  cpu_set_t mask{};
  CPU_SET(cpu, &mask);
  sched_setaffinity(0, sizeof mask, &mask);
}

long sleeps(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return usage.ru_nvcsw;
}

}  // namespace

int usable_cpus() { return CPU_COUNT(&launch_mask); }

std::chrono::nanoseconds process_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

std::chrono::nanoseconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

bool become_realtime() {
  sched_param parameters{};
  parameters.sched_priority = 5;
  return sched_setscheduler(0, SCHED_FIFO, &parameters) == 0;
}

long sleeps_of_other_threads() { return sleeps(RUSAGE_SELF) - sleeps(RUSAGE_THREAD); }

std::size_t resident_bytes() {
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::ifstream{"/proc/self/statm"} >> mapped >> resident;
  return resident * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

double cross_cpu_latency() {
  constexpr int volleys = 21;
  constexpr int hits_a_volley = 1000;
  const std::vector<std::size_t> cpus = launch_cpus();
  if (cpus.size() < 2) return 0;

  alignas(cache_line) std::atomic<int> ball{0};
  const auto play = [&](int side) {
    pin_to(cpus[static_cast<std::size_t>(side)]);
    Samples samples;
    for (int first = 0; first < volleys * hits_a_volley; first += hits_a_volley) {
      const Clock::time_point start = Clock::now();
      for (int hit = first + side; hit < first + hits_a_volley; hit += 2) {
        while (ball.load(std::memory_order_acquire) != hit) continue;
        ball.store(hit + 1, std::memory_order_release);  // pairs with the other side's load
      }
      samples.add(Clock::now() - start);
    }
    return samples.median() / hits_a_volley;
  };
  double latency = 0;
  std::thread server{[&] { latency = play(0); }};
  std::thread receiver{play, 1};
  server.join();
  receiver.join();
  return latency;
}

void sleep_precisely(std::chrono::nanoseconds span) {
  prctl(PR_SET_TIMERSLACK, 1UL);
  std::this_thread::sleep_for(span);
}

void use_every_cpu() { sched_setaffinity(0, sizeof launch_mask, &launch_mask); }

}  // namespace bench
