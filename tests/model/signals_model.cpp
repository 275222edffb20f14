// The small protocols, each by itself.

#include <memory>

#include "model.hpp"
#include "sync/closable_list.hpp"
#include "sync/gate.hpp"
#include "sync/hint.hpp"
#include "sync/parker.hpp"

namespace takt::model::signals {
namespace {

using detail::relaxed;

MODEL(signals, an_unpark_is_never_lost_and_publishes, 5'000) {
  detail::Parker sleeper;
  Atomic<int> news{0};
  const auto tell = [&] {
    news.fetch_add(1, relaxed);
    sleeper.unpark();
  };
  const Thread first{tell};
  const Thread second{tell};
  while (news.load(relaxed) != 2) {
    sleeper.park(maybe() ? detail::os::never : detail::os::Clock::now() + std::chrono::seconds{1},
                 [] {});
  }
}

MODEL(signals, a_hint_is_never_left_down_over_an_item, 5'000) {
  detail::Hint flag;
  Atomic<int> items{0};
  if (maybe()) flag.raise();
  const auto lower = [&](std::uint32_t caller) {
    for (int round = 0; round < 2; ++round)
      flag.lower_if(caller, [&] { return items.load(relaxed) == 0; });
  };
  {
    const Thread first{[&] { lower(0); }};
    const Thread second{[&] { lower(1); }};
    const Thread bystander{[&] { flag.raise(); }};
    items.store(1, relaxed);
    detail::full_fence();
    flag.raise();
  }
  expect(flag.is_up());
}

MODEL(signals, nobody_is_inside_a_gate_that_has_shut, 2'500) {
  detail::Gate door;
  auto object = std::make_unique<int>(1);
  int last_word = 0;
  const auto visit = [&] {
    const bool entered = door.enter();
    expect(entered ? *object == 1 : last_word == 1);
    if (entered) door.leave();
  };
  const Thread first{visit};
  const Thread second{visit};
  last_word = 1;
  door.shut();
  object = nullptr;
}

MODEL(signals, a_visitor_to_a_reopened_gate_sees_the_new_object, 500) {
  detail::Gate door;
  int object = 1;
  const Thread visitor{[&] {
    for (int round = 0; round < 2; ++round) {
      if (!door.enter()) continue;
      expect(object != 0);
      door.leave();
    }
  }};
  door.shut();
  object = 2;
  door.reopen();
}

struct Link {
  Link* next = nullptr;
};

void free_all(Link* chain) {
  while (chain != nullptr) delete std::exchange(chain, chain->next);
}

MODEL(signals, a_closing_list_takes_or_refuses_each_item, 5'000) {
  detail::ClosableList<Link> links;
  int last_word = 0;
  const auto add = [&] {
    auto* const link = new Link;
    if (links.push(link)) return;
    expect(last_word == 1);
    delete link;
  };
  const Thread first{add};
  const Thread second{add};
  last_word = 1;
  if (maybe()) {
    free_all(links.close());
  } else {
    while (!links.close_if_empty()) free_all(links.take());
  }
}

}  // namespace
}  // namespace takt::model::signals
