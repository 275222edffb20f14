#pragma once

// Stands in for src/base/atomic.hpp. An atomic keeps its size, as the checker knows it by address.

#include <atomic>
#include <cstddef>
#include <cstring>
#include <type_traits>

#include "checker/checker.hpp"

// The checker records an atomic's accesses itself, and has no use for those to temporaries.
#define UNSEEN [[gnu::no_sanitize_thread]]

namespace takt::detail {

inline constexpr model::Order relaxed = model::Order::relaxed;
inline constexpr model::Order acquire = model::Order::acquire;
inline constexpr model::Order release = model::Order::release;
inline constexpr model::Order acq_rel = model::Order::acq_rel;
inline constexpr model::Order seq_cst = model::Order::seq_cst;

template <class T>
class Atomic {
  using Order = model::Order;
  using Where = model::Where;
  using Word = model::Word;

 public:
  constexpr Atomic() noexcept : Atomic(T{}) {}
  UNSEEN constexpr Atomic(T value) noexcept : value_(value) {
    if (!std::is_constant_evaluated()) model::construct(&value_);
  }

  /// For `os::wait_on` and `os::wake_one`.
  operator const std::atomic<T>&() const noexcept {
    return reinterpret_cast<const std::atomic<T>&>(value_);
  }

  [[nodiscard]] UNSEEN T load(Order order, Where where = Where::current()) const noexcept {
    return value_of(model::load(self(), {"load", order, where}));
  }
  UNSEEN void store(T value, Order order, Where where = Where::current()) noexcept {
    model::store(self(), word_of(value), {"store", order, where});
  }

  UNSEEN T exchange(T value, Order order, Where where = Where::current()) noexcept {
    return update([=](Word) { return word_of(value); }, {"exchange", order, where});
  }
  UNSEEN T fetch_add(T value, Order order, Where where = Where::current()) noexcept {
    return update([=](Word old) { return old + word_of(value); }, {"fetch_add", order, where});
  }
  UNSEEN T fetch_sub(T value, Order order, Where where = Where::current()) noexcept {
    return update([=](Word old) { return old - word_of(value); }, {"fetch_sub", order, where});
  }
  UNSEEN T fetch_and(T value, Order order, Where where = Where::current()) noexcept {
    return update([=](Word old) { return old & word_of(value); }, {"fetch_and", order, where});
  }
  UNSEEN T fetch_or(T value, Order order, Where where = Where::current()) noexcept {
    return update([=](Word old) { return old | word_of(value); }, {"fetch_or", order, where});
  }
  UNSEEN T fetch_xor(T value, Order order, Where where = Where::current()) noexcept {
    return update([=](Word old) { return old ^ word_of(value); }, {"fetch_xor", order, where});
  }

  UNSEEN bool compare_exchange_strong(T& expected, T value, Order order, Order failure,
                                      Where where = Where::current()) noexcept {
    return swap_if(true, expected, value, {"compare_exchange", order, where},
                   {"failure", failure, where});
  }
  UNSEEN bool compare_exchange_strong(T& expected, T value, Order order,
                                      Where where = Where::current()) noexcept {
    const model::Site site{"compare_exchange", order, where};
    return swap_if(true, expected, value, site, site);
  }
  UNSEEN bool compare_exchange_weak(T& expected, T value, Order order, Order failure,
                                    Where where = Where::current()) noexcept {
    return swap_if(is_lucky(), expected, value, {"compare_exchange", order, where},
                   {"failure", failure, where});
  }
  UNSEEN bool compare_exchange_weak(T& expected, T value, Order order,
                                    Where where = Where::current()) noexcept {
    const model::Site site{"compare_exchange", order, where};
    return swap_if(is_lucky(), expected, value, site, site);
  }

 private:
  static constexpr std::size_t size = sizeof(std::atomic<T>);
  static_assert(size <= sizeof(Word));

  UNSEEN static Word word_of(T value) noexcept {
    Word word = 0;
    std::memcpy(&word, static_cast<const void*>(&value), size);
    return word;
  }
  UNSEEN static T value_of(Word word) noexcept {
    T value{};
    std::memcpy(static_cast<void*>(&value), &word, size);
    return value;
  }
  static bool is_lucky() noexcept { return model::choose(16) != 0; }

  [[nodiscard]] UNSEEN model::Variable self() const noexcept { return {&value_, size}; }

  UNSEEN T update(auto change, const model::Site& site) noexcept {
    const Word old = model::begin_update(self());
    model::end_update(self(), word_of(value_of(change(old))), site);
    return value_of(old);
  }

  UNSEEN bool swap_if(bool may_succeed, T& expected, T value, const model::Site& success,
                      const model::Site& failure) noexcept {
    const Word old = model::begin_update(self());
    if (may_succeed && old == word_of(expected)) {
      model::end_update(self(), word_of(value), success);
      return true;
    }
    model::abandon_update(self(), failure);
    expected = value_of(old);
    return false;
  }

  alignas(std::atomic<T>) mutable T value_;
};

inline void full_fence(model::Where where = model::Where::current()) noexcept {
  model::fence({"full_fence", seq_cst, where});
}

struct AfterUpdate {};

inline void full_fence(AfterUpdate /*unused*/,
                       model::Where where = model::Where::current()) noexcept {
  full_fence(where);
}

// The checker runs each thread in program order, which is all that this asks for.
inline void light_fence() noexcept {}

}  // namespace takt::detail

#undef UNSEEN
