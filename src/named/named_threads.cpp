#include "named/named_threads.hpp"

#include <utility>

#include "core/runtime.hpp"
#include "named/named_state.hpp"
#include "named/refusal.hpp"

namespace takt::detail {

NamedThreads::~NamedThreads() {
  for (NamedState* at = newest_.load(seq_cst); at != nullptr;) delete std::exchange(at, at->older_);
}

void NamedThreads::add(Context& context, std::unique_ptr<NamedState> owned) noexcept {
  NamedState* const named = owned.release();
  NamedState* const fallback = named->fallback_;
  std::unique_lock lock{mutex_};
  named->entry_.info.index = index_limit_.fetch_add(1, seq_cst);
  named->older_ = newest_.load(seq_cst);
  newest_.store(named, seq_cst);
  if (fallback != nullptr) {
    named->next_sibling_.store(fallback->first_dependant_.load(seq_cst), seq_cst);
    fallback->first_dependant_.store(named, seq_cst);
  }
  lock.unlock();
  Runtime& runtime = context.runtime;
  if (runtime.is_cancelling()) detail::close(context, *named);
  if (runtime.workers().count() == 0) runtime.request_pool_wake_up();  // for its wake hook
}

void NamedThreads::retire(Context& context, NamedState& named) noexcept {
  named.end_wake_hook();
  detail::close(context, named);
  if (Context* const attached = named.consumer().attached()) named.dismiss(*attached);
  unlink(named);
  if (!named.consumer().try_lock(&context)) return;
  for (NamedQueue* queue : named.queues()) queue->commands().shrink(context.heap);
  static_cast<void>(named.consumer().unlock(&context));  // closed, so its server has nothing to do
  purge(context, named);
}

// Takes it out of its fallback's family, so that pumps do not slow down over time. A reader that is
// on `named` just now still finds the rest of the list through it.
void NamedThreads::unlink(NamedState& named) noexcept {
  const std::lock_guard lock{mutex_};
  if (named.fallback_ == nullptr || named.first_dependant_.load(seq_cst) != nullptr) return;
  Atomic<NamedState*>* link = &named.fallback_->first_dependant_;
  while (link->load(seq_cst) != &named) link = &link->load(seq_cst)->next_sibling_;
  link->store(named.next_sibling_.load(seq_cst), seq_cst);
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
