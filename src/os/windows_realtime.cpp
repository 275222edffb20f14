// Real-time workers on Windows. They join the "Pro Audio" task of the Multimedia Class Scheduler
// Service, as the threads of ASIO and WASAPI hosts do, and that service sets their level.

#include <windows.h>

#include <bit>
#include <tuple>
#include <utility>

#include "os/os.hpp"
#include "os/realtime.hpp"

namespace takt::detail::os {
namespace {

constinit thread_local HANDLE registration = nullptr;

// The library is loaded late, so that other programs do not depend on it, and is never unloaded.
FARPROC from_avrt(const char* function) noexcept {
  static const HMODULE library =  // NOLINT(misc-misplaced-const)
      LoadLibraryExW(L"avrt.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  return library != nullptr ? GetProcAddress(library, function) : nullptr;
}

}  // namespace

std::error_code enter_realtime() noexcept {
  const auto join =
      std::bit_cast<HANDLE(WINAPI*)(LPCWSTR, LPDWORD)>(from_avrt("AvSetMmThreadCharacteristicsW"));
  DWORD task = 0;
  registration = join != nullptr ? join(L"Pro Audio", &task) : nullptr;
  if (registration != nullptr) return {};
  const DWORD error = join != nullptr ? GetLastError() : DWORD{ERROR_PROC_NOT_FOUND};
  std::ignore = set_thread_priority(ThreadPriority::realtime);  // the most that is left
  return {static_cast<int>(error), std::system_category()};
}

void leave_realtime() noexcept {
  if (registration == nullptr) return;
  const auto leave =
      std::bit_cast<BOOL(WINAPI*)(HANDLE)>(from_avrt("AvRevertMmThreadCharacteristics"));
  if (leave != nullptr) leave(std::exchange(registration, nullptr));
}

std::optional<int> realtime_level_of(std::uint64_t /*thread*/) noexcept { return {}; }

std::error_code set_realtime_level(int /*level*/) noexcept {
  return std::make_error_code(std::errc::not_supported);
}

}  // namespace takt::detail::os
