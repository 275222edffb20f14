#include "sync/trace_ring.hpp"

#include <cstdint>

#include "model.hpp"

namespace takt::model::trace_ring {
namespace {

struct Item {
  std::uintptr_t number;
  std::uintptr_t again;
};

MODEL(trace_ring, a_copy_holds_whole_items_in_order, 5'000) {
  detail::TraceRing<Item> ring{maybe() ? 2U : 4U};
  const Thread writer{[&] {
    for (std::uintptr_t number = 1; number <= 6; ++number) ring.append({number, number});
  }};
  dawdle();
  const auto [items, is_whole] = ring.copy();
  std::uintptr_t next = is_whole || items.empty() ? 1 : items.front().number;
  for (const Item& item : items) {
    expect(item.number != 0 && item.number == next && item.again == next);
    ++next;
  }
}

}  // namespace
}  // namespace takt::model::trace_ring
