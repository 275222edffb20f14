#include "support/watchdog.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <cstdlib>
#include <future>
#include <iostream>
#include <thread>

namespace takt::test {
namespace {

// Long enough for a sanitizer on a loaded machine, short enough that a hang does not stall CI.
constexpr std::chrono::seconds default_limit{120};

class Watchdog final : public testing::EmptyTestEventListener {
 public:
  explicit Watchdog(std::chrono::seconds limit) : limit_(limit) {}

 private:
  void OnTestStart(const testing::TestInfo& test) override {
    test_ended_ = {};
    thread_ = std::thread([this, &test, ended = test_ended_.get_future()] {
      if (ended.wait_for(limit_) == std::future_status::ready) return;
      std::cerr << "[   HUNG   ] " << test.test_suite_name() << '.' << test.name()
                << " has not ended after " << limit_.count() << " s\n";
      std::abort();
    });
  }

  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    test_ended_.set_value();
    thread_.join();
  }

  std::chrono::seconds limit_;
  std::promise<void> test_ended_;
  std::thread thread_;
};

}  // namespace

void watch_every_test() {
  const char* setting = std::getenv("TAKT_TEST_TIMEOUT");  // NOLINT(*-mt-unsafe): no threads yet
  const auto limit = setting != nullptr ? std::chrono::seconds{std::stoi(setting)} : default_limit;
  if (limit.count() > 0) testing::UnitTest::GetInstance()->listeners().Append(new Watchdog(limit));
}

}  // namespace takt::test
