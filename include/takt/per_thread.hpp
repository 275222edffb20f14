#pragma once

#include "takt/detail/push_macros.hpp"

#include <concepts>
#include <cstddef>
#include <functional>
#include <iterator>
#include <type_traits>
#include <utility>

#include "takt/detail/per_thread_table.hpp"

namespace takt {

/// A `T` for each thread that asks for one: an accumulator or scratch data that needs no lock.
///
/// It serves every thread alike, including one that runs tasks only while it waits. No two objects
/// share a cache line. An object outlives its thread, and passes as it is to a later one, so
/// threads that come and go do not add to their number. All are destroyed with the `PerThread`.
template <std::destructible T>
  requires std::is_object_v<T>
class PerThread {
  struct Entry : detail::PerThreadEntry {
    alignas(64) alignas(T) T value;
  };

  /// Goes through the objects.
  template <class Value>
  class Iterator {
   public:
    /// @cond
    using iterator_category = std::forward_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(detail::PerThreadEntry* at) noexcept : at_(at) {}

    Value& operator*() const noexcept { return static_cast<Entry*>(at_)->value; }
    Iterator& operator++() noexcept {
      at_ = at_->next;
      return *this;
    }
    Iterator operator++(int) noexcept { return Iterator{std::exchange(at_, at_->next)}; }
    bool operator==(const Iterator&) const = default;
    /// @endcond

   private:
    detail::PerThreadEntry* at_ = nullptr;
  };

 public:
  /// Each object starts as `T()`, so a number starts as 0.
  explicit PerThread(Scheduler& scheduler)
    requires std::default_initializable<T>
      : PerThread(scheduler, [] { return T(); }) {}
  /// Each object starts as `make()`. The thread that needs the object calls that, so several
  /// threads may call it at once.
  PerThread(Scheduler& scheduler, std::function<T()> make)
      : table_(scheduler), make_(std::move(make)) {}
  /// Destroys the objects. No task may still be using them.
  ~PerThread() {
    for (detail::PerThreadEntry* at = table_.first(); at != nullptr;)
      delete static_cast<Entry*>(std::exchange(at, at->next));
  }

  PerThread(const PerThread&) = delete;
  PerThread& operator=(const PerThread&) = delete;

  /// The calling thread's object. Only a thread's first call may allocate or take a lock.
  ///
  /// A wait, a loop or a `join` may run other tasks on the calling thread, and those get the same
  /// object. After a `co_await`, the reference may be to another thread's object.
  [[nodiscard]] T& local() {
    detail::PerThreadEntry*& mine = table_.mine();
    if (mine == nullptr) [[unlikely]] {
      create(mine);
    }
    return static_cast<Entry*>(mine)->value;
  }

  /// The objects that exist so far, in no fixed order. Other threads may call `local` meanwhile,
  /// but reading an object that a running task writes is a data race, unless it is atomic.
  [[nodiscard]] Iterator<T> begin() noexcept { return Iterator<T>{table_.first()}; }
  /// @overload
  [[nodiscard]] Iterator<const T> begin() const noexcept {
    return Iterator<const T>{table_.first()};
  }
  /// The end of those objects.
  [[nodiscard]] Iterator<T> end() noexcept { return {}; }
  /// @overload
  [[nodiscard]] Iterator<const T> end() const noexcept { return {}; }

 private:
  void create(detail::PerThreadEntry*& mine) {
    auto* const entry = new Entry{{}, make_()};
    // If `make_` waited, a task that ran meanwhile may have created this thread's object already.
    if (mine != nullptr) {
      delete entry;
      return;
    }
    mine = entry;
    table_.add(*entry);
  }

  detail::PerThreadTable table_;
  std::function<T()> make_;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
