#include "takt/detail/per_thread_table.hpp"

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "core/runtime.hpp"
#include "takt/scheduler.hpp"

namespace takt::detail {

// A thread's place is found by the number of its context. A context passes to another thread when
// its own ends, and the place goes with it. So nothing here has to run as a thread ends.
//
// The places lie in blocks that are made on demand, and so never move. Block `b` has the `2^b`
// places from number `2^b - 1` on.
struct alignas(cache_line) PerThreadTable::Impl {
  using Place = PerThreadEntry*;

  TAKT_SLOW_PATH Place* add_block(std::size_t block) {
    auto* const made = new Place[std::size_t{1} << block]{};
    Place* existing = nullptr;
    if (blocks[block].compare_exchange_strong(existing, made, seq_cst)) return made;
    delete[] made;
    return existing;
  }

  ContextTable* contexts;
  Atomic<PerThreadEntry*> first{nullptr};
  std::array<Atomic<Place*>, std::numeric_limits<std::uint32_t>::digits> blocks{};
};

PerThreadTable::PerThreadTable(Scheduler& scheduler)
    : impl_(new Impl{&Access::impl(scheduler).contexts()}) {}

PerThreadTable::~PerThreadTable() {
  for (const auto& block : impl_->blocks) delete[] block.load(seq_cst);
  delete impl_;
}

PerThreadEntry*& PerThreadTable::mine() {
  const std::uint32_t position = impl_->contexts->mine().identity.number + 1;
  const auto block = static_cast<std::size_t>(std::bit_width(position)) - 1;
  Impl::Place* places = impl_->blocks[block].load(seq_cst);
  if (places == nullptr) [[unlikely]] {
    places = impl_->add_block(block);
  }
  return places[position - (std::uint32_t{1} << block)];
}

void PerThreadTable::add(PerThreadEntry& entry) noexcept {
  entry.next = impl_->first.load(seq_cst);
  while (!impl_->first.compare_exchange_weak(entry.next, &entry, seq_cst)) {
  }
}

PerThreadEntry* PerThreadTable::first() const noexcept { return impl_->first.load(seq_cst); }

}  // namespace takt::detail
