// The Windows calls beneath `GroupedAffinity`.

#include <windows.h>
// It needs windows.h first.
#include <tlhelp32.h>

#include <cstddef>
#include <memory>

#include "placement/os/processor_groups.hpp"
#include "takt/detail/thread_control.hpp"

namespace takt::detail {
namespace {

// A thread that is ending denies access a moment before it is signalled.
constexpr DWORD ending_thread_ms = 100;

struct Close {
  void operator()(HANDLE handle) const noexcept { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, Close>;

std::error_code last_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }

bool ends_within(const Handle& thread, DWORD milliseconds) {
  return WaitForSingleObject(thread.get(), milliseconds) == WAIT_OBJECT_0;
}

// Null if it has ended. Its id may then be another process's.
Handle open_thread(ThreadId id) {
  Handle thread{OpenThread(THREAD_QUERY_INFORMATION | THREAD_SET_INFORMATION | SYNCHRONIZE, FALSE,
                           static_cast<DWORD>(id))};
  const bool ours = thread && GetProcessIdOfThread(thread.get()) == GetCurrentProcessId();
  return ours && !ends_within(thread, 0) ? std::move(thread) : nullptr;
}

std::string utf8(const wchar_t* text) {
  const int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, nullptr, 0, nullptr, nullptr);
  std::string result(static_cast<std::size_t>(size), '\0');
  WideCharToMultiByte(CP_UTF8, 0, text, -1, result.data(), size, nullptr, nullptr);
  return result.substr(0, result.find('\0'));
}

class WindowsAffinity final : public GroupedAffinity {
 public:
  [[nodiscard]] std::vector<ThreadId> threads() const override {
    std::vector<ThreadId> ids;
    HANDLE raw = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    if (raw == INVALID_HANDLE_VALUE) return ids;
    const Handle snapshot{raw};
    THREADENTRY32 entry{};
    entry.dwSize = sizeof entry;
    for (BOOL more = Thread32First(raw, &entry); more != FALSE; more = Thread32Next(raw, &entry)) {
      if (entry.th32OwnerProcessID == GetCurrentProcessId()) ids.push_back(entry.th32ThreadID);
    }
    return ids;
  }

  [[nodiscard]] std::string name_of(ThreadId id) const override {
    // Windows has it from version 10, 1607, and MinGW does not declare it.
    using Describe = HRESULT(WINAPI*)(HANDLE, PWSTR*);
    const auto describe = reinterpret_cast<Describe>(reinterpret_cast<void (*)()>(
        GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "GetThreadDescription")));
    const Handle thread = open_thread(id);
    PWSTR text = nullptr;
    if (describe == nullptr || !thread || FAILED(describe(thread.get(), &text))) return {};
    std::string name = utf8(text);
    LocalFree(text);
    return name;
  }

 private:
  [[nodiscard]] std::vector<GroupMask> active_groups() const override {
    using Info = SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX;
    DWORD bytes = 0;
    GetLogicalProcessorInformationEx(RelationGroup, nullptr, &bytes);
    std::vector<Info> buffer(bytes / sizeof(Info) + 1);
    std::vector<GroupMask> result;
    if (GetLogicalProcessorInformationEx(RelationGroup, buffer.data(), &bytes) == FALSE) {
      return result;
    }
    const PROCESSOR_GROUP_INFO* group = buffer.front().Group.GroupInfo;
    for (int i = 0; i < buffer.front().Group.ActiveGroupCount; ++i) {
      result.push_back({.group = i, .mask = group[i].ActiveProcessorMask});
    }
    return result;
  }

  [[nodiscard]] ProcessMasks process_masks() const override {
    DWORD_PTR process = 0;
    DWORD_PTR system = 0;
    GROUP_AFFINITY own{};
    if (GetProcessAffinityMask(GetCurrentProcess(), &process, &system) == FALSE ||
        GetThreadGroupAffinity(GetCurrentThread(), &own) == FALSE) {
      return {};
    }
    // With room for one group, the call fails and gives the count if there are more.
    USHORT count = 1;
    USHORT first = 0;
    GetProcessGroupAffinity(GetCurrentProcess(), &count, &first);
    return {.group = own.Group, .process = process, .system = system, .spans_groups = count > 1};
  }

  [[nodiscard]] std::optional<GroupMask> thread_mask(ThreadId id) const override {
    const Handle thread = open_thread(id);
    GROUP_AFFINITY affinity{};
    const MigrationPause pause;
    if (!thread || GetThreadGroupAffinity(thread.get(), &affinity) == FALSE) return std::nullopt;
    return GroupMask{.group = affinity.Group, .mask = affinity.Mask};
  }

  std::error_code set_thread_mask(ThreadId id, GroupMask mask) override {
    if (const Handle thread = open_thread(id)) {
      GROUP_AFFINITY affinity{};
      affinity.Group = static_cast<WORD>(mask.group);
      affinity.Mask = static_cast<KAFFINITY>(mask.mask);
      const MigrationPause pause;
      if (SetThreadGroupAffinity(thread.get(), &affinity, nullptr) != FALSE) return {};
      const std::error_code error = last_error();
      const bool denied = error.value() == ERROR_ACCESS_DENIED;
      if (!ends_within(thread, denied ? ending_thread_ms : 0)) return error;
    }
    return std::make_error_code(std::errc::no_such_process);
  }

  std::error_code set_process_mask(std::uint64_t mask) override {
    const BOOL done = SetProcessAffinityMask(GetCurrentProcess(), static_cast<DWORD_PTR>(mask));
    return done != FALSE ? std::error_code{} : last_error();
  }
};

}  // namespace

std::unique_ptr<Affinity> native_affinity() { return std::make_unique<WindowsAffinity>(); }

}  // namespace takt::detail
