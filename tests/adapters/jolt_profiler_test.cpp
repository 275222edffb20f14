// The packaged Jolt is built without its profiler. This program turns the profiler on in Jolt's
// headers, and supplies the few functions that they then need. That changes the layout of a job,
// so no job may be added to a barrier, whose code is in the library.

#include <gtest/gtest.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <string>
#include <takt/adapters/jolt.hpp>
#include <takt/takt.hpp>
#include <vector>

#include "support/fixture.hpp"
#include "support/gate.hpp"

namespace {
std::vector<JPH::ProfileThread*> registered;
thread_local JPH::ProfileThread* current = nullptr;
}  // namespace

// NOLINTBEGIN(readability-*): these are Jolt's declarations
JPH::Profiler* JPH::Profiler::sInstance = nullptr;
bool JPH::ProfileMeasurement::sOutOfSamplesReported = false;
void JPH::Profiler::UpdateReferenceTime() {}
void JPH::Profiler::AddThread(ProfileThread* thread) {
  const std::scoped_lock lock{mLock};
  registered.push_back(thread);
}
void JPH::Profiler::RemoveThread(ProfileThread* thread) {
  const std::scoped_lock lock{mLock};
  std::erase(registered, thread);
}
JPH::ProfileThread* JPH::ProfileThread::sGetInstance() { return current; }
void JPH::ProfileThread::sSetInstance(ProfileThread* thread) { current = thread; }
// NOLINTEND(readability-*)

namespace takt::test {
namespace {

class JoltProfilerTest : public SchedulerTest {
 protected:
  JoltProfilerTest() {
    JPH::RegisterDefaultAllocator();
    JPH::Profiler::sInstance = &profiler_;
  }

  /// Runs a job on every worker at once.
  static void run_on_each_worker(JoltJobSystem& jobs) {
    Counter running;
    std::vector<JPH::JobHandle> handles(static_cast<std::size_t>(workers()));
    for (JPH::JobHandle& handle : handles) {
      handle = jobs.CreateJob("test", {}, [&] {
        running.add();
        running.await(workers());
      });
    }
    await([&] { return std::ranges::all_of(handles, &JPH::JobHandle::IsDone); });
  }

 private:
  JPH::Profiler profiler_;
};

TAKT_SUITE(JoltProfiler, JoltProfilerTest, 1, 2);

TEST_P(JoltProfiler, HasEachWorkersSamplesUnderItsName) {
  JoltJobSystem jobs{scheduler};
  run_on_each_worker(jobs);
  run_on_each_worker(jobs);

  std::multiset<std::string> expected;
  for (const ThreadInfo& thread : scheduler.threads()) expected.insert(thread.name);
  std::multiset<std::string> names;
  for (const JPH::ProfileThread* thread : registered) {
    names.emplace(thread->mThreadName.c_str());
    ASSERT_EQ(thread->mCurrentSample, 2U);
    EXPECT_STREQ(thread->mSamples[0].mName, "test");
  }
  EXPECT_EQ(names, expected);
}

TEST_P(JoltProfiler, NoThreadStaysRegisteredAfterTheAdapter) {
  {
    JoltJobSystem jobs{scheduler};
    run_on_each_worker(jobs);
  }
  EXPECT_TRUE(registered.empty());
  const Task<bool> has_record = scheduler.launch([] { return current != nullptr; });
  await([&] { return has_record.status() == Status::done; });
  EXPECT_FALSE(has_record.get());
}

TEST_P(JoltProfiler, NeedNotHaveBeenStarted) {
  JPH::Profiler::sInstance = nullptr;
  JoltJobSystem jobs{scheduler};
  run_on_each_worker(jobs);
  EXPECT_TRUE(registered.empty());
}

}  // namespace
}  // namespace takt::test
