// The console from C.

#include <gmock/gmock.h>

#include <string>
#include <utility>

#include "c/from_c.hpp"

namespace takt::test {
namespace {

using testing::HasSubstr;

class WithCConsole : public FromC {
 protected:
  WithCConsole() { TAKT_EXPECT_OK(takt_console_create(pool, &console)); }
  ~WithCConsole() override { takt_console_destroy(console); }

  // The last answer, which this frees.
  std::string take_answer() {
    std::string text = answer != nullptr ? answer : "(none)";
    takt_text_free(std::exchange(answer, nullptr));
    return text;
  }

  takt_console* console = nullptr;
  char* answer = nullptr;
};

TAKT_SUITE(CConsole, WithCConsole, 0, 1);

// Answers with its arguments, and refuses if there is only one.
takt_result echo(void*, const char* const* arguments, std::size_t count, takt_reply* reply) {
  for (std::size_t i = 0; i < count; ++i) {
    TAKT_EXPECT_OK(takt_reply_append(reply, i != 0 ? "|" : ""));
    TAKT_EXPECT_OK(takt_reply_append(reply, arguments[i]));
  }
  return count == 1 ? TAKT_FAILED : TAKT_OK;
}

TEST_P(CConsole, LinesAndScriptsControlTheScheduler) {
  TAKT_EXPECT_OK(takt_console_execute(console, "SetWorkers 3", &answer));
  EXPECT_THAT(take_answer(), HasSubstr("3"));
  EXPECT_EQ(takt_scheduler_workers(pool), 3);
  TAKT_EXPECT_OK(takt_console_execute_script(console, "SetWorkers 1\nSetWorkers 2\n", nullptr));
  EXPECT_EQ(takt_scheduler_workers(pool), 2);
}

TEST_P(CConsole, ARefusalHasAnAnswerToo) {
  EXPECT_TRUE(gives(takt_console_execute(console, "Dance", &answer), TAKT_FAILED, "Unknown"));
  EXPECT_THAT(take_answer(), HasSubstr("Unknown command"));
  EXPECT_TRUE(gives(takt_console_execute_file(console, "no/such/script", nullptr), TAKT_FAILED,
                    "Cannot read no/such/script"));
}

TEST_P(CConsole, AnAddedCommandIsListedAndGetsItsArguments) {
  TAKT_EXPECT_OK(
      takt_console_add(console, "Echo", "<Word>...", "Repeats.", echo, nullptr, nullptr));
  TAKT_EXPECT_OK(takt_console_execute(console, "echo one \"and two\"", &answer));
  EXPECT_EQ(take_answer(), "one|and two");
  EXPECT_TRUE(gives(takt_console_execute(console, "echo alone", nullptr), TAKT_FAILED, "alone"));

  std::string list;
  auto visit = [&](const char* name, const char* usage, const char* help) {
    list += std::string{name} + ' ' + usage + ' ' + help + '\n';
  };
  TAKT_EXPECT_OK(takt_console_list(
      console, call<decltype(visit), const char*, const char*, const char*>, &visit));
  EXPECT_THAT(list, HasSubstr("Echo <Word>... Repeats.\n"));
  EXPECT_THAT(list, HasSubstr("Help [Command]"));
}

TEST_P(CConsole, ACommandsDataIsReleasedOnceItIsReplacedOrTheConsoleIsGone) {
  Tally tally;
  for (int added = 0; added < 2; ++added) {
    TAKT_EXPECT_OK(
        takt_console_add(console, "Echo", nullptr, nullptr, echo, &tally, Tally::release));
    TAKT_EXPECT_OK(takt_console_execute(console, "Help", nullptr));
    EXPECT_EQ(tally.releases, added);
  }
  takt_console_destroy(std::exchange(console, nullptr));
  EXPECT_EQ(tally.releases, 2);
}

TEST_P(CConsole, ALongMessageIsCutBetweenCharactersButTheAnswerIsWhole) {
  std::string word;
  for (int i = 0; i < 1000; ++i) word += "\xC3\xA9";
  TAKT_EXPECT_OK(takt_console_add(console, "Echo", "<Word>", nullptr, echo, nullptr, nullptr));
  EXPECT_EQ(takt_console_execute(console, ("Echo " + word).c_str(), &answer), TAKT_FAILED);
  EXPECT_EQ(takt_last_error(), word.substr(0, 1022));
  EXPECT_EQ(take_answer(), word);
}

}  // namespace
}  // namespace takt::test
