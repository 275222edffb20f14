// Idle workers that wait to be called.

#include <array>

#include "scheduler.hpp"
#include "sync/on_call_set.hpp"
#include "sync/search_token.hpp"

namespace takt::model::on_call {
namespace {

using Set = detail::OnCallSet<int>;

// A call that counts a worker must end that worker's wait, or its caller would wake nobody for work
// that nobody looks for. So a worker that has left must never be picked.
MODEL(on_call, a_late_call_leaves_no_worker_in_the_set, 5'000) {
  Set set{2};
  std::array<int, 2> places{};
  const auto call = [&set](int& place) {
    place = 1;
    set.call(place, 1);
  };
  {
    const Thread first{[&] { call(places[0]); }};
    const Thread second{[&] { call(places[1]); }};
    for (int round = 0; round < 3; ++round) {
      set.join(1);
      dawdle();
      if (const int* const place = set.leave(1)) expect(*place == 1);
      expect(set.empty());
    }
  }
  expect(set.call(places[0], 2) == 0);
  set.join(1);
  expect(!set.is_called(1));
  expect(set.call(places[0], 2) == 1 && set.leave(1) == places.data());
}

MODEL(on_call, two_callers_never_get_the_same_worker, 2'000) {
  constexpr std::array workers{0, 1, 9};
  Set set{10};
  for (const int worker : workers) set.join(worker);
  int place = 0;
  int by_other = 0;
  const Thread other{[&] { by_other = set.call(place, 2, choose(2)); }};
  const int called = set.call(place, 2);
  other.join();
  expect(called + by_other == 3);
  for (const int worker : workers) expect(set.leave(worker) == &place);
}

// The handshake by which some idle worker always searches.
MODEL(on_call, a_worker_is_called_or_sees_that_the_searcher_has_gone, 2'000) {
  Set set{16};
  detail::SearchToken token;
  const detail::SearchToken::Mark own = token.take(1);
  int place = 0;
  int called = 0;
  const Thread searcher{[&] {
    token.give_up(own);
    called = set.call(place, 1);
  }};
  set.join(maybe() ? 0 : 15);
  const bool saw_searcher = token.mark() != detail::SearchToken::Mark::free;
  searcher.join();
  expect(called == 1 || !saw_searcher);
}

MODEL(on_call, a_searcher_that_is_replaced_finds_out, 2'000) {
  using Mark = detail::SearchToken::Mark;
  detail::SearchToken token;
  Mark own = token.take(0);
  Mark rivals = Mark::free;
  const Thread rival{[&token, &rivals, seen = own] { rivals = token.take(1, seen); }};
  own = token.beat(own);
  rival.join();
  expect((own == Mark::free) != (rivals == Mark::free));
  expect(token.mark() == (own != Mark::free ? own : rivals));
}

// One worker searches, the other is on call, and the frame may end at any moment.
MODEL(on_call, no_task_waits_while_a_worker_is_idle, 300) {
  Scheduler scheduler{with_workers(2)};
  repeat([&] {
    const Frame frame{scheduler, {.budget = std::chrono::microseconds{choose(40)}}};
    dawdle();
    Latch met{2};
    Latch left{2};
    for (int task = 0; task < 2; ++task) {
      scheduler.post([&] {
        met.count_down();
        met.wait();
        left.count_down();
      });
    }
    left.wait();
  });
}

}  // namespace
}  // namespace takt::model::on_call
