#pragma once

// Whether copying a type would compile. `std::is_copy_constructible` only says that a copy
// constructor is declared, which `std::vector<std::unique_ptr<T>>` does too. So this also looks at
// the parts of containers, tuples, variants and aggregates. It has to take any other class at its
// word, since the language cannot look at private members.

#include <cstddef>
#include <exception>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace takt::detail {

template <class T>
concept Immovable = !std::is_move_constructible_v<T> && !std::is_copy_constructible_v<T>;

template <class T>
concept Iterable = requires(T& range) { range.begin(); } || requires(T& range) { begin(range); };

/// `Outer` are the types that `T` was found inside. They end the search in a recursive type.
template <class T, class... Outer>
constexpr bool can_copy() noexcept;

template <class... Parts>
struct PartList {
  template <class... Outer>
  static constexpr bool can_copy_all() noexcept {
    return (can_copy<std::remove_cv_t<Parts>, Outer...>() && ...);
  }
};

// These match derived classes too. They are never called.
template <class Value>
PartList<Value> parts_of(const std::optional<Value>*);
template <class First, class Second>
PartList<First, Second> parts_of(const std::pair<First, Second>*);
template <class... Elements>
PartList<Elements...> parts_of(const std::tuple<Elements...>*);
template <class... Alternatives>
PartList<Alternatives...> parts_of(const std::variant<Alternatives...>*);

/// For a member of an aggregate that claims to be copyable. g++ says that no anonymous union is.
template <class Member, class... Outer>
inline constexpr bool can_copy_member =
    std::is_union_v<Member> || can_copy<std::remove_cv_t<Member>, Outer...>();

// Nothing calls the conversions below, but clang wants them defined for a type without linkage.

/// Stands for the initialiser of any member of an aggregate.
struct AnyMember {
  template <class Member>
  operator Member() const&& noexcept {
    std::terminate();
  }
  template <class Member>
  operator Member&() const& noexcept {
    std::terminate();
  }
};

/// Like `AnyMember`, but is declared to throw if the member cannot be copied.
template <class... Outer>
struct NothrowIfCopyable {
  template <class Member>
  operator Member() const&& noexcept(can_copy_member<Member, Outer...>) {
    std::terminate();
  }
  template <class Member>
  operator Member&() const& noexcept {
    std::terminate();
  }
};

/// Stands for the initialiser of a member that can be copied.
// NOLINTBEGIN(*-use-constraints): clang mistakes a nested use of a constraint here for a cycle
template <class... Outer>
class CopyableMember {
  // If this were absent or deleted, the compiler would go on to try the member's own first member.
  template <class Member, std::enable_if_t<!can_copy_member<Member, Outer...>, int> = 0>
  operator Member() const&& {
    std::terminate();
  }

 public:
  template <class Member, std::enable_if_t<can_copy_member<Member, Outer...>, int> = 0>
  operator Member() const&& {
    std::terminate();
  }
  template <class Member>
  operator Member&() const& {
    std::terminate();
  }
};
// NOLINTEND(*-use-constraints)

/// Never called. Given a constant instead, g++ would instantiate the members' constructors.
template <class Initializer, std::size_t Index>
Initializer initializer() noexcept;

template <class Aggregate, class Initializer, std::size_t... Index>
constexpr bool accepts(std::index_sequence<Index...> /*members*/) noexcept {
  return requires { Aggregate{initializer<Initializer, Index>()...}; };
}

template <class Aggregate, class Initializer, std::size_t... Index>
constexpr bool accepts_without_throwing(std::index_sequence<Index...> /*members*/) noexcept {
  return requires {
    {
      Aggregate { initializer<Initializer, Index>()... }
    } noexcept;
  };
}

/// How many members an aggregate has, where each element of an array counts as one.
template <class Aggregate>
class MemberCount {
  // Larger limits see further into a large aggregate, and take longer to compile.
  static constexpr std::size_t most_required = 64;
  static constexpr std::size_t largest_step = 1024;

  template <std::size_t Count>
  static constexpr bool fits = accepts<Aggregate, AnyMember>(std::make_index_sequence<Count>{});

  // Too few initialisers fail too, if they leave out a member that has no default constructor.
  template <std::size_t Count>
  static constexpr std::size_t search_from() noexcept {
    if constexpr (fits<Count>) {
      return grow<Count, 1>();
    } else if constexpr (Count < most_required) {
      return search_from<Count + 1>();
    } else {
      return 0;
    }
  }

  // `Count` initialisers fit. The step doubles while more fit, and starts again at 1 if not.
  template <std::size_t Count, std::size_t Step>
  static constexpr std::size_t grow() noexcept {
    if constexpr (Step > largest_step) {
      return Count;
    } else if constexpr (fits<Count + Step>) {
      return grow<Count + Step, 2 * Step>();
    } else {
      return grow<Count, Step == 1 ? 2 * largest_step : 1>();
    }
  }

 public:
  /// Gives 0 if the count cannot be found.
  static constexpr std::size_t find() noexcept { return search_from<0>(); }
};

template <class T, class... Outer>
constexpr bool can_copy_parts() noexcept {
  if constexpr (std::is_aggregate_v<T>) {
    // Each test sees what the other misses. A variant accepts a `CopyableMember` as its one
    // copyable alternative, and a member such as `std::any` may throw whatever it is made from.
    constexpr std::make_index_sequence<MemberCount<T>::find()> members;
    return members.size() == 0 || (accepts<T, CopyableMember<Outer...>>(members) &&
                                   accepts_without_throwing<T, NothrowIfCopyable<Outer...>>(
                                       members) == accepts_without_throwing<T, AnyMember>(members));
  } else if constexpr (requires(const T* whole) { detail::parts_of(whole); }) {
    return decltype(detail::parts_of(std::declval<const T*>()))::template can_copy_all<Outer...>();
  } else if constexpr (requires { typename T::value_type; } &&
                       (Iterable<T> ||
                        requires { typename T::container_type; } ||    // a stack or queue
                        requires { typename T::unexpected_type; })) {  // std::expected
    return PartList<typename T::value_type>::template can_copy_all<Outer...>();
  } else {
    return true;
  }
}

template <class T, class... Outer>
constexpr bool can_copy() noexcept {
  if constexpr ((std::is_same_v<T, Outer> || ...) || !requires { sizeof(T); }) {
    return true;  // it is being looked at already, or is incomplete and has nothing to look at
  } else if constexpr (std::is_array_v<T>) {
    return can_copy<std::remove_cv_t<std::remove_all_extents_t<T>>, Outer...>();
  } else if constexpr (!std::is_copy_constructible_v<T> ||
                       std::is_trivially_copy_constructible_v<T>) {
    return std::is_copy_constructible_v<T>;
  } else {
    return can_copy_parts<T, T, Outer...>();
  }
}

}  // namespace takt::detail
