#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <new>
#include <type_traits>
#include <utility>

#include "takt/detail/function_ref.hpp"
#include "takt/detail/node_pointer.hpp"

namespace takt::detail {

constexpr std::size_t round_up(std::size_t size, std::size_t alignment) noexcept {
  return (size + alignment - 1) & ~(alignment - 1);
}

/// How the compiled core handles one type of callable. Its storage holds the result first, so that
/// a `Task<T>` can find it, then the callable, and last any count of the result's readers.
struct BodyType {
  void (*construct)(std::byte* storage, void* source);
  /// Calls the callable and destroys it, even if it throws.
  void (*run)(std::byte* storage);
  /// Destroys a callable that never ran.
  void (*discard)(std::byte* storage) noexcept;
  /// Null where there is nothing to destroy.
  void (*destroy_result)(std::byte* storage) noexcept;
  std::size_t size;
  std::size_t alignment;
  /// Its size in words, if it is *plain*: small, aligned to no more than a word, and constructed
  /// without throwing. Otherwise 0. Nearly all are plain, and take a shorter way into the core.
  std::uint8_t plain_words = 0;

  static constexpr std::size_t word = sizeof(std::uintptr_t);
  static constexpr std::size_t largest_plain = 256;

  /// Where its storage begins in a block that starts with a `Header`.
  template <class Header>
  [[nodiscard]] std::size_t offset_after() const noexcept {
    if (alignment <= alignof(Header)) [[likely]] {
      return sizeof(Header);
    }
    return round_up(sizeof(Header), alignment);
  }
};

/// A callable on its way into the scheduler's memory.
struct Body {
  const BodyType* type;
  void* source;

  void construct(std::byte* storage) const { type->construct(storage, source); }
};

template <class T>
T& stored(std::byte* storage) noexcept {
  return *std::launder(reinterpret_cast<T*>(storage));
}

template <class T>
void destroy_stored(std::byte* storage) noexcept {
  stored<T>(storage).~T();
}

template <class Result>
struct ResultLayout {
  static constexpr std::size_t size = sizeof(Result);
  static constexpr std::size_t alignment = alignof(Result);
  static constexpr void (*destroy)(std::byte*) noexcept = std::is_trivially_destructible_v<Result>
                                                              ? nullptr
                                                              : &destroy_stored<Result>;
};

template <>
struct ResultLayout<void> {
  static constexpr std::size_t size = 0;
  static constexpr std::size_t alignment = 1;
  static constexpr void (*destroy)(std::byte*) noexcept = nullptr;
};

/// The same facts as a value, for a result that is stored apart from any callable.
struct ResultType {
  std::size_t size;
  std::size_t alignment;
  void (*destroy)(std::byte*) noexcept;
};

template <class Result>
inline constexpr ResultType result_type{ResultLayout<Result>::size, ResultLayout<Result>::alignment,
                                        ResultLayout<Result>::destroy};

/// The `BodyType` of a callable that arrives as `Source&&`. A `void` result drops what it returns.
template <class Source, class Result>
struct BodyOf {
  using Fn = std::decay_t<Source>;
  using Layout = ResultLayout<Result>;
  static constexpr std::size_t offset = round_up(Layout::size, alignof(Fn));
  static constexpr std::size_t end_of_fn = offset + sizeof(Fn);
  // The count outlasts a failure, whose exception is stored over the result and the callable.
  static constexpr std::size_t readers_offset =
      round_up(end_of_fn > sizeof(std::exception_ptr) ? end_of_fn : sizeof(std::exception_ptr),
               BodyType::word);

  static void construct(std::byte* storage, void* source) {
    ::new (static_cast<void*>(storage + offset))
        Fn(std::forward<Source>(*static_cast<std::remove_reference_t<Source>*>(source)));
    if constexpr (CountsReaders<Result>) construct_reader_count(storage + readers_offset);
  }

  static void discard(std::byte* storage) noexcept { destroy_stored<Fn>(storage + offset); }

  static void run(std::byte* storage) {
    struct Discard {  // NOLINT(*-special-member-functions): an aggregate that is never copied
      std::byte* storage;
      ~Discard() { discard(storage); }
    } const at_exit{storage};
    if constexpr (std::is_void_v<Result>) {
      static_cast<void>(stored<Fn>(storage + offset)());
    } else {
      ::new (static_cast<void*>(storage)) Result(stored<Fn>(storage + offset)());
    }
  }

  static constexpr std::size_t size =
      CountsReaders<Result> ? readers_offset + BodyType::word : end_of_fn;
  static constexpr std::size_t alignment = alignof(Fn) > Layout::alignment ? alignof(Fn)
                                                                           : Layout::alignment;
  static constexpr bool is_plain = size <= BodyType::largest_plain && alignment <= BodyType::word &&
                                   std::is_nothrow_constructible_v<Fn, Source>;

  static constexpr BodyType type{
      .construct = &construct,
      .run = &run,
      .discard = &discard,
      .destroy_result = Layout::destroy,
      .size = size,
      .alignment = alignment,
      .plain_words = is_plain ? round_up(size, BodyType::word) / BodyType::word : 0};
};

/// Turns a function into a pointer, and passes any other callable through.
template <class F>
decltype(auto) as_object(F&& fn) noexcept {
  if constexpr (std::is_function_v<std::remove_reference_t<F>>) {
    return &fn;
  } else {
    return std::forward<F>(fn);
  }
}

/// Describes `fn`, which must outlive the result.
template <class Result, class F>
Body body_of(F&& fn) noexcept {  // NOLINT(*-missing-std-forward): `construct` forwards it
  return {&BodyOf<F, Result>::type, erased_address(fn)};
}

/// Has a name of its own because compilers quote it when they refuse a callable.
template <class F>
concept CallableWithoutArguments = std::is_invocable_v<std::decay_t<F>&>;

/// Exists for any type, or clang would report the missing result instead of the unmet concept.
template <class F>
using ResultOf = std::remove_cvref_t<std::invoke_result_t<
    std::conditional_t<CallableWithoutArguments<F>, std::decay_t<F>&, void (&)()>>>;

}  // namespace takt::detail
