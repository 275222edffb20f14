// Atomics on Relacy's memory model, brought up to C++20 in the three places that are marked.

#include "checker/relacy.hpp"

namespace takt::model {
namespace {

using Record = History::history_record;
constexpr auto unseen = static_cast<rl::timestamp_t>(-1);
constexpr unsigned depth = rl::atomic_history_size;

// The stores that a seq_cst operation has made or read, in the order of those operations.
struct SeqCstOrder {
  struct Entry {
    History* history;
    unsigned store;
  };
  std::array<Entry, std::size_t{1} << 18> entries;
  std::size_t count;
  std::array<std::size_t, most_threads> fenced;  // how many came before each thread's last fence
} seq_cst_order;

void add_to_seq_cst_order(History& history, unsigned index) noexcept {
  history.history_[index].seq_cst_ = true;
  const unsigned age = (history.current_index_ + depth - index) % depth;
  expect(seq_cst_order.count < seq_cst_order.entries.size());
  seq_cst_order.entries[seq_cst_order.count++] = {&history, history.current_index_ - age};
}

// C++20: a load after a fence sees every seq_cst operation before that fence.
void catch_up_with_seq_cst_order() noexcept {
  const auto thread = static_cast<std::size_t>(thread_number());
  for (std::size_t& at = seq_cst_order.fenced[thread]; at != seq_cst_order.count; ++at) {
    const auto [history, store] = seq_cst_order.entries[at];
    if (history->current_index_ - store >= depth) continue;
    rl::timestamp_t& seen = history->history_[store % depth].first_seen_order_[thread];
    if (seen == unseen) seen = ++running().own_acq_rel_order_;
  }
}

// C++20: a seq_cst load sees whatever was seen before an earlier fence.
void catch_up_with_fences(History& history) noexcept {
  for (Record& record : history.history_) {
    for (int thread = 0; thread < most_threads && record.busy_ && !record.seq_cst_; ++thread) {
      record.seq_cst_ = record.first_seen_order_[thread] <= rl::ctx().seq_cst_fence_order_[thread];
    }
  }
}

bool acquires(Order order) noexcept { return order != Order::relaxed && order != Order::release; }

void trace(Variable variable, Word value, const Site& site, const char* remark = "") noexcept {
  if (!rl::ctx().collecting_history()) return;
  std::array<char, 96> text{};
  std::snprintf(text.data(), text.size(), "%s %p: %#llx%s", site.call, variable.address,
                static_cast<unsigned long long>(value), remark);
  log(text.data(), site.where);
}

Word newest(Variable variable) noexcept {
  Word value = 0;
  std::memcpy(&value, variable.address, variable.size);
  return value;
}

unsigned update(History& history, Order order) noexcept {
  rl::thread_info_base& thread = running();
  bool aba = false;
  switch (order) {
    case Order::relaxed:
      return thread.atomic_rmw_relaxed(&history, aba);
    case Order::acquire:
      return thread.atomic_rmw_acquire(&history, aba);
    case Order::release:
      return thread.atomic_rmw_release(&history, aba);
    default:
      return thread.atomic_rmw_acq_rel(&history, aba);
  }
}

}  // namespace

void forget_seq_cst_order() noexcept {
  seq_cst_order.count = 0;
  seq_cst_order.fenced = {};
}

Word load(Variable variable, const Site& site) noexcept {
  step();
  History* const history = history_of(variable);
  if (history == nullptr) return newest(variable);
  rl::thread_info_base& thread = running();
  const Order order = order_at(site);
  unsigned index = 0;
  if (order == Order::seq_cst) {
    catch_up_with_fences(*history);
    index = thread.atomic_load_seq_cst(history);
    add_to_seq_cst_order(*history, index);
  } else {
    index =
        acquires(order) ? thread.atomic_load_acquire(history) : thread.atomic_load_relaxed(history);
  }
  trace(variable, history->values[index], site,
        index == history->current_index_ % depth ? "" : " (stale)");
  return history->values[index];
}

void store(Variable variable, Word value, const Site& site) noexcept {
  step();
  History* const history = history_of(variable);
  std::memcpy(variable.address, &value, variable.size);
  if (history == nullptr) return;
  rl::thread_info_base& thread = running();
  const Order order = order_at(site);
  const unsigned index = thread.atomic_store_release(history);
  history->values[index] = value;
  // C++20: a thread's later store does not continue its release sequence.
  if (order == Order::relaxed) std::ranges::fill(history->history_[index].acq_rel_order_, 0U);
  if (order == Order::seq_cst) add_to_seq_cst_order(*history, index);
  trace(variable, value, site);
}

Word begin_update(Variable variable) noexcept {
  step();
  return newest(variable);
}

void end_update(Variable variable, Word value, const Site& site) noexcept {
  History* const history = history_of(variable);
  std::memcpy(variable.address, &value, variable.size);
  if (history == nullptr) return;
  const Order order = order_at(site);
  const unsigned index = update(*history, order);
  history->values[index] = value;
  if (order == Order::seq_cst) add_to_seq_cst_order(*history, index);
  trace(variable, value, site);
}

void abandon_update(Variable variable, const Site& site) noexcept {
  History* const history = history_of(variable);
  if (history == nullptr) return;
  rl::thread_info_base& thread = running();
  const Order order = order_at(site);
  const unsigned index = acquires(order) ? thread.atomic_load_acquire_rmw(history)
                                         : thread.atomic_load_relaxed_rmw(history);
  if (order == Order::seq_cst) add_to_seq_cst_order(*history, index);
  trace(variable, newest(variable), site, " (unchanged)");
}

void fence(const Site& site) noexcept {
  step();
  if (order_at(site) != Order::seq_cst) return;
  catch_up_with_seq_cst_order();
  running().atomic_thread_fence_seq_cst(rl::ctx().seq_cst_fence_order_);
  ++running().own_acq_rel_order_;
  trace({}, 0, site);
}

void synchronize(void* address) noexcept {
  if (History* const history = history_of({address, 0})) update(*history, Order::acq_rel);
}

}  // namespace takt::model
