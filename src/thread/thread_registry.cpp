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
  const auto lock = lock_list();
  if (--expected_ == 0) complete_.notify_all();
}

void ThreadRegistry::await_expected() { lock_when_complete(); }

bool ThreadRegistry::expects_any() {
  const std::lock_guard lock{mutex_};
  return expected_ != 0;
}

void ThreadRegistry::join(Entry& entry, Context& context) noexcept {
  arrive(entry, context);
  finish_joining(entry);
}

void ThreadRegistry::join_without_waiting(Entry& entry, Context& context) noexcept {
  arrive(entry, context);
  if (observer_ != nullptr || has_listeners_.load(seq_cst)) finish_joining(entry);
}

void ThreadRegistry::arrive(Entry& entry, Context& context) noexcept {
  entry.arriving_os_id = os::thread_id();
  entry.arrived_before = arrivals_.load(seq_cst);
  while (!arrivals_.compare_exchange_weak(entry.arrived_before, &entry, seq_cst)) {
  }
  context.identity.info.store(&entry.info, seq_cst);
}

void ThreadRegistry::finish_joining(Entry& entry) noexcept {
  lock_list();
  if (observer_ != nullptr) observer_->on_thread_join(entry.info);
}

std::unique_lock<std::mutex> ThreadRegistry::lock_list() noexcept {
  std::unique_lock lock{mutex_};
  admit_arrivals();
  return lock;
}

void ThreadRegistry::admit_arrivals() noexcept {
  for (Entry* rest = arrivals_.exchange(nullptr, seq_cst); rest != nullptr;) {
    Entry& entry = *std::exchange(rest, rest->arrived_before);
    if (!std::exchange(entry.has_joined, true))
      entry.joined_before = std::exchange(last_to_join_, &entry);
    entry.info.os_id = entry.arriving_os_id;
    entries_.add(entry);
    for (ThreadListener* listener : listeners_) listener->thread_joined(entry.info);
  }
}

void ThreadRegistry::leave(Entry& entry) noexcept {
  if (observer_ != nullptr) observer_->on_thread_leave(entry.info);
  const auto lock = lock_list();
  for (ThreadListener* listener : listeners_) listener->thread_leaving(entry.info);
  entries_.remove(entry);
}

void ThreadRegistry::reassign(Entry& entry, std::string name, int index) noexcept {
  const auto lock = lock_list();
  if (entry.has_joined) {
    contexts_->for_each([&entry](Context& context) {
      const ThreadInfo* old = &entry.info;
      context.identity.info.compare_exchange_strong(old, nullptr, seq_cst);
    });
  }
  entry.info = {.name = std::move(name), .role = ThreadRole::named, .index = index};
}

void ThreadRegistry::withdraw_index(Entry& entry) noexcept {
  const auto lock = lock_list();
  entry.info.index = no_index;
}

std::optional<ThreadInfo> ThreadRegistry::info_of(const Context& context) {
  const auto lock = lock_list();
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
  const auto lock = lock_list();
  std::vector<ThreadInfo> result;
  for (Entry* at = last_to_join_; at != nullptr; at = at->joined_before) {
    if (at->info.index != no_index) result.push_back(at->info);
  }
  return result;
}

void ThreadRegistry::add(ThreadListener& listener) {
  const auto lock = lock_when_complete();
  has_listeners_.store(true, seq_cst);
  admit_arrivals();
  listeners_.push_back(&listener);
  for (Entry* at = entries_.newest(); at != nullptr; at = LinkedList<Entry>::older(*at)) {
    listener.thread_joined(at->info);
  }
}

void ThreadRegistry::remove(ThreadListener& listener) noexcept {
  const auto lock = lock_list();
  std::erase(listeners_, &listener);
  has_listeners_.store(!listeners_.empty(), seq_cst);
}

std::unique_lock<std::mutex> ThreadRegistry::lock_when_complete() {
  if (Context* const caller = contexts_->find()) {
    caller->yield_until([this] { return !expects_any(); });
  }
  std::unique_lock lock{mutex_};
  complete_.wait(lock, [this] { return expected_ == 0; });
  admit_arrivals();
  return lock;
}

}  // namespace takt::detail
