#pragma once

#include <gtest/gtest.h>
#include <takt/takt.h>

#include <atomic>
#include <cstddef>
#include <string_view>
#include <takt/takt.hpp>

#include "support/fixture.hpp"

namespace takt::test {

/// Lends the fixture's scheduler to C, so that a leaked handle shows as task memory left over.
class FromC : public SchedulerTest {
 protected:
  takt_scheduler* const pool = reinterpret_cast<takt_scheduler*>(&scheduler);
};

/// Data that counts what is done with it.
struct Tally {
  std::atomic<int> runs = 0;
  std::atomic<int> releases = 0;

  static void run(void* self) { ++static_cast<Tally*>(self)->runs; }
  static void run_chunk(void* self, std::size_t begin, std::size_t end, std::size_t) {
    static_cast<Tally*>(self)->runs += static_cast<int>(end - begin);
  }
  static void release(void* self) { ++static_cast<Tally*>(self)->releases; }
};

inline constexpr takt_task_options releasing{sizeof releasing, 0, nullptr, Tally::release};
inline constexpr takt_loop_options releasing_loop{sizeof releasing_loop, 0, nullptr,
                                                  Tally::release,        0, 0};

/// Options that have their size, and otherwise the defaults.
template <class Options>
Options sized() {
  Options options{};
  options.size = sizeof options;
  return options;
}

/// The C function for a lambda whose address is passed as `data`.
template <class Lambda, class... Arguments>
auto call(void* data, Arguments... arguments) {
  return (*static_cast<Lambda*>(data))(arguments...);
}

/// Waits for `task`, and releases it.
inline takt_result finish(takt_task* task) {
  const takt_result result = takt_task_wait(task);
  takt_task_release(task);
  return result;
}

/// Whether `result` is `expected`, with a message that contains `text`.
inline testing::AssertionResult gives(takt_result result, takt_result expected,
                                      std::string_view text) {
  const std::string_view message = takt_last_error();
  return testing::AssertionResult{result == expected &&
                                  message.find(text) != std::string_view::npos}
         << "it gave " << result << ", \"" << message << '"';
}

}  // namespace takt::test

#define TAKT_EXPECT_OK(result) EXPECT_EQ(result, TAKT_OK) << takt_last_error()
