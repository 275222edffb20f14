#include "runtime/roster.hpp"

#include <algorithm>

#include "os/os.hpp"

namespace takt::detail {

void Roster::expect() noexcept {
  const std::lock_guard lock{mutex_};
  ++expected_;
}

void Roster::stop_expecting() noexcept {
  const std::lock_guard lock{mutex_};
  if (--expected_ == 0) complete_.notify_all();
}

void Roster::await_expected() { lock_when_complete(); }

bool Roster::expects_any() {
  const std::lock_guard lock{mutex_};
  return expected_ != 0;
}

void Roster::join(Entry& entry) noexcept {
  const std::lock_guard lock{mutex_};
  entry.info.os_id = os::thread_id();
  entries_.add(entry);
  for (ThreadListener* listener : listeners_) listener->thread_joined(entry.info);
}

void Roster::leave(Entry& entry) noexcept {
  const std::lock_guard lock{mutex_};
  for (ThreadListener* listener : listeners_) listener->thread_leaving(entry.info);
  entries_.remove(entry);
}

std::vector<ThreadInfo> Roster::threads() {
  const auto lock = lock_when_complete();
  std::vector<ThreadInfo> result;
  for (Entry* at = entries_.newest(); at != nullptr; at = LinkedList<Entry>::older(*at)) {
    result.push_back(at->info);
  }
  std::ranges::sort(result, {}, &ThreadInfo::index);
  return result;
}

void Roster::add(ThreadListener& listener) {
  const auto lock = lock_when_complete();
  listeners_.push_back(&listener);
  for (Entry* at = entries_.newest(); at != nullptr; at = LinkedList<Entry>::older(*at)) {
    listener.thread_joined(at->info);
  }
}

void Roster::remove(ThreadListener& listener) noexcept {
  const std::lock_guard lock{mutex_};
  std::erase(listeners_, &listener);
}

std::unique_lock<std::mutex> Roster::lock_when_complete() {
  std::unique_lock lock{mutex_};
  complete_.wait(lock, [this] { return expected_ == 0; });
  return lock;
}

}  // namespace takt::detail
