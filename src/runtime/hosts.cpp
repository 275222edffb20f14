#include "runtime/hosts.hpp"

#include <utility>

#include "runtime/errors.hpp"
#include "runtime/host.hpp"
#include "runtime/runtime.hpp"

namespace takt::detail {

Hosts::~Hosts() {
  for (Host* at = newest_.load(seq_cst); at != nullptr;) delete std::exchange(at, at->older_);
}

Host& Hosts::add(std::string_view name, NamedThreadOptions options) {
  Context& context = runtime_->context();
  Host* const fallback = options.fallback != nullptr ? &Access::impl(*options.fallback) : nullptr;
  if (fallback != nullptr && &fallback->runtime() != runtime_) {
    raise("the fallback of named thread \"" + std::string{name} +
          "\" belongs to another scheduler");
  }
  std::unique_lock lock{mutex_};
  auto* const host = new Host(*runtime_, name, index_limit(), fallback, std::move(options));
  index_limit_.fetch_add(1, seq_cst);
  host->older_ = newest_.load(seq_cst);
  newest_.store(host, seq_cst);
  if (fallback != nullptr) {
    host->next_sibling_.store(fallback->first_dependant_.load(seq_cst), seq_cst);
    fallback->first_dependant_.store(host, seq_cst);
  }
  lock.unlock();
  if (runtime_->is_cancelling()) host->close(context);
  if (runtime_->workers().count() == 0) runtime_->arm_pool_bell();  // for its wake hook
  return *host;
}

// A reader that is on `host` just now still finds the rest of the list through it.
void Hosts::unlink(Host& host) noexcept {
  const std::lock_guard lock{mutex_};
  if (host.fallback_ == nullptr || host.first_dependant_.load(seq_cst) != nullptr) return;
  Atomic<Host*>* link = &host.fallback_->first_dependant_;
  while (link->load(seq_cst) != &host) link = &link->load(seq_cst)->next_sibling_;
  link->store(host.next_sibling_.load(seq_cst), seq_cst);
}

void Hosts::for_each(FunctionRef<void(Host&)> visit) const {
  for (Host* at = newest_.load(seq_cst); at != nullptr; at = at->older_) visit(*at);
}

bool Hosts::close(Context& context, FunctionRef<bool(const Host&)> which) const noexcept {
  bool any = false;
  for_each([&](Host& host) {
    if (host.is_closed() || !which(host)) return;
    host.close(context);
    any = true;
  });
  return any;
}

void Hosts::call_wake_hooks() const noexcept {
  for_each([](Host& host) { host.call_wake_hook(); });
}

void Hosts::join() const noexcept {
  for_each([](Host& host) { host.thread().join(); });
}

void Hosts::shrink(Context& context) const noexcept {
  for_each([&context](Host& host) {
    for (Port& port : host.ports()) port.queue().shrink(context.heap);
  });
}

}  // namespace takt::detail
