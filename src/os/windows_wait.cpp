// wait_on and wake_one for Windows.
//
// The time-out of `WaitOnAddress` ends at a tick of the system's clock, by default every 15.6 ms.
// So a wait spends its last stretch on a high-resolution timer instead, together with an event by
// which `wake_one` reaches it. Unlike `timeBeginPeriod`, that changes nothing for other threads.

#include <windows.h>

#include <algorithm>
#include <array>
#include <memory>
#include <ratio>

#include "os/os.hpp"

namespace takt::detail::os {
namespace {

using namespace std::chrono_literals;
using Word = std::atomic<std::uint32_t>;

static_assert(sizeof(Word) == sizeof(std::uint32_t), "Windows reads the atomic as a plain word");

/// Two ticks, since `WaitOnAddress` may be late by one and its time-out is rounded. More would make
/// more waits pay for a timer and an event.
constexpr auto last_stretch = 32ms;

/// CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, which older headers lack.
constexpr DWORD high_resolution = 0x2;

struct Close {
  void operator()(HANDLE handle) const noexcept { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, Close>;

/// A thread in the last stretch of its wait. The record is on that thread's stack.
struct Sleeper {
  const Word* word;
  HANDLE woken;
  Sleeper* next;
};

SRWLOCK sleepers_lock = SRWLOCK_INIT;
Sleeper* sleepers = nullptr;

/// Windows takes the address as mutable, and never writes through it.
void* address_of(const Word& word) noexcept { return const_cast<Word*>(&word); }

void wait_coarsely(const Word& word, std::uint32_t expected, Clock::duration time) noexcept {
  // Rounded up, or the last millisecond would be spent spinning.
  const std::int64_t milliseconds = std::chrono::ceil<std::chrono::milliseconds>(time).count();
  WaitOnAddress(address_of(word), &expected, sizeof expected,
                static_cast<DWORD>(std::min<std::int64_t>(milliseconds, INFINITE - 1)));
}

/// Returns false without waiting if Windows gives no such timer, as before version 10, 1803.
bool wait_precisely(const Word& word, std::uint32_t expected, Clock::duration time) noexcept {
  using TimerUnits = std::chrono::duration<LONGLONG, std::ratio<1, 10'000'000>>;
  const Handle timer{CreateWaitableTimerExW(nullptr, nullptr, high_resolution, TIMER_ALL_ACCESS)};
  const Handle woken{CreateEventW(nullptr, FALSE, FALSE, nullptr)};
  LARGE_INTEGER due{};
  due.QuadPart = -std::chrono::ceil<TimerUnits>(time).count();  // negative means from now
  if (!timer || !woken || SetWaitableTimer(timer.get(), &due, 0, nullptr, nullptr, FALSE) == FALSE)
    return false;

  AcquireSRWLockExclusive(&sleepers_lock);
  Sleeper self{&word, woken.get(), sleepers};
  sleepers = &self;
  ReleaseSRWLockExclusive(&sleepers_lock);

  // A waker that did not find this thread in the list had changed the word before it looked.
  if (word.load() == expected) {
    const std::array handles{woken.get(), timer.get()};
    WaitForMultipleObjects(static_cast<DWORD>(handles.size()), handles.data(), FALSE, INFINITE);
  }

  AcquireSRWLockExclusive(&sleepers_lock);
  Sleeper** link = &sleepers;
  while (*link != &self) link = &(*link)->next;
  *link = self.next;
  ReleaseSRWLockExclusive(&sleepers_lock);
  return true;
}

}  // namespace

void wait_on(const Word& word, std::uint32_t expected, Deadline deadline) noexcept {
  if (deadline == never) {
    WaitOnAddress(address_of(word), &expected, sizeof expected, INFINITE);
    return;
  }
  const Deadline now = Clock::now();
  if (deadline <= now) return;
  const Clock::duration left = deadline - now;
  if (left > last_stretch) {
    // This returns early, and the caller waits again for what is left.
    wait_coarsely(word, expected, left - last_stretch);
  } else if (!wait_precisely(word, expected, left)) {
    wait_coarsely(word, expected, left);
  }
}

void wake_one(const Word& word) noexcept {
  WakeByAddressSingle(address_of(word));
  AcquireSRWLockShared(&sleepers_lock);
  for (const Sleeper* sleeper = sleepers; sleeper != nullptr; sleeper = sleeper->next) {
    if (sleeper->word == &word) SetEvent(sleeper->woken);
  }
  ReleaseSRWLockShared(&sleepers_lock);
}

}  // namespace takt::detail::os
