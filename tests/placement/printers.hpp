#pragma once

#include <gmock/gmock.h>

#include <ostream>
#include <string>
#include <takt/placement.hpp>

namespace takt {

inline void PrintTo(const CpuSet& cpus, std::ostream* out) { *out << cpus.to_string(); }

inline void PrintTo(const PlacementResult& result, std::ostream* out) {
  *out << (result.ok ? "ok, " : "refused, ") << result.threads << " threads on {"
       << result.cpus.to_string() << "}: " << result.message;
}

namespace test {

/// Matches a request that was carried out on `threads` threads, which now have `cpus`.
inline testing::Matcher<PlacementResult> applied(const CpuSet& cpus,
                                                 const testing::Matcher<int>& threads,
                                                 const std::string& message = {}) {
  return testing::AllOf(testing::Field(&PlacementResult::ok, true),
                        testing::Field(&PlacementResult::cpus, cpus),
                        testing::Field(&PlacementResult::threads, threads),
                        testing::Field(&PlacementResult::message, testing::HasSubstr(message)));
}

inline testing::Matcher<PlacementResult> refused(const std::string& message) {
  return testing::AllOf(testing::Field(&PlacementResult::ok, false),
                        testing::Field(&PlacementResult::threads, 0),
                        testing::Field(&PlacementResult::message, testing::HasSubstr(message)));
}

}  // namespace test
}  // namespace takt
