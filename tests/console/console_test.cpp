#include <atomic>
#include <chrono>
#include <stdexcept>
#include <takt/named_thread.hpp>
#include <thread>
#include <utility>

#include "console/console_fixture.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

ConsoleReply nothing(ConsoleArguments) { return {}; }

TEST_F(ConsoleTest, NamesIgnoreLetterCaseAndAPrefix) {
  for (const char* line : {"echo a", "ECHO a", "takt.Echo a", "MassAPI.echo a", " \tEcho\ta\r\n"}) {
    EXPECT_THAT(console.execute(line), says()) << line;
  }
  EXPECT_EQ(echoed, std::vector<std::string>(5, "a|"));
}

TEST_F(ConsoleTest, BlankLinesAndCommentsSayNothing) {
  for (const char* line : {"", " \t\r\n", "# Echo", "  // Echo", "; Echo", "#\"unclosed"}) {
    const ConsoleReply reply = console.execute(line);
    EXPECT_TRUE(reply.ok && reply.text.empty()) << line;
  }
  EXPECT_THAT(echoed, IsEmpty());
}

TEST_F(ConsoleTest, WordsMayBeQuotedOrRunOnAfterAComma) {
  console.execute(R"(Echo "my file.json" "" "# kept" a#b http://x # dropped)");
  console.execute("Echo 2-5, 8,  9 last, // dropped");
  EXPECT_THAT(echoed, ElementsAre("my file.json||# kept|a#b|http://x|", "2-5, 8,  9|last,|"));
  EXPECT_THAT(console.execute("Echo \"open"), fails("never closed"));
}

TEST_F(ConsoleTest, ASecondLineIsRefusedAndNotDropped) {
  EXPECT_THAT(console.execute("# comment\nEcho"), fails("one line"));
  EXPECT_THAT(console.execute("SetWorkers 2 ; Echo"), fails("';' is one argument too many"));
  EXPECT_EQ(scheduler.workers(), 1);
}

TEST_F(ConsoleTest, ATypoSuggestsTheNearestCommand) {
  EXPECT_THAT(console.execute("SetWrokers 2"), fails("'SetWrokers'", "Did you mean SetWorkers?"));
  EXPECT_THAT(console.execute("massapi.listthread"), fails("Did you mean ListThreads?"));
  EXPECT_THAT(console.execute("hlep"), fails("Did you mean Help?"));
  EXPECT_THAT(console.execute("spin 5"), fails("Did you mean SetSpin?"));
  EXPECT_THAT(console.execute("Quaternion"), fails("Help lists the commands"));
}

TEST_F(ConsoleTest, AnErrorQuotesLittleAndSpellsOutInvisibleBytes) {
  EXPECT_THAT(console.execute("SetWorkers\xC2\xA0\x1B"), fails(R"('SetWorkers\xC2\xA0\x1B')"));
  EXPECT_LT(console.execute(std::string(Console::max_line_bytes, 'x')).text.size(), 200U);
}

TEST_F(ConsoleTest, ALinePastTheLimitIsRefused) {
  std::string line = "Echo ";
  line.resize(Console::max_line_bytes, 'x');
  EXPECT_THAT(console.execute(line), says());
  EXPECT_THAT(console.execute(line + 'x'), fails("at most 32768 bytes"));
  EXPECT_EQ(echoed.size(), 1U);
}

TEST_F(ConsoleTest, TheUsageDecidesHowManyArgumentsFit) {
  console.add({.name = "Trace", .usage = "<File> <Frames> [Scale]", .run = nothing});
  EXPECT_THAT(console.execute("Trace a"),
              fails("Frames is missing", "Usage: Trace <File> <Frames> [Scale]"));
  EXPECT_THAT(console.execute("Trace a b"), says());
  EXPECT_THAT(console.execute("Trace a b c"), says());
  EXPECT_THAT(console.execute("Trace a b c d"), fails("'d' is one argument too many"));
}

TEST_F(ConsoleTest, HelpListsEveryCommandAndExplainsOne) {
  std::vector<std::string> names;
  for (const ConsoleCommand& command : console.commands()) {
    names.push_back(command.name);
    EXPECT_THAT(console.execute("Help"), says(command.name));
    EXPECT_THAT(console.execute("Help " + command.name), says(command.usage, command.help));
  }
  EXPECT_THAT(names, testing::IsSupersetOf({"Echo", "Help", "ListThreads", "SetSpin"}));
  EXPECT_TRUE(std::ranges::is_sorted(names));
  EXPECT_THAT(console.execute("Help").text, Not(HasSubstr("It is for tests")));
  EXPECT_THAT(console.execute("Help Eco"), fails("Did you mean Echo?"));
}

TEST_F(ConsoleTest, ACommandMayReplaceItselfAndRunOthers) {
  console.add({.name = "Once", .run = [this, text = std::string(99, 'a')](ConsoleArguments) {
                 console.add({.name = "ONCE", .run = nothing});
                 return console.execute("Echo " + text);
               }});
  console.execute("Once");
  console.execute("Once");
  EXPECT_THAT(echoed, ElementsAre(std::string(99, 'a') + '|'));
}

TEST_F(ConsoleTest, AMalformedCommandCannotBeAdded) {
  TAKT_EXPECT_MISUSE(console.add({.name = "two words", .run = nothing}), "'two words'");
  TAKT_EXPECT_MISUSE(console.add({.name = "takt.", .run = nothing}), "'takt.'");
  TAKT_EXPECT_MISUSE(console.add({.name = "Idle"}), "nothing to run");
}

#if defined(__cpp_exceptions)
TEST_F(ConsoleTest, AnExceptionFromACommandBecomesItsReply) {
  console.add({.name = "Save", .run = [](ConsoleArguments) -> ConsoleReply {
                 throw std::runtime_error{"disk full"};
               }});
  EXPECT_THAT(console.execute("save"), fails("Save: disk full"));
}
#endif

TEST_F(ConsoleTest, ThreadsMayAddAndExecuteAtOnce) {
  std::atomic<int> ran = 0;
  const auto use = [&](const std::string& prefix) {
    for (int i = 0; i < 100; ++i) {
      const std::string name = prefix + std::to_string(i);
      console.add({.name = name, .run = [&](ConsoleArguments) { return ConsoleReply{++ran > 0}; }});
      console.execute(name);
    }
  };
  std::thread other{use, "A"};
  use("B");
  other.join();
  EXPECT_EQ(ran, 200);
}

TEST_F(ConsoleTest, SetWorkersSaysWhatApplies) {
  EXPECT_THAT(console.execute("SetWorkers 3"), says("3 workers."));
  EXPECT_EQ(scheduler.workers(), 3);
  EXPECT_THAT(console.execute("SetWorkers 100"), says("4 workers", "max_workers"));
  EXPECT_THAT(console.execute("SetWorkers 0"), says("0 workers."));
}

TEST_F(ConsoleTest, ABadCountNamesTheArgumentAndChangesNothing) {
  for (const std::string count : {"-1", "two", "2x", "2.5", "0x2", "1e3", "+", "--2", "4097",
                                  "4294967298", "99999999999999999999"}) {
    EXPECT_THAT(console.execute("SetWorkers " + count), fails("Count", "0 to 4096", count));
  }
  EXPECT_EQ(scheduler.workers(), 1);
}

TEST_F(ConsoleTest, SetSpinTakesUnits) {
  const std::vector<std::pair<std::string, std::chrono::nanoseconds>> cases{
      {"20", 20us},  {"0", 0us},       {"7ns", 7ns}, {"1.5MS", 1500us},
      {"2 ms", 2ms}, {".25us", 250ns}, {"10s", 10s}, {"0.000001s", 1us}};
  scheduler.shutdown();
  for (const auto& [text, spin] : cases) {
    EXPECT_THAT(console.execute("SetSpin " + text), says()) << text;
    EXPECT_EQ(scheduler.spin().nanoseconds(), spin) << text;
  }
  EXPECT_THAT(console.execute("SetSpin 2000"), says("2ms"));
}

TEST_F(ConsoleTest, ABadSpinNamesTheArgumentAndChangesNothing) {
  const Duration before = scheduler.spin();
  for (const std::string time : {"-1", "ms", ".", "1.2.3", "1,5ms", "5 0", "nan", "1e9", "3 days",
                                 "10.001s", "9223372036854775807s", "99999999999999999999"}) {
    EXPECT_THAT(console.execute("SetSpin " + time), fails("Time", "0 to 10s", time));
  }
  EXPECT_EQ(scheduler.spin(), before);
}

TEST_F(ConsoleTest, ListThreadsMarksTheWorkers) {
  NamedThread game{scheduler, "Game"};
  game.attach();
  const std::string text = console.execute("ListThreads").text + '\n';
  ASSERT_EQ(scheduler.threads().size(), 2U);
  for (const ThreadInfo& thread : scheduler.threads()) {
    const std::size_t start = text.find('\n' + thread.name + ' ') + 1;
    const std::string line = text.substr(start, text.find('\n', start) - start);
    EXPECT_THAT(line, HasSubstr(std::to_string(thread.os_id)));
    EXPECT_EQ(line.ends_with("<task-worker>"), thread.role == ThreadRole::worker) << line;
  }
  game.detach();
}

}  // namespace
}  // namespace takt::test
