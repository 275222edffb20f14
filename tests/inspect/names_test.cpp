// Names are arbitrary bytes, and every file that takt writes is valid UTF-8 all the same.

#include <string>

#include "inspect.hpp"

namespace takt::test {
namespace {

using testing::HasSubstr;

std::string replacements(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += "\xEF\xBF\xBD";
  return text;
}

void expect_written_as(const char* name, const std::string& expected) {
  Scheduler scheduler{{.workers = 0}};
  const Recorder recorder{scheduler};
  {
    const Frame frame{scheduler};
    scheduler.launch({.name = name}, [] {}).wait();
  }
  Graph graph{scheduler};
  graph.add({.name = name}, [] {});
  for (const std::string& text : {recorder.to_trace(), recorder.to_svg(), graph.to_dot()}) {
    EXPECT_THAT(text, HasSubstr(expected));
    EXPECT_EQ(text.find(name) != std::string::npos, name == expected);
  }
}

TEST(NamesInFiles, ValidCharactersOfEveryLengthStay) {
  const char* const name = "a\xC3\xA9\xE2\x82\xAC\xF0\x9F\x8E\xAE";
  expect_written_as(name, name);
}

TEST(NamesInFiles, EachMalformedByteIsReplaced) {
  expect_written_as("caf\xE9", "caf" + replacements(1));                 // Latin-1
  expect_written_as("x\xE2\x82y", "x" + replacements(2) + "y");          // cut short
  expect_written_as("x\x80y", "x" + replacements(1) + "y");              // no first byte
  expect_written_as("x\xC0\xAFy", "x" + replacements(2) + "y");          // longer than need be
  expect_written_as("x\xED\xA0\x80y", "x" + replacements(3) + "y");      // a surrogate
  expect_written_as("x\xF4\x90\x80\x80y", "x" + replacements(4) + "y");  // past U+10FFFF
  expect_written_as("x\xEF\xBF\xBFy", "x" + replacements(3) + "y");      // not allowed in XML
}

}  // namespace
}  // namespace takt::test
