// The Windows back end, for Windows 8 and later. Sleeping and waking are in windows_wait.cpp.

#include <process.h>
#include <windows.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <exception>
#include <limits>
#include <span>
#include <utility>

#include "os/os.hpp"
#include "os/processor_groups.hpp"
#include "os/thread_name.hpp"

namespace takt::detail::os {
namespace {

/// A CPU's number is this times its group, plus its place in the group. hwloc counts the same way.
constexpr int cpus_per_group = std::numeric_limits<KAFFINITY>::digits;

/// Windows has no limit worth the name, and debuggers show no more than this.
constexpr std::size_t max_name_bytes = 63;

// Not noexcept: an exception that finds no handler ends the program with the thrower's stack
// intact.
unsigned __stdcall run_main(void* main) {
  (*static_cast<std::function<void()>*>(main))();
  return 0;
}

std::error_code set_priority(int priority) noexcept {
  if (SetThreadPriority(GetCurrentThread(), priority) != FALSE) return {};
  return {static_cast<int>(GetLastError()), std::system_category()};
}

/// The size that the program was linked with, which Windows gives to a thread that asks for none.
std::size_t linked_stack_size() noexcept {
  const auto* const image = reinterpret_cast<const std::byte*>(GetModuleHandleW(nullptr));
  const LONG offset = reinterpret_cast<const IMAGE_DOS_HEADER*>(image)->e_lfanew;
  return reinterpret_cast<const IMAGE_NT_HEADERS*>(image + offset)
      ->OptionalHeader.SizeOfStackReserve;
}

}  // namespace

struct Thread::Native {
  HANDLE handle = nullptr;
  std::function<void()> main;
};

Thread::Thread() noexcept = default;

Thread::~Thread() { join(); }

std::error_code Thread::start(std::size_t stack_size, std::function<void()> main) {
  if (native_) return std::make_error_code(std::errc::device_or_resource_busy);
  if (stack_size == 0) stack_size = std::max(linked_stack_size(), least_default_stack_size);
  if (stack_size > std::numeric_limits<unsigned>::max()) {
    return std::make_error_code(std::errc::invalid_argument);
  }
  auto native = std::make_unique<Native>();
  native->main = std::move(main);
  // Suspended until the handle is stored, so that whoever hears from the thread may join it.
  native->handle = reinterpret_cast<HANDLE>(
      _beginthreadex(nullptr, static_cast<unsigned>(stack_size), run_main, &native->main,
                     CREATE_SUSPENDED | STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr));
  if (native->handle == nullptr) return {errno != 0 ? errno : EAGAIN, std::generic_category()};
  native_ = std::move(native);
  ResumeThread(native_->handle);
  return {};
}

void Thread::join() noexcept {
  if (!native_) return;
  WaitForSingleObject(native_->handle, INFINITE);
  CloseHandle(native_->handle);
  native_.reset();
}

// A new thread has normal priority, whatever its creator's.
ThreadSpawner::ThreadSpawner() = default;

// NOLINTNEXTLINE(*-convert-member-functions-to-static): other back ends have state
std::error_code ThreadSpawner::start(Thread& thread, std::size_t stack_size,
                                     std::function<void()> main) {
  return thread.start(stack_size, std::move(main));
}

std::uint64_t thread_id() noexcept { return GetCurrentThreadId(); }

void set_thread_name(std::string_view name) noexcept {
  // Only Windows 10 version 1607 and later have it.
  const auto set_description = std::bit_cast<HRESULT(WINAPI*)(HANDLE, PCWSTR)>(
      GetProcAddress(GetModuleHandleW(L"kernelbase.dll"), "SetThreadDescription"));
  if (set_description == nullptr) return;
  std::array<wchar_t, max_name_bytes + 1> wide{};
  name = cut_name(name, max_name_bytes);
  MultiByteToWideChar(CP_UTF8, 0, name.data(), static_cast<int>(name.size()), wide.data(),
                      static_cast<int>(max_name_bytes));
  set_description(GetCurrentThread(), wide.data());
}

std::error_code set_thread_priority(ThreadPriority priority) noexcept {
  switch (priority) {
    case ThreadPriority::low:
      return set_priority(THREAD_PRIORITY_BELOW_NORMAL);
    case ThreadPriority::normal:
      return {};
    case ThreadPriority::high:
      return set_priority(THREAD_PRIORITY_ABOVE_NORMAL);
    case ThreadPriority::realtime:
      return set_priority(THREAD_PRIORITY_TIME_CRITICAL);
  }
  return std::make_error_code(std::errc::invalid_argument);
}

// `FlushProcessWriteBuffers` would do, but under many versions of wine it does nothing.
std::optional<std::uint32_t> prepare_to_fence_every_thread() noexcept { return std::nullopt; }
void fence_every_thread() noexcept { std::terminate(); }

void discard_pages(std::span<std::byte> /*memory*/) noexcept {}

int current_cpu() noexcept {
  PROCESSOR_NUMBER cpu{};
  GetCurrentProcessorNumberEx(&cpu);
  return cpu.Group * cpus_per_group + cpu.Number;
}

bool is_in_executable(const void* /*address*/) noexcept { return false; }

StackBounds stack_bounds() noexcept {
  // The stack overflows on reaching its guard pages, or the room kept for the overflow's handler.
  constexpr ULONG_PTR guard_bytes = ULONG_PTR{4} * 4096;
  ULONG kept_for_handler = 0;
  SetThreadStackGuarantee(&kept_for_handler);  // given 0, it only reads
  ULONG_PTR lowest = 0;
  ULONG_PTR highest = 0;
  GetCurrentThreadStackLimits(&lowest, &highest);
  lowest += guard_bytes + kept_for_handler;
  if (lowest >= highest) return {};
  return {.lowest = lowest, .size = highest - lowest};
}

void yield() noexcept { SwitchToThread(); }

// Unlike `Sleep(0)`, this runs a ready thread of any priority.
void yield_to_any_priority() noexcept { SwitchToThread(); }

std::uint64_t process_id() noexcept { return GetCurrentProcessId(); }

// Windows has no fork.
void in_forked_child(void (* /*hook*/)() noexcept) noexcept {}

// NOLINTNEXTLINE(*-convert-member-functions-to-static): other back ends have state
int ThreadSpawner::usable_cpus() const noexcept { return os::usable_cpus(); }

int usable_cpus() noexcept {
  constexpr USHORT most_groups = 64;  // twice what Windows supports
  std::array<USHORT, most_groups> groups{};
  USHORT count = most_groups;
  if (GetProcessGroupAffinity(GetCurrentProcess(), &count, groups.data()) == FALSE) count = 0;
  std::array<int, most_groups> sizes{};
  for (USHORT i = 0; i < count; ++i)
    sizes[i] = static_cast<int>(GetActiveProcessorCount(groups[i]));

  DWORD_PTR process_mask = 0;
  DWORD_PTR system_mask = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &process_mask, &system_mask);
  return count_cpus({.process_mask = process_mask,
                     .system_mask = system_mask,
                     .group_sizes = std::span{sizes}.first(count)});
}

// MinGW destroys thread-local objects after it has freed the variables that a hook would read.
void before_exit_on_own_thread(void (* /*hook*/)() noexcept) noexcept {}

void before_exit(void (*hook)() noexcept) noexcept { static_cast<void>(std::atexit(hook)); }

}  // namespace takt::detail::os
