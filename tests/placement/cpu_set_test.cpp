#include "placement/cpus.hpp"
#include "placement/printers.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

using testing::ElementsAre;

TEST(CpuSet, ReadsListsAndMasks) {
  EXPECT_THAT(cpus("2-5,70").to_vector(), ElementsAre(2, 3, 4, 5, 70));
  EXPECT_EQ(cpus("2-5,70").count(), 5);
  EXPECT_EQ(cpus("0xF0").to_string(), "4-7");
  EXPECT_EQ(cpus("0X00f0"), cpus("4-7"));
  EXPECT_EQ(cpus("\t8, 2 - 5 ,3,007\r\n").to_string(), "2-5,7-8");
  EXPECT_EQ(cpus("0x0"), CpuSet{});
}

TEST(CpuSet, RoundTripsAcrossWordBoundaries) {
  const CpuSet set{31, 32, 63, 64, 1030};
  EXPECT_EQ(set.to_string(), "31-32,63-64,1030");
  EXPECT_EQ(cpus(set.to_string()), set);
  EXPECT_EQ(cpus(set.to_mask()), set);
  EXPECT_EQ(CpuSet({0, 64}).to_mask(), "0x10000000000000001");
  EXPECT_EQ(CpuSet{}.to_mask(), "0x0");
  for (const int cpu : {-1, 0, 33, 65, 1029, 1031, 1 << 30}) EXPECT_FALSE(set.contains(cpu)) << cpu;
}

TEST(CpuSet, RefusesMalformedText) {
  for (const char* text : {"",    " ",  ",",   "1,", ",1", "1,,2", "-1",   "1-",    "5-2",  "1-2-3",
                           "1 2", "+1", "1.5", "a",  "0x", "0xG",  "0x-1", "0x1,2", "0x 1", "F0"}) {
    EXPECT_EQ(CpuSet::parse(text), std::nullopt) << text;
  }
}

TEST(CpuSet, GoesUpToItsLimitAndNoFurther) {
  const CpuSet all = cpus("0-65535");
  EXPECT_EQ(all.count(), CpuSet::max_cpu + 1);
  EXPECT_EQ(cpus(all.to_mask()), all);
  EXPECT_EQ(cpus("0x" + std::string(50'000, '0') + '1'), CpuSet{0});
  for (const std::string& text : {std::string{"65536"}, std::string{"0-4294967297"},
                                  std::string(30, '9'), "0x1" + std::string(16'384, '0')}) {
    EXPECT_EQ(CpuSet::parse(text), std::nullopt);
  }
  TAKT_EXPECT_MISUSE(CpuSet{}.insert(-1), "65535");
  TAKT_EXPECT_MISUSE(CpuSet{}.insert(65536), "65535");
}

TEST(CpuSet, CombinesSetsOfAnyLength) {
  EXPECT_EQ(cpus("0-3") | cpus("200"), cpus("0-3,200"));
  EXPECT_EQ(cpus("0-3,200") & cpus("2-99"), cpus("2-3"));
  EXPECT_EQ(cpus("0-3,200") - cpus("1,200-300"), cpus("0,2-3"));
  EXPECT_TRUE((cpus("200") & cpus("201")).empty());
}

}  // namespace
}  // namespace takt::test
