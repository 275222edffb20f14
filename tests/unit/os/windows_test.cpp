// Each test reads back from Windows what the back end asked of it.

#include <gtest/gtest.h>
#include <windows.h>

#include <bit>
#include <thread>

#include "os/os.hpp"

namespace takt::detail::os {
namespace {

TEST(Windows, CountsOnlyTheCpusInTheProcessMask) {
  DWORD_PTR launch = 0;
  DWORD_PTR system = 0;
  ASSERT_TRUE(GetProcessAffinityMask(GetCurrentProcess(), &launch, &system));
  EXPECT_GE(usable_cpus(), std::popcount(launch));

  ASSERT_TRUE(SetProcessAffinityMask(GetCurrentProcess(), std::bit_floor(launch)));
  EXPECT_EQ(usable_cpus(), 1);
  ASSERT_TRUE(SetProcessAffinityMask(GetCurrentProcess(), launch));
}

TEST(Windows, NamesAThreadInUtf16) {
  const auto get_description = std::bit_cast<HRESULT(WINAPI*)(HANDLE, PWSTR*)>(
      GetProcAddress(GetModuleHandleW(L"kernelbase.dll"), "GetThreadDescription"));
  ASSERT_NE(get_description, nullptr);
  std::thread{[&] {
    set_thread_name("Sc\xC3\xA8ne");
    PWSTR name = nullptr;
    get_description(GetCurrentThread(), &name);
    EXPECT_STREQ(name, L"Sc\u00E8ne");
    LocalFree(name);
  }}.join();
}

TEST(Windows, SetsEachPriority) {
  for (const auto& [priority, expected] :
       {std::pair{ThreadPriority::low, THREAD_PRIORITY_BELOW_NORMAL},
        {ThreadPriority::normal, THREAD_PRIORITY_NORMAL},
        {ThreadPriority::high, THREAD_PRIORITY_ABOVE_NORMAL},
        {ThreadPriority::realtime, THREAD_PRIORITY_TIME_CRITICAL}}) {
    std::thread{[&] {
      EXPECT_FALSE(set_thread_priority(priority));
      EXPECT_EQ(GetThreadPriority(GetCurrentThread()), expected);
    }}.join();
  }
}

}  // namespace
}  // namespace takt::detail::os
