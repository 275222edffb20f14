// Threads that help with a loop or a join compute in the caller's floating-point mode.

#include <gtest/gtest.h>

#include <cfenv>
#include <cstdint>
#include <functional>
#include <takt/takt.hpp>
#include <tuple>

#if defined(__SSE__)
#include <xmmintrin.h>
#endif

#include "base/floating_point_mode.hpp"
#include "support/fixture.hpp"
#include "support/gate.hpp"

namespace takt::test {
namespace {

// Values that show how this thread rounds, in both units of an x86, and treats tiny numbers. They
// are scaled up, since comparing tiny numbers depends on the mode too.
using Results = std::tuple<double, long double, float, float>;

Results compute() {
  const volatile double one = 1;
  const volatile long double long_one = 1;
  const volatile float small = 1e-30F;
  const volatile float denormal = 1e-40F;
  const volatile float underflow = small * 1e-10F;
  return {one / 10, long_one / 10, underflow * 1e30F, denormal * 1e30F};
}

void change_mode() {
  std::fesetround(FE_DOWNWARD);
#if defined(__SSE__)
  constexpr unsigned flush_to_zero_and_denormals_are_zero = 0x8040;
  _mm_setcsr(_mm_getcsr() | flush_to_zero_and_denormals_are_zero);
#elif defined(__GNUC__) && defined(__aarch64__)
  constexpr std::uint64_t flush_to_zero = 1U << 24U;
  std::uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  asm volatile("msr fpcr, %0" : : "r"(control | flush_to_zero));
#endif
}

class ModeTest : public SchedulerTest {
 protected:
  // `use` must call its argument twice, in parallel. The two calls wait for each other, so a worker
  // makes one of them.
  void expect_callers_mode(const std::function<void(const std::function<void()>&)>& use) {
    const Results usual = compute();
    {
      const detail::FloatingPointScope restore{detail::FloatingPointMode{}};
      change_mode();
      const Results changed = compute();
      ASSERT_NE(changed, usual);
      Counter begun;
      use([&] {
        begun.add();
        begun.await(2);
        EXPECT_EQ(compute(), changed);
      });
      EXPECT_EQ(begun.value(), 2);
    }
    Counter checked;
    const Task<> on_worker = scheduler.launch([&] {
      EXPECT_EQ(compute(), usual) << "the worker has its own mode back";
      checked.add();
    });
    checked.await(1);
    on_worker.wait();
  }
};

TAKT_SUITE(FloatingPoint, ModeTest, 1, 2);

TEST_P(FloatingPoint, ALoopsHelpersUseTheCallersMode) {
  expect_callers_mode(
      [&](auto& part) { parallel_for(scheduler, 2, [&](std::size_t) { part(); }); });
}

TEST_P(FloatingPoint, AReductionsHelpersUseTheCallersMode) {
  expect_callers_mode([&](auto& part) {
    parallel_reduce(scheduler, 2, 0, [&](Chunk) { return part(), 0; }, std::plus<>{});
  });
}

TEST_P(FloatingPoint, AStolenBranchUsesTheCallersMode) {
  expect_callers_mode([&](auto& part) { join(scheduler, part, part); });
}

TEST_P(FloatingPoint, ALaunchedLoopUsesTheModeOfTheThreadThatLaunchedIt) {
  expect_callers_mode([&](auto& part) { launch_for(scheduler, 2, [&](Chunk) { part(); }).wait(); });
}

TEST_P(FloatingPoint, AGraphsLoopUsesTheModeOfTheThreadThatLaunchedTheGraph) {
  expect_callers_mode([&](auto& part) {
    Counter started;
    Graph graph{scheduler};
    const Graph::Node first = graph.add([&] { started.add(); });
    graph.connect(first, graph.add_for(2, [&](Chunk) { part(); }));
    const Task<> run = graph.launch();
    started.await(1);  // so it is a worker that starts the loop
    run.wait();
  });
}

}  // namespace
}  // namespace takt::test
