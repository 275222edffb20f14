#pragma once

#include <gmock/gmock.h>

#include <chrono>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "contract/contract.hpp"

namespace takt::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Keeps the calling thread for at least this long, unknown to takt.
inline void work_for(std::chrono::nanoseconds time) {
  const auto until = std::chrono::steady_clock::now() + time;
  await([until] { return std::chrono::steady_clock::now() >= until; });
}

/// The least that `work_for(2ms)` may be measured as, by a clock whose rate is estimated.
inline constexpr std::chrono::microseconds nearly_2ms{1900};

/// It leaves out the steps that were in the way, which any preemption may add.
inline std::vector<std::string> names_of(const std::vector<PathStep>& path) {
  std::vector<std::string> names;
  names.reserve(path.size());
  for (const PathStep& step : path) {
    if (!step.in_the_way) names.push_back(step.name);
  }
  return names;
}

/// A path without the steps that were in the way.
inline std::vector<PathStep> chain_of(std::vector<PathStep> path) {
  std::erase_if(path, [](const PathStep& step) { return step.in_the_way; });
  return path;
}

inline std::string contents_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream{path, std::ios::binary}.rdbuf();
  return text.str();
}

/// A scheduler with Game and Render, and a recorder.
class RecorderTest : public GameTest {
 protected:
  Recorder recorder{scheduler};
};

}  // namespace takt::test
