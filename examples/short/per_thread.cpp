// Tasks that note what they find without a lock, and reuse their working memory.

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <takt/takt.hpp>
#include <utility>
#include <vector>

namespace {

// Every seventh agent is hit.
std::size_t count_hits(takt::Scheduler& scheduler, int agents) {
  takt::PerThread<std::vector<int>> hits{scheduler};
  takt::TaskGroup group{scheduler};
  for (int agent = 0; agent < agents; ++agent) {
    group.post([&hits, agent] {
      if (agent % 7 == 0) hits.local().push_back(agent);
    });
  }
  group.wait();

  std::vector<int> all;
  for (const std::vector<int>& some : hits) all.insert(all.end(), some.begin(), some.end());
  return all.size();
}

// The median of the `count` numbers that count down from `count`.
int median(takt::Scheduler& scheduler, takt::PerThread<std::vector<int>>& scratch, int count) {
  std::vector<int> numbers = std::move(scratch.local());
  numbers.clear();
  for (int number = count; number > 0; --number) numbers.push_back(number);
  takt::parallel_sort(scheduler, numbers);  // May run another task that uses `scratch`.
  const int middle = numbers[numbers.size() / 2];
  scratch.local() = std::move(numbers);
  return middle;
}

}  // namespace

int main() {
  takt::Scheduler scheduler;
  const std::size_t hits = count_hits(scheduler, 7000);

  takt::PerThread<std::vector<int>> scratch{scheduler};
  std::vector<int> medians(16);
  takt::parallel_for(scheduler, medians.size(),
                     [&](std::size_t i) { medians[i] = median(scheduler, scratch, 9999); });

  std::printf("%zu hits, and a median of %d\n", hits, medians.front());
  return hits == 1000 && std::ranges::count(medians, 5000) == 16 ? 0 : 1;
}
