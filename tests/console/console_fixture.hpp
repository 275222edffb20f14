#pragma once

#include <gmock/gmock.h>

#include <ostream>
#include <string>
#include <takt/console.hpp>
#include <takt/scheduler.hpp>
#include <vector>

namespace takt {

inline void PrintTo(const ConsoleReply& reply, std::ostream* out) {
  *out << (reply.ok ? "ok: " : "failed: ") << reply.text;
}

namespace test {

/// Matches a reply that succeeded, and whose text contains all of `pieces`.
inline testing::Matcher<ConsoleReply> says(const auto&... pieces) {
  return testing::AllOf(testing::Field(&ConsoleReply::ok, true),
                        testing::Field(&ConsoleReply::text, testing::HasSubstr(pieces))...);
}

/// The same for one that failed.
inline testing::Matcher<ConsoleReply> fails(const auto&... pieces) {
  return testing::AllOf(testing::Field(&ConsoleReply::ok, false),
                        testing::Field(&ConsoleReply::text, testing::HasSubstr(pieces))...);
}

/// A console with a host's command, `Echo`, that records its arguments as "a|b|".
class ConsoleTest : public testing::Test {
 protected:
  ConsoleTest() {
    console.add({.name = "Echo",
                 .usage = "[Word]...",
                 .help = "Records its arguments.\nIt is for tests.",
                 .run = [this](ConsoleArguments arguments) {
                   std::string& call = echoed.emplace_back();
                   for (const std::string_view word : arguments) call.append(word).append("|");
                   return ConsoleReply{};
                 }});
  }

  Scheduler scheduler{{.workers = 1, .max_workers = 4}};
  Console console{scheduler};
  std::vector<std::string> echoed;
};

}  // namespace test
}  // namespace takt
