// os/migration.hpp on Linux. When `sched_setaffinity` returns, a thread that is running or ready to
// run is on one of the new CPUs. A sleeping thread stays where it was until it is woken.

#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <ctime>
#include <string_view>
#include <thread>
#include <utility>

#include "os/linux_cpus.hpp"
#include "os/migration.hpp"

namespace takt::detail::os {
namespace {

// One thread's mask, narrowed for as long as this lives.
class NarrowedMask {
 public:
  NarrowedMask(pid_t thread, Move move, std::span<const int> cpus) noexcept
      : thread_(thread), result_(narrow(move, cpus)) {}
  ~NarrowedMask() { restore(); }
  NarrowedMask(const NarrowedMask&) = delete;
  NarrowedMask& operator=(const NarrowedMask&) = delete;

  [[nodiscard]] MoveResult result() const noexcept { return result_; }

  void restore() noexcept {
    if (!std::exchange(is_restored_, true)) restore_for(thread_);
  }

  /// Gives `thread` the whole mask, unless somebody has given it another than the narrow one.
  void restore_for(pid_t thread) const noexcept {
    CpuMask now{};
    if (result_ == MoveResult::moved && sched_getaffinity(thread, sizeof now, now.data()) == 0 &&
        CPU_EQUAL_S(sizeof now, now.data(), narrow_.data())) {
      sched_setaffinity(thread, sizeof whole_, whole_.data());
    }
  }

 private:
  MoveResult narrow(Move move, std::span<const int> cpus) noexcept {
    constexpr std::size_t size = sizeof(CpuMask);
    if (sched_getaffinity(thread_, size, whole_.data()) != 0) return failure();
    for (const int cpu : cpus) CPU_SET_S(static_cast<std::size_t>(cpu), size, narrow_.data());
    CPU_AND_S(size, narrow_.data(), narrow_.data(), whole_.data());
    if (move == Move::off) CPU_XOR_S(size, narrow_.data(), narrow_.data(), whole_.data());
    if (CPU_COUNT_S(size, narrow_.data()) == 0 || CPU_EQUAL_S(size, narrow_.data(), whole_.data()))
      return MoveResult::not_possible;
    return sched_setaffinity(thread_, size, narrow_.data()) == 0 ? MoveResult::moved : failure();
  }

  // These two mean that the thread has gone, or that its CPUs have.
  static MoveResult failure() noexcept {
    return errno == ESRCH || errno == EINVAL ? MoveResult::not_possible : MoveResult::refused;
  }

  pid_t thread_;
  CpuMask whole_{};
  CpuMask narrow_{};
  MoveResult result_;
  bool is_restored_ = false;
};

// A thread that is moved onto a CPU often preempts the one that is there, unless its policy is
// SCHED_BATCH. That differs from the usual policy in nothing else, and needs no privilege.
class NotPreempting {
 public:
  explicit NotPreempting(pid_t thread) noexcept
      : thread_(thread), is_changed_(change_policy(thread, SCHED_OTHER, SCHED_BATCH)) {}
  ~NotPreempting() { restore(); }
  NotPreempting(const NotPreempting&) = delete;
  NotPreempting& operator=(const NotPreempting&) = delete;

  void restore() noexcept {
    if (!std::exchange(is_restored_, true)) restore_for(thread_);
  }
  void restore_for(pid_t thread) const noexcept {
    if (is_changed_) change_policy(thread, SCHED_BATCH, SCHED_OTHER);
  }

 private:
  // Not the C library's calls, which musl leaves unimplemented.
  static bool change_policy(pid_t thread, long from, long to) noexcept {
    const long now = syscall(SYS_sched_getscheduler, thread);
    const sched_param none{};
    return (now & ~SCHED_RESET_ON_FORK) == from &&
           syscall(SYS_sched_setscheduler, thread, to | (now & SCHED_RESET_ON_FORK), &none) == 0;
  }

  pid_t thread_;
  bool is_changed_;
  bool is_restored_ = false;
};

// The id that the kernel last gave to a thread or process. It is the file's last field.
std::optional<pid_t> newest_id() noexcept {
  std::array<char, 128> buffer{};
  const int file = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  const ssize_t size = read(file, buffer.data(), buffer.size());
  close(file);
  if (size <= 0) return std::nullopt;
  const std::string_view text{buffer.data(), static_cast<std::size_t>(size)};
  const std::string_view field = text.substr(text.rfind(' ') + 1);
  pid_t id = 0;
  if (std::from_chars(field.data(), field.data() + field.size(), id).ec != std::errc{})
    return std::nullopt;
  return id;
}

// Neither call disturbs anything: the signal is none, and a child that has ended is not reaped.
bool is_own_thread_or_child(pid_t id) noexcept {
  siginfo_t ignored{};
  return syscall(SYS_tgkill, getpid(), id, 0) == 0 ||
         waitid(P_PID, static_cast<id_t>(id), &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

}  // namespace

bool can_move_threads() noexcept { return true; }

MoveResult move_thread(std::uint64_t thread, Move move, std::span<const int> cpus,
                       FunctionRef<void()> meanwhile) noexcept {
  const NarrowedMask mask{static_cast<pid_t>(thread), move, cpus};
  meanwhile();
  return mask.result();
}

// While its mask is narrow the thread can run only in the caller's place, as when the caller's time
// slice ends just then. What it starts meanwhile inherits the mask, and has one of the newest ids.
MoveResult pull_thread(std::uint64_t thread) noexcept {
  const std::optional<pid_t> newest_before = newest_id();
  if (!newest_before) return MoveResult::not_possible;
  const std::optional<std::uint64_t> clock_before = cpu_clock(thread);
  const std::array here{sched_getcpu()};
  NotPreempting policy{static_cast<pid_t>(thread)};
  NarrowedMask mask{static_cast<pid_t>(thread), Move::onto, here};
  mask.restore();
  // Restoring the policy may let it preempt the caller, which is harmless by then.
  const bool has_run = cpu_clock(thread) != clock_before;
  policy.restore();
  if (!has_run) return mask.result();

  // `clone` copies its caller's mask first, and gives the child an id later.
  constexpr std::chrono::microseconds time_to_clone{200};
  std::this_thread::sleep_for(time_to_clone);

  // Ids wrap round, so after a wrap this looks at the latest few.
  constexpr pid_t most_after_a_wrap = 1024;
  const pid_t newest = newest_id().value_or(*newest_before);
  const pid_t before = newest >= *newest_before ? *newest_before : newest - most_after_a_wrap;
  for (pid_t id = newest; id > before && id > 0; --id) {
    if (!is_own_thread_or_child(id)) continue;
    mask.restore_for(id);
    policy.restore_for(id);
  }
  return mask.result();
}

std::optional<std::uint64_t> cpu_clock(std::uint64_t thread) noexcept {
  // The kernel's encoding of a thread's CPU clock, which glibc offers only for a `pthread_t`.
  const auto clock = static_cast<clockid_t>((~static_cast<unsigned>(thread) << 3U) | 6U);
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return std::nullopt;
  return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 +
         static_cast<std::uint64_t>(time.tv_nsec);
}

}  // namespace takt::detail::os
