// Which run queues a scan visits.

#include "sync/active_set.hpp"

#include <array>
#include <memory>
#include <memory_resource>

#include "model.hpp"
#include "queue/steal_ring.hpp"

namespace takt::model::active_set {
namespace {

using detail::RunQueues;
using detail::StealRing;

MODEL(active_set, a_scan_may_meet_items_and_segments_as_they_are_added, 1'500) {
  using Set = detail::ActiveSet<int, 1>;
  Set set;
  int old = 1;
  const Set::Place first = set.add(old);
  first.activate();
  for (unsigned count = 62 + choose(2); count != 0; --count) set.add(old);
  std::array<int, 2> added{};
  const Thread scanner{[&] {
    dawdle();
    int visits = 0;
    first.any([&](const int& item) {
      expect(item == 1);
      visits += &item == &old ? 1 : 0;
      return false;
    });
    expect(visits == 1);
  }};
  for (int& item : added) {
    const Set::Place place = set.add(item);
    item = 1;
    place.activate();
    if (maybe()) place.deactivate();
  }
}

MODEL(active_set, a_scan_never_skips_a_queued_job, 4'000) {
  StealRing ring{std::nullopt};
  const auto make = [&ring] {
    auto run_queues = std::make_unique<RunQueues>(*std::pmr::new_delete_resource());
    ring.add(*run_queues);
    return run_queues;
  };
  const auto owner = make();
  const auto thief = make();
  detail::RawJob job{nullptr, {}};
  int queued = 0;
  int stolen = 0;
  {
    const Thread stealing{[&] {
      for (int round = 0; round < 3; ++round) {
        stolen += StealRing::steal(*thief, Priority::normal).job != nullptr ? 1 : 0;
      }
    }};
    const Thread looking{[&] {
      for (int round = 0; round < 3; ++round)
        static_cast<void>(StealRing::has_work(*thief, Priority::high));
    }};
    for (int round = 0; round < 3; ++round) {
      owner->resume();
      if (maybe()) {
        (maybe() ? owner->tasks(Priority::normal) : owner->forks(Priority::normal)).push(&job);
        ++queued;
      }
      owner->rest();
      dawdle();
    }
  }
  while (StealRing::steal(*thief, Priority::normal).job != nullptr) ++stolen;
  expect(stolen == queued);
  expect(!StealRing::any_from(*thief, [&](RunQueues& seen) { return &seen == owner.get(); }));
}

}  // namespace
}  // namespace takt::model::active_set
