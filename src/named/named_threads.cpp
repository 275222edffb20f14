#include "named/named_threads.hpp"

#include <utility>

#include "base/errors.hpp"
#include "core/runtime.hpp"
#include "named/named_state.hpp"

namespace takt::detail {

NamedThreads::~NamedThreads() {
  for (NamedState* at = newest_.load(seq_cst); at != nullptr;) delete std::exchange(at, at->older_);
}

NamedState& NamedThreads::add(std::string_view name, NamedThreadOptions options) {
  Context& context = runtime_->context();
  NamedState* const fallback =
      options.fallback != nullptr ? &Access::impl(*options.fallback) : nullptr;
  if (fallback != nullptr && &fallback->runtime() != runtime_) {
    raise("the fallback of named thread \"" + std::string{name} +
          "\" belongs to another scheduler");
  }
  std::unique_lock lock{mutex_};
  auto* const named = new NamedState(*runtime_, name, index_limit(), fallback, std::move(options));
  index_limit_.fetch_add(1, seq_cst);
  named->older_ = newest_.load(seq_cst);
  newest_.store(named, seq_cst);
  if (fallback != nullptr) {
    named->next_sibling_.store(fallback->first_dependant_.load(seq_cst), seq_cst);
    fallback->first_dependant_.store(named, seq_cst);
  }
  lock.unlock();
  if (runtime_->is_cancelling()) named->close(context);
  if (runtime_->workers().count() == 0) runtime_->request_pool_wake_up();  // for its wake hook
  return *named;
}

// A reader that is on `named` just now still finds the rest of the list through it.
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
    named.close(context);
    any = true;
  });
  return any;
}

void NamedThreads::call_wake_hooks() const noexcept {
  for_each([](NamedState& named) { named.call_wake_hook(); });
}

void NamedThreads::join() const noexcept {
  for_each([](NamedState& named) { named.thread().join(); });
}

void NamedThreads::shrink(Context& context) const noexcept {
  for_each([&context](NamedState& named) {
    for (NamedQueue& named_queue : named.named_queues()) named_queue.queue().shrink(context.heap);
  });
}

}  // namespace takt::detail
