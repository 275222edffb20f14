#include "queue/steal_ring.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <map>
#include <memory>
#include <memory_resource>
#include <vector>

namespace takt::detail {
namespace {

using testing::ElementsAre;

// More threads than two segments of the ring hold, all resting.
class StealRingTest : public testing::Test {
 protected:
  StealRingTest() {
    for (std::size_t number = 0; number < threads.size(); ++number) {
      threads[number] = std::make_unique<RunQueues>(*std::pmr::new_delete_resource());
      numbers_[threads[number].get()] = number;
      ring.add(*threads[number]);
      threads[number]->rest();
    }
  }

  std::vector<std::size_t> visited_from(std::size_t first) {
    std::vector<std::size_t> visited;
    StealRing::any_from(*threads[first], [&](RunQueues& run_queues) {
      visited.push_back(numbers_.at(&run_queues));
      return false;
    });
    return visited;
  }

  StealRing ring{std::nullopt};
  std::vector<std::unique_ptr<RunQueues>> threads{1100};
  RawJob job{nullptr, {}};

 private:
  std::map<const RunQueues*, std::size_t> numbers_;
};

TEST_F(StealRingTest, AScanVisitsEachRunningThreadOnceInOrderAndNoOther) {
  for (const std::size_t number : {0U, 63U, 64U, 70U, 511U, 1099U}) threads[number]->resume();
  EXPECT_THAT(visited_from(0), ElementsAre(0, 63, 64, 70, 511, 1099));
  EXPECT_THAT(visited_from(70), ElementsAre(70, 511, 1099, 0, 63, 64));
  EXPECT_THAT(visited_from(600), ElementsAre(1099, 0, 63, 64, 70, 511));
}

TEST_F(StealRingTest, AThreadThatRestsWithWorkIsVisitedUntilThatIsTaken) {
  threads[0]->resume();
  for (JobDeque* const deque :
       {&threads[700]->tasks(Priority::normal), &threads[700]->forks(Priority::normal)}) {
    threads[700]->resume();
    deque->push(&job);
    threads[700]->rest();
    EXPECT_THAT(visited_from(0), ElementsAre(0, 700));
    EXPECT_EQ(StealRing::steal(*threads[0], Priority::normal).job, &job);
    EXPECT_FALSE(StealRing::has_work(*threads[0], Priority::normal));
    EXPECT_THAT(visited_from(0), ElementsAre(0));
  }
}

TEST_F(StealRingTest, StealingInTurnPassesOverNoThread) {
  std::vector<RawJob> jobs(3, job);
  const std::vector<std::size_t> owners{5, 511, 512};
  for (std::size_t at = 0; at < owners.size(); ++at) {
    threads[owners[at]]->resume();
    for (int round = 0; round < 2; ++round)
      threads[owners[at]]->tasks(Priority::background).push(&jobs[at]);
  }
  for (std::size_t at = 0; at < 2 * jobs.size(); ++at)
    EXPECT_EQ(StealRing::steal_in_turn(*threads[0], Priority::background), &jobs[at % jobs.size()]);
}

}  // namespace
}  // namespace takt::detail
