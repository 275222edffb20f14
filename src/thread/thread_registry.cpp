#include "thread/thread_registry.hpp"

#include <algorithm>
#include <utility>

#include "os/os.hpp"
#include "takt/observer.hpp"

namespace takt::detail {

void ThreadRegistry::expect() noexcept {
  const std::lock_guard lock{mutex_};
  ++expected_;
}

void ThreadRegistry::stop_expecting() noexcept {
  const std::lock_guard lock{mutex_};
  if (--expected_ == 0) complete_.notify_all();
}

void ThreadRegistry::await_expected() { lock_when_complete(); }

bool ThreadRegistry::expects_any() {
  const std::lock_guard lock{mutex_};
  return expected_ != 0;
}

void ThreadRegistry::join(Entry& entry, Context& context) noexcept {
  context.identity.info.store(&entry.info, seq_cst);
  std::unique_lock lock{mutex_};
  if (!std::exchange(entry.has_joined, true))
    entry.joined_before = std::exchange(last_to_join_, &entry);
  entry.info.os_id = os::thread_id();
  entries_.add(entry);
  for (ThreadListener* listener : listeners_) listener->thread_joined(entry.info);
  lock.unlock();
  if (observer_ != nullptr) observer_->on_thread_join(entry.info);
}

void ThreadRegistry::leave(Entry& entry) noexcept {
  if (observer_ != nullptr) observer_->on_thread_leave(entry.info);
  const std::lock_guard lock{mutex_};
  for (ThreadListener* listener : listeners_) listener->thread_leaving(entry.info);
  entries_.remove(entry);
}

void ThreadRegistry::reassign(Entry& entry, std::string name, int index) noexcept {
  const std::lock_guard lock{mutex_};
  if (entry.has_joined) {
    contexts_->for_each([&entry](Context& context) {
      const ThreadInfo* old = &entry.info;
      context.identity.info.compare_exchange_strong(old, nullptr, seq_cst);
    });
  }
  entry.info = {.name = std::move(name), .role = ThreadRole::named, .index = index};
}

void ThreadRegistry::withdraw_index(Entry& entry) noexcept {
  const std::lock_guard lock{mutex_};
  entry.info.index = no_index;
}

std::optional<ThreadInfo> ThreadRegistry::info_of(const Context& context) {
  const std::lock_guard lock{mutex_};
  const ThreadInfo* const info = context.identity.info.load(seq_cst);
  return info != nullptr && info->index != no_index ? std::optional{*info} : std::nullopt;
}

std::vector<ThreadInfo> ThreadRegistry::threads() {
  const auto lock = lock_when_complete();
  std::vector<ThreadInfo> result;
  for (Entry* at = entries_.newest(); at != nullptr; at = LinkedList<Entry>::older(*at)) {
    result.push_back(at->info);
  }
  std::ranges::sort(result, {}, &ThreadInfo::index);
  return result;
}

std::vector<ThreadInfo> ThreadRegistry::everyone() {
  const std::lock_guard lock{mutex_};
  std::vector<ThreadInfo> result;
  for (Entry* at = last_to_join_; at != nullptr; at = at->joined_before) {
    if (at->info.index != no_index) result.push_back(at->info);
  }
  return result;
}

void ThreadRegistry::add(ThreadListener& listener) {
  const auto lock = lock_when_complete();
  listeners_.push_back(&listener);
  for (Entry* at = entries_.newest(); at != nullptr; at = LinkedList<Entry>::older(*at)) {
    listener.thread_joined(at->info);
  }
}

void ThreadRegistry::remove(ThreadListener& listener) noexcept {
  const std::lock_guard lock{mutex_};
  std::erase(listeners_, &listener);
}

std::unique_lock<std::mutex> ThreadRegistry::lock_when_complete() {
  if (Context* const caller = contexts_->find()) {
    caller->yield_until([this] { return !expects_any(); });
  }
  std::unique_lock lock{mutex_};
  complete_.wait(lock, [this] { return expected_ == 0; });
  return lock;
}

}  // namespace takt::detail
