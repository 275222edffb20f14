#include <gtest/gtest.h>

#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include "placement/fuzz_target.hpp"

namespace takt::test {
namespace {

TEST(Fuzz, TheParsersKeepTheirPromisesOnSeededInput) {
  const std::vector<std::string> commands{"",
                                          "PinTaskWorkers ",
                                          "PinThread Game ",
                                          "SetProcessAffinity ",
                                          "SetReservedCores ",
                                          "Isolate ",
                                          "ResetTaskWorkers",
                                          "SetWorkers ",
                                          "SetSpin ",
                                          "Help ",
                                          "takt.Topology"};
  const std::vector<std::string> pieces{"0",
                                        "1",
                                        "2",
                                        "3-5",
                                        "64",
                                        "65535",
                                        "2147483648",
                                        "0x",
                                        "0x3C",
                                        "-",
                                        ",",
                                        "&",
                                        " ",
                                        "\t",
                                        "\"",
                                        "#",
                                        ".",
                                        "ms",
                                        "off",
                                        "all",
                                        "numa:",
                                        "one-per-core",
                                        "largest-cache",
                                        "performance"};
  std::mt19937 random{1};
  const auto below = [&](std::size_t limit) { return random() % limit; };

  constexpr int rounds = 1500;
  int accepted = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string text;
    do {
      text += commands[below(commands.size())];
      for (std::size_t n = below(4); n > 0; --n) text += pieces[below(pieces.size())];
      text += '\n';
    } while (below(3) == 0);
    if (below(5) == 0) text[below(text.size())] = static_cast<char>(random());
    accepted += fuzz_parsers(text) ? 1 : 0;
  }
  // Both sides of the parsers were reached.
  EXPECT_GT(accepted, rounds / 20);
  EXPECT_LT(accepted, rounds / 2);
}

}  // namespace
}  // namespace takt::test
