#include "console/console_fixture.hpp"
#include "support/scratch_file.hpp"

namespace takt::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using Script = ConsoleTest;

TEST_F(Script, GivesTheSameResultHoweverItWasSaved) {
  for (const char* text :
       {"Echo a b\nEcho c\n", "Echo a b\r\nEcho c\r\n", "Echo a b\rEcho c", "Echo a b\r\r\nEcho c",
        "\357\273\277Echo a b\nEcho c", "\xEF\xBB\xBF# r\xC3\xA9glages\nEcho a b\nEcho c",
        "\n\n\techo\ta\tb\t\n  \n; old\nECHO c  # caf\xE9\n\n"}) {
    echoed.clear();
    EXPECT_THAT(console.execute_file(ScratchFile{text}.path()), says()) << text;
    EXPECT_THAT(echoed, ElementsAre("a|b|", "c|")) << text;
  }
}

TEST_F(Script, CollectsTheReplies) {
  EXPECT_EQ(console.execute_script("SetWorkers 2\nEcho\nSetSpin 1ms").text,
            "The scheduler has 2 workers.\nIdle threads spin for 1ms.");
}

TEST_F(Script, IsToldWhatItLacksForAPlacementCommand) {
  EXPECT_THAT(console.execute_script("takt.Isolate"), fails("line 1", "takt::placement"));
}

TEST_F(Script, RunsNoLineIfOneIsMalformed) {
  EXPECT_THAT(
      console.execute_script("Echo\r\n\r\n# x\r\nSetWorkers -1\r\nEhco\r\nSetSpin", "a.cfg"),
      fails("a.cfg: line 4: Count", "a.cfg: line 5: Unknown command", "a.cfg: line 6: Time",
            "No line was run"));
  EXPECT_THAT(echoed, IsEmpty());
}

TEST_F(Script, GoesOnAfterARefusal) {
  console.add({.name = "No", .run = [](ConsoleArguments) { return ConsoleReply{false, "never"}; }});
  EXPECT_THAT(console.execute_script("Echo a\nNo\nEcho b"), fails("script: line 2: never"));
  EXPECT_THAT(echoed, ElementsAre("a|", "b|"));
}

TEST_F(Script, ListsOnlyTheFirstErrorsOfAFileThatIsNoScript) {
  std::string text;
  while (text.size() < Console::max_script_bytes) text += "x\n";
  const ConsoleReply reply = console.execute_script(text);
  EXPECT_THAT(reply, fails("line 10:"));
  EXPECT_LT(reply.text.size(), 2000U);
}

TEST_F(Script, NamesTheCauseWhenItIsUtf16) {
  using namespace std::string_view_literals;
  EXPECT_THAT(console.execute_script("\xFF\xFEH\0e\0l\0p\0"sv), fails("UTF-16", "UTF-8"));
}

TEST_F(Script, IsRefusedPastTheLimit) {
  std::string text = "Echo";
  while (text.size() < Console::max_script_bytes) text += '\n' + std::string(999, '#');
  text.resize(Console::max_script_bytes);
  EXPECT_THAT(console.execute_file(ScratchFile{text}.path()), says());
  EXPECT_THAT(console.execute_file(ScratchFile{text + "\nEcho"}.path()), fails("at most 1048576"));
  EXPECT_EQ(echoed.size(), 1U);
}

TEST_F(Script, ThatCannotBeReadIsNamed) {
  EXPECT_THAT(console.execute_file("no-such.cfg"),
              fails("Cannot read no-such.cfg", "No such file"));
  EXPECT_THAT(console.execute_file(testing::TempDir()), fails("Cannot read"));
  EXPECT_THAT(console.execute_file(ScratchFile{""}.path()), says());
}

}  // namespace
}  // namespace takt::test
