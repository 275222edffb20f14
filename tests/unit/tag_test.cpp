#include <gtest/gtest.h>

#include "trace/record.hpp"

namespace takt::detail {
namespace {

TEST(Tag, HasNoPlaceUntilItIsLocated) {
  Tag tag{Mark::task_began};
  EXPECT_EQ(tag.cpu(), -1);
  EXPECT_EQ(tag.thread(), -1);
  tag.locate(0, -1);
  EXPECT_EQ(tag.cpu(), 0);
  EXPECT_EQ(tag.thread(), -1);
}

TEST(Tag, KeepsItsFieldsApart) {
  Tag tag{Mark::frame_ended_late, Job::Kind::reusable_group, 65'535};
  tag.locate(8'191, 4'096);
  EXPECT_EQ(tag.mark(), Mark::frame_ended_late);
  EXPECT_EQ(tag.kind(), Job::Kind::reusable_group);
  EXPECT_EQ(tag.line(), 65'535);
  EXPECT_EQ(tag.cpu(), 8'191);
  EXPECT_EQ(tag.thread(), 4'096);
}

}  // namespace
}  // namespace takt::detail
