#include "named/named_threads.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/errors.hpp"
#include "core/runtime.hpp"
#include "named/named_state.hpp"
#include "named/refusal.hpp"

namespace takt::detail {

NamedThreads::~NamedThreads() {
  for (NamedState* at = newest_.load(seq_cst); at != nullptr;) delete std::exchange(at, at->older_);
}

NamedState* NamedThreads::take_spare(NamedState* fallback) noexcept {
  // A higher limit passes over more spares that are still in use, and slows each construction.
  constexpr int most_tried = 8;
  const std::lock_guard lock{mutex_};
  NamedState::Spares& spares = spares_of(fallback);
  for (int tried = 0; tried < most_tried && spares.first != nullptr; ++tried) {
    NamedState& named = *std::exchange(spares.first, spares.first->next_spare_);
    if (named.is_unused()) return &named;
    add_spare(named);
  }
  return nullptr;
}

NamedState& NamedThreads::adopt(std::unique_ptr<NamedState> owned) noexcept {
  NamedState& named = *owned.release();
  const std::lock_guard lock{mutex_};
  named.older_ = newest_.load(seq_cst);
  newest_.store(&named, seq_cst);
  return named;
}

void NamedThreads::add(Context& context, NamedState& named, std::string name,
                       NamedThreadOptions options) {
  Runtime& runtime = context.runtime;
  {
    const std::lock_guard lock{mutex_};
    OnExit undo{[&] { add_spare(named); }};
    named.prepare_for_attach();
    const int index = take_index(named);
    undo.dismiss();
    runtime.thread_registry().reassign(named.entry_, std::move(name), index);
    named.is_retired_ = false;
    named.open(std::move(options));
    if (NamedState* const fallback = named.fallback_) {
      fallback->keep();
      if (!std::exchange(named.is_in_family_, true)) {
        named.next_sibling_.store(fallback->first_dependant_.load(seq_cst), seq_cst);
        fallback->first_dependant_.store(&named, seq_cst);
      }
    }
  }
  if (runtime.is_cancelling()) detail::close(context, named);
  if (runtime.workers().count() == 0) runtime.request_pool_wake_up();  // for its wake hook
}

void NamedThreads::retire(Context& context, NamedState& named) noexcept {
  named.end_wake_hook();
  // Their captures' destructors are the user's, so they run last, outside the lock.
  const auto on_wake = std::exchange(named.options_.on_wake, nullptr);
  const auto on_start = std::exchange(named.options_.on_start, nullptr);
  detail::close(context, named);
  if (Context* const attached = named.consumer().attached()) named.dismiss(*attached);
  if (named.consumer().try_lock(&context)) {
    for (NamedQueue* queue : named.queues()) queue->commands().shrink(context.heap);
    // The queues are closed, so their server need not be woken.
    static_cast<void>(named.consumer().unlock(&context));
    purge(context, named);
  }
  const std::lock_guard lock{mutex_};
  named.is_retired_ = true;
  unlink(named);
  if (named.fallback_ != nullptr) named.fallback_->let_go();
  free_indices_.push_back(named.info().index);
  std::ranges::push_heap(free_indices_, std::greater{});
  add_spare(named);
}

NamedState::Spares& NamedThreads::spares_of(NamedState* fallback) noexcept {
  return fallback != nullptr ? fallback->spare_dependants_ : spares_;
}

void NamedThreads::add_spare(NamedState& named) noexcept {
  NamedState::Spares& spares = spares_of(named.fallback_);
  named.next_spare_ = nullptr;
  (spares.first != nullptr ? spares.last->next_spare_ : spares.first) = &named;
  spares.last = &named;
}

int NamedThreads::take_index(NamedState& named) {
  if (free_indices_.empty()) {
    if (free_indices_.capacity() <= last_owners_.size())
      free_indices_.reserve(2 * last_owners_.size() + 1);
    last_owners_.push_back(&named);
    return index_limit_.fetch_add(1, seq_cst);
  }
  std::ranges::pop_heap(free_indices_, std::greater{});
  const int index = free_indices_.back();
  free_indices_.pop_back();
  NamedState& before =
      *std::exchange(last_owners_[static_cast<std::size_t>(index - first_index_)], &named);
  if (before.info().index == index) named.runtime().thread_registry().withdraw_index(before.entry_);
  return index;
}

// Takes it out of its fallback's family, so that pumps do not slow down over time. A reader that is
// on `named` just now still finds the rest of the list through it. If `named` has joined that list
// again meanwhile, the reader visits some of it twice, and misses none.
void NamedThreads::unlink(NamedState& named) noexcept {
  for (NamedState* at = &named;
       at->is_retired_ && at->is_in_family_ && at->first_dependant_.load(seq_cst) == nullptr;
       at = at->fallback_) {
    Atomic<NamedState*>* link = &at->fallback_->first_dependant_;
    while (link->load(seq_cst) != at) link = &link->load(seq_cst)->next_sibling_;
    link->store(at->next_sibling_.load(seq_cst), seq_cst);
    at->is_in_family_ = false;
  }
}

void NamedThreads::for_each_open(FunctionRef<void(NamedState&)> visit) {
  const std::lock_guard lock{mutex_};
  for_each([&](NamedState& named) {
    if (!named.is_closed()) visit(named);
  });
}

void NamedThreads::for_each(FunctionRef<void(NamedState&)> visit) const {
  for (NamedState* at = newest_.load(seq_cst); at != nullptr; at = at->older_) visit(*at);
}

bool NamedThreads::close(Context& context,
                         FunctionRef<bool(const NamedState&)> which) const noexcept {
  bool any = false;
  for_each([&](NamedState& named) {
    if (named.is_closed() || !which(named)) return;
    detail::close(context, named);
    any = true;
  });
  return any;
}

}  // namespace takt::detail
