#include "support/fixture.hpp"

#include <array>
#include <chrono>
#include <cstddef>
#include <exception>
#include <ostream>
#include <string_view>

namespace takt {

void PrintTo(Status status, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  constexpr std::array names{"pending", "done", "failed", "cancelled"};
  *out << names.at(static_cast<std::size_t>(status));
}

}  // namespace takt

namespace takt::test {

ConfigTest::~ConfigTest() {
  EXPECT_EQ(memory.live_bytes(), 0U) << "task memory outlived the scheduler and its handles";
  EXPECT_FALSE(memory.overlapped()) << "two threads called the memory resource at once";
}

Config ConfigTest::config() {
  Config settings{.workers = workers(),
                  .memory = &memory,
                  .log = log.sink(),
                  .on_error = [](const std::exception_ptr&) {
                    ADD_FAILURE() << "an exception reached Config::on_error";
                  }};
  if (GTEST_FLAG_GET(shuffle)) {
    settings.shuffle_seed = testing::UnitTest::GetInstance()->random_seed();
    // Many tests block outside takt on purpose.
    settings.shuffle_patience = std::chrono::milliseconds{1};
    settings.log = [keep = log.sink()](LogLevel level, std::string_view text) {
      if (text.find("shuffle_patience") == std::string_view::npos) keep(level, text);
    };
  }
  return settings;
}

bool runs_at_full_speed() {
#if defined(TAKT_TEST_SLOWED)
  return false;
#else
  return true;
#endif
}

std::vector<int> worker_counts(int least, int most) {
  std::vector<int> counts{0, 1, 2, 8, 64};
  std::erase_if(counts, [&](int count) { return count < least || count > most; });
  return counts;
}

std::string name_by_workers(const testing::TestParamInfo<int>& info) {
  return std::to_string(info.param) + "_workers";
}

}  // namespace takt::test
