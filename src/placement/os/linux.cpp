// Linux has no process mask: each thread has its own, which it copies from its creator.

#include <dirent.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <climits>
#include <cstddef>
#include <ctime>
#include <fstream>
#include <map>
#include <thread>

#include "placement/os/affinity.hpp"
#include "placement/os/linux_cpuset.hpp"
#include "takt/detail/console_arguments.hpp"
#include "takt/detail/thread_control.hpp"

namespace takt::detail {
namespace {

using namespace std::chrono_literals;

// Far more CPU time than the kernel needs to start a thread. A request for the process's mask takes
// this much longer when a thread is running.
constexpr auto longest_clone = 1ms;
// How long to wait for a thread that gets no CPU at all.
constexpr auto longest_wait = 250ms;

// `cpu_set_t` stops at 1024 CPUs, and the kernel's mask is an array of words of any length.
using Word = unsigned long;
using Mask = std::vector<Word>;
constexpr std::size_t word_bits = sizeof(Word) * CHAR_BIT;
constexpr std::size_t most_words = (CpuSet::max_cpu + 1) / word_bits;

cpu_set_t* native(Mask& mask) { return reinterpret_cast<cpu_set_t*>(mask.data()); }
std::size_t bytes(const Mask& mask) { return mask.size() * sizeof(Word); }
pid_t tid(ThreadId thread) { return static_cast<pid_t>(thread); }

// An id can pass to another process, and after `fork()` every remembered one is the parent's.
bool is_ours(ThreadId thread) { return syscall(SYS_tgkill, getpid(), tid(thread), 0) == 0; }

std::string first_line(const std::string& path) {
  std::string line;
  std::getline(std::ifstream{path}, line);
  return line;
}

std::string task_file(ThreadId thread, const char* name) {
  return first_line("/proc/self/task/" + std::to_string(thread) + '/' + name);
}

std::optional<std::chrono::nanoseconds> cpu_time(ThreadId thread) {
  // The kernel's encoding of a thread's CPU clock, which glibc offers only for a `pthread_t`.
  const auto clock = static_cast<clockid_t>((~static_cast<unsigned>(thread) << 3U) | 6U);
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return std::nullopt;
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

// Running, or in the kind of sleep that `clone` can fall into.
bool is_busy(ThreadId thread) {
  const std::string stat = task_file(thread, "stat");
  const std::size_t name_end = stat.rfind(") ");
  return name_end != std::string::npos && (stat[name_end + 2] == 'R' || stat[name_end + 2] == 'D');
}

class LinuxAffinity final : public Affinity {
 public:
  [[nodiscard]] CpuSet launch_cpus() const override {
    return union_of({static_cast<ThreadId>(getpid()), static_cast<ThreadId>(gettid())});
  }

  [[nodiscard]] CpuSet process_cpus() const override { return launch_cpus() | union_of(threads()); }

  [[nodiscard]] CpuSet available(const CpuSet& cpus) const override {
    const CpuSet online =
        CpuSet::parse(first_line("/sys/devices/system/cpu/online")).value_or(cpus);
    return cpus & online & cgroup_cpuset("").value_or(cpus);
  }

  [[nodiscard]] std::vector<CpuSet> groups(const CpuSet& cpus) const override {
    return cpus.empty() ? std::vector<CpuSet>{} : std::vector<CpuSet>{cpus};
  }

  [[nodiscard]] std::vector<ThreadId> threads() const override {
    std::vector<ThreadId> ids;
    DIR* folder = opendir("/proc/self/task");
    if (folder == nullptr) return ids;
    while (const dirent* entry = readdir(folder)) {  // NOLINT(concurrency-mt-unsafe): own stream
      if (is_digits(entry->d_name)) ids.push_back(std::stoull(entry->d_name));
    }
    closedir(folder);
    return ids;
  }

  [[nodiscard]] std::string name_of(ThreadId thread) const override {
    return task_file(thread, "comm");
  }

  [[nodiscard]] std::optional<CpuSet> cpus_of(ThreadId thread) const override {
    if (!is_ours(thread)) return std::nullopt;
    const MigrationPause pause;
    Mask mask(CPU_SETSIZE / word_bits);
    while (sched_getaffinity(tid(thread), bytes(mask), native(mask)) != 0) {
      if (errno != EINVAL || mask.size() >= most_words) return std::nullopt;
      mask.resize(2 * mask.size());
    }
    CpuSet cpus;
    for (std::size_t cpu = 0; cpu < mask.size() * word_bits; ++cpu) {
      if (CPU_ISSET_S(cpu, bytes(mask), native(mask))) cpus.insert(static_cast<int>(cpu));
    }
    return cpus;
  }

  std::error_code set_cpus(ThreadId thread, const CpuSet& cpus) override {
    if (!is_ours(thread)) return std::make_error_code(std::errc::no_such_process);
    Mask mask(most_words);
    for (const int cpu : cpus.to_vector()) {
      CPU_SET_S(static_cast<std::size_t>(cpu), bytes(mask), native(mask));
    }
    const MigrationPause pause;
    if (sched_setaffinity(tid(thread), bytes(mask), native(mask)) == 0) return {};
    return {errno, std::generic_category()};
  }

  std::error_code set_process_cpus(const CpuSet&) override { return {}; }

  // `clone` copies its caller's mask first and lists the child last, and `sched_setaffinity` does
  // not wait for it. A thread is past that once it sleeps, ends, or has run for long enough.
  void await_children(std::span<const ThreadId> moved) const override {
    std::map<ThreadId, std::chrono::nanoseconds> pending;
    for (const ThreadId thread : moved) {
      const auto time = cpu_time(thread);
      if (time && tid(thread) != gettid()) pending[thread] = *time + longest_clone;
    }
    const auto deadline = std::chrono::steady_clock::now() + longest_wait;
    for (;;) {
      std::erase_if(pending, [](const auto& entry) {
        return cpu_time(entry.first).value_or(entry.second) >= entry.second ||
               !is_busy(entry.first);
      });
      if (pending.empty() || std::chrono::steady_clock::now() > deadline) return;
      std::this_thread::sleep_for(std::chrono::microseconds{longest_clone} / 4);
    }
  }

 private:
  [[nodiscard]] CpuSet union_of(const std::vector<ThreadId>& ids) const {
    CpuSet cpus;
    for (const ThreadId thread : ids) cpus = cpus | cpus_of(thread).value_or(CpuSet{});
    return cpus;
  }
};

}  // namespace

std::unique_ptr<Affinity> native_affinity() { return std::make_unique<LinuxAffinity>(); }

}  // namespace takt::detail
