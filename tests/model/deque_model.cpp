#include "sync/deque.hpp"

#include <array>
#include <memory>
#include <memory_resource>

#include "model.hpp"

namespace takt::model::deque {
namespace {

struct Item {
  int number;
};

using Deque = detail::Deque<Item>;

// Whoever takes an item frees it. So one that is taken twice is freed twice, one that is lost
// leaks, and a look inside one that has left is a use after free.
void consume(Item* item) {
  if (item != nullptr) expect(std::unique_ptr<Item> { item } -> number >= 0);
}

bool is_odd(const Item& item) { return item.number % 2 != 0; }

class Subject {
 public:
  // Positions wrap round during most executions: as unsigned numbers, or as signed ones.
  explicit Subject(Deque::Index capacity)
      : deque_(*std::pmr::new_delete_resource(), capacity, (maybe() ? 0U : 1U << 31) - choose(4)) {}
  ~Subject() {
    while (Item* const item = deque_.pop()) consume(item);
  }

  Deque* operator->() noexcept { return &deque_; }

  Item* push() {
    deque_.reserve();
    auto* const item = new Item{pushed_++};
    deque_.push(item);
    return item;
  }

  // True if it was announced.
  bool push_private() {
    bool is_announced = false;
    deque_.push_private(new Item{pushed_++}, [&](Item&) { is_announced = true; });
    return is_announced;
  }

  // Pushes and pops as nested joins do: a pop gives the item that was pushed, or nothing.
  void nest(unsigned depth) {
    if (depth == 0) return;
    auto* const item = new Item{pushed_++};
    deque_.push_private(item, [](Item&) {});
    nest(depth - 1);
    Item* const popped = deque_.pop_if_private(item) ? item : deque_.pop();
    expect(popped == item || popped == nullptr);
    consume(popped);
    if (choose(3) == 0) nest(depth - 1);
  }

  void steal(int times) {
    for (; times != 0; --times) consume(deque_.steal());
  }

  void extract_odd() {
    std::array<Item*, 2> found{};
    const Deque::Index first = deque_.begin();
    for (Deque::Index at = 0, size = static_cast<Deque::Index>(deque_.size()); at < size; at += 2) {
      for (Item* item : std::span{found}.first(deque_.extract(first + at, is_odd, found)))
        consume(item);
    }
  }

  void steal_several() {
    std::array<Item*, 2> found{};
    const auto is_new = [](const Item& item) { return item.number != 0; };
    for (Item* item : std::span{found}.first(deque_.steal_while(is_new, found))) consume(item);
  }

 private:
  Deque deque_;
  int pushed_ = 0;
};

MODEL(deque, the_last_item_goes_to_one_thread, 10'000) {
  Subject deque{4};
  const Thread thief{[&] { deque.steal(2); }};
  const Thread rival{[&] { deque.steal(2); }};
  for (int round = 0; round < 2; ++round) {
    for (unsigned count = 1 + choose(2); count != 0; --count) deque.push();
    consume(deque->pop());
  }
}

// A thief that finds so many has the older half ceded, and the owner then pops into those.
MODEL(deque, a_ceded_item_goes_to_one_thread, 4'000) {
  Subject deque{maybe() ? 16U : 4U};
  constexpr int count = detail::tuning::fewest_before_ceding + 1;
  for (int pushed = 0; pushed < count; ++pushed) deque.push();
  if (maybe()) deque.steal(1);
  const Thread thief{[&] {
    dawdle();
    deque.steal(4);
  }};
  const Thread rival{[&] { maybe() ? deque.steal(2) : deque.extract_odd(); }};
  for (int popped = 0; popped < count; ++popped) consume(deque->pop());
  deque.push();
}

MODEL(deque, growing_and_reusing_slots_loses_no_item, 10'000) {
  Subject deque{1U << choose(2)};
  const Thread thief{[&] { deque.steal(3); }};
  const Thread rival{[&] { maybe() ? deque.steal(1) : deque.extract_odd(); }};
  for (int count = 0; count < 5; ++count) {
    deque.push();
    if (choose(4) == 0) consume(deque->pop());
  }
}

MODEL(deque, trimming_frees_no_buffer_that_the_owner_or_a_thief_is_using, 15'000) {
  Subject deque{2U << choose(2)};
  deque->allow_trimming_above(0);
  deque->reserve(32);
  for (unsigned count = choose(3); count != 0; --count) deque.push();
  for (int period = 0; period < 2; ++period) deque->trim();
  const Thread trimmer{[&] {
    dawdle();
    for (int period = 0; period < 2; ++period) deque->trim();
  }};
  const Thread thief{[&] {
    dawdle();
    maybe() ? deque.steal(2) : deque.extract_odd();
  }};
  for (int count = 0; count < 3; ++count) {
    Item* const item = deque.push();
    if (maybe()) continue;
    if (maybe()) {
      consume(deque->pop());
    } else if (deque->pop_if_newest(item)) {
      consume(item);
    }
  }
}

MODEL(deque, no_item_leaves_while_it_is_frozen, 15'000) {
  Subject deque{8};
  for (unsigned count = choose(4); count != 0; --count) deque.push();
  const Thread thief{[&] { deque.steal(2); }};
  const Thread searcher{[&] {
    for (int round = 0; round < 2; ++round) maybe() ? deque.extract_odd() : deque.steal_several();
  }};
  for (int round = 0; round < 3; ++round) {
    for (unsigned count = choose(3); count != 0; --count) deque.push();
    choose(4) == 0 ? deque->drop_newest_gaps() : consume(deque->pop());
  }
}

MODEL(deque, a_private_item_goes_to_one_thread, 10'000) {
  Subject deque{2U << choose(3)};
  deque->allow_private_pushes(choose(2));
  const Thread thief{[&] { deque.steal(4); }};
  const Thread rival{[&] {
    for (int round = 0; round < 3; ++round)
      maybe() ? deque.steal(1)
              : consume(deque->steal_if([](Item& item) { return item.number >= 0; }));
  }};
  deque.nest(5);
}

// A private pop does not fence, so the thief may still have the bottom from before it.
MODEL(deque, an_item_in_the_slot_of_a_private_pop_is_published, 5'000) {
  Subject deque{maybe() ? 2U : 4U};  // a thief reads a grown buffer in another way
  deque->allow_private_pushes(0);
  for (int count = 0; count < 2; ++count) deque.push();
  auto* const popped = new Item{0};
  deque->push_private(popped, [](Item&) {});
  deque.steal(2);
  const Thread thief{[&] {
    dawdle();
    maybe() ? deque.steal(1) : deque.steal_several();
  }};
  consume(deque->pop_if_private(popped) ? popped : deque->pop());
  deque.push();
}

MODEL(deque, it_never_looks_empty_while_it_holds_an_unannounced_item, 20'000) {
  Subject deque{4};
  deque->allow_private_pushes(0);
  for (int count = 0; count < 3; ++count) expect(deque.push_private());
  const Thread thief{[&] { deque.steal(3); }};
  bool looked_empty = false;
  const Thread sleeper{[&] {
    dawdle();
    looked_empty = deque->empty();
  }};
  dawdle();
  const bool is_announced = deque.push_private();
  sleeper.join();
  expect(is_announced || !looked_empty);
}

MODEL(deque, popping_one_item_never_takes_another, 2'500) {
  Subject deque{4};
  deque.push();
  Item* const odd = deque.push();
  const Thread searcher{[&] { deque.extract_odd(); }};
  if (deque->pop_if_newest(odd)) consume(odd);
}

}  // namespace
}  // namespace takt::model::deque
