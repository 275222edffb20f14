// os/migration.hpp on Windows. A new thread gets its process's mask and not its creator's, so a
// narrow mask is never inherited.

#include <windows.h>

#include <limits>
#include <memory>

#include "os/migration.hpp"

namespace takt::detail::os {
namespace {

using ThreadHandle = std::unique_ptr<void, decltype([](HANDLE handle) { CloseHandle(handle); })>;

ThreadHandle open_thread(std::uint64_t thread, DWORD access) noexcept {
  return ThreadHandle{OpenThread(access, FALSE, static_cast<DWORD>(thread))};
}

KAFFINITY mask_of(std::span<const int> cpus, WORD group) noexcept {
  constexpr int cpus_per_group = std::numeric_limits<KAFFINITY>::digits;
  KAFFINITY mask = 0;
  for (const int cpu : cpus) {
    if (cpu / cpus_per_group == group) mask |= KAFFINITY{1} << (cpu % cpus_per_group);
  }
  return mask;
}

}  // namespace

// From Windows 11 on a thread may use every processor group, until its mask is set. No mask can
// give that back.
bool can_move_threads() noexcept { return GetActiveProcessorGroupCount() == 1; }

MoveResult move_thread(std::uint64_t thread, Move move, std::span<const int> cpus,
                       FunctionRef<void()> meanwhile) noexcept {
  const ThreadHandle handle =
      open_thread(thread, THREAD_QUERY_INFORMATION | THREAD_SET_INFORMATION);
  GROUP_AFFINITY whole{};
  MoveResult result = MoveResult::refused;
  KAFFINITY narrow = 0;
  if (handle != nullptr && GetThreadGroupAffinity(handle.get(), &whole) != FALSE) {
    const KAFFINITY named = mask_of(cpus, whole.Group);
    narrow = whole.Mask & (move == Move::onto ? named : ~named);
    // A call that fails here has met a process mask that was narrowed just now.
    const bool is_moved =
        narrow != 0 && narrow != whole.Mask && SetThreadAffinityMask(handle.get(), narrow) != 0;
    result = is_moved ? MoveResult::moved : MoveResult::not_possible;
  }
  meanwhile();
  GROUP_AFFINITY now{};
  if (result == MoveResult::moved && GetThreadGroupAffinity(handle.get(), &now) != FALSE &&
      now.Mask == narrow) {
    SetThreadAffinityMask(handle.get(), whole.Mask);
  }
  return result;
}

// Windows does not promise that the cycle count of a running thread is current, so a thread that
// runs on another CPU may look the same as one that has been preempted. None is ever pulled.
std::optional<std::uint64_t> cpu_clock(std::uint64_t /*thread*/) noexcept { return std::nullopt; }

MoveResult pull_thread(std::uint64_t /*thread*/) noexcept { return MoveResult::not_possible; }

}  // namespace takt::detail::os
