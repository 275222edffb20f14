#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace takt::detail {

/// The address of `object`, even if its type overloads `&`. Saves every user parsing `<memory>`.
template <class T>
void* erased_address(T& object) noexcept {
  return const_cast<char*>(&reinterpret_cast<const volatile char&>(object));
}

template <class Signature>
class FunctionRef;

/// A borrowed function object: two words, and no allocation.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class F>
    requires(!std::same_as<std::remove_cvref_t<F>, FunctionRef> && std::invocable<F&, Args...>)
  FunctionRef(F&& fn) noexcept  // NOLINT(google-explicit-constructor, *-missing-std-forward)
      : object_(erased_address(fn)), call_([](void* object, Args... args) {
          return static_cast<Result>(
              (*static_cast<std::remove_reference_t<F>*>(object))(std::forward<Args>(args)...));
        }) {}

  Result operator()(Args... args) const { return call_(object_, std::forward<Args>(args)...); }

  [[nodiscard]] const void* object() const noexcept { return object_; }
  /// The same for all function objects of one type.
  [[nodiscard]] std::uintptr_t type_id() const noexcept {
    return reinterpret_cast<std::uintptr_t>(call_);
  }

 private:
  void* object_;
  Result (*call_)(void*, Args...);
};

}  // namespace takt::detail
