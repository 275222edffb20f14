#pragma once

#include "takt/detail/push_macros.hpp"

#include <array>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "takt/task.hpp"

namespace takt {

namespace detail {

template <class T>
concept Handle = std::derived_from<std::remove_cvref_t<T>, Task<>>;

template <class R>
concept HandleRange = requires(R& range) {
  { *std::begin(range) } -> Handle;
  std::end(range);
};

template <class R>
concept IndexedHandles = HandleRange<const R> && requires(const R& range) {
  { std::begin(range) } -> std::random_access_iterator;
  requires std::is_reference_v<decltype(*std::begin(range))>;
  std::size(range);
};

inline Node* node_of(const Task<>& task) noexcept { return Access::node(task); }

/// How `after` keeps an argument. It keeps a temporary `Task<T>` as a `Task<>`, which does not stop
/// another handle from moving the result out.
template <class Argument>
struct Kept {
  using Type = Argument;
};
template <class T>
struct Kept<Task<T>> {
  using Type = Task<>;
};

struct AfterTag {};

/// The result of `after(a, b)`. Each of `Tasks` is a reference or an owned handle.
template <class... Tasks>
struct AfterEach : AfterTag {
  std::tuple<Tasks...> tasks;

  static constexpr std::size_t size() noexcept { return sizeof...(Tasks); }
  [[nodiscard]] Node* node(std::size_t index) const noexcept {
    return std::apply(
        [index](const auto&... task) {
          return std::array<Node*, size() + 1>{node_of(task)...}[index];
        },
        tasks);
  }
};

/// The result of `after(range)`. `Range` is a reference or an owned container.
template <class Range>
struct AfterRange : AfterTag {
  Range tasks;

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(std::size(tasks)); }
  [[nodiscard]] Node* node(std::size_t index) const {
    return node_of(std::begin(tasks)[static_cast<std::ptrdiff_t>(index)]);
  }
};

}  // namespace detail

/// What `after` returns.
template <class T>
concept Prerequisites = std::derived_from<T, detail::AfterTag>;

/// Names the tasks and events that must end before another task starts.
///
/// If one of them fails or is cancelled, the dependant does not run, and ends the same way once all
/// of them have ended. Like a view, the result refers to the variables that it was given, and owns
/// the temporaries.
template <detail::Handle... Tasks>
[[nodiscard]] Prerequisites auto after(Tasks&&... tasks) {
  return detail::AfterEach<typename detail::Kept<Tasks>::Type...>{{},
                                                                  {std::forward<Tasks>(tasks)...}};
}

/// Names every task in a range, of at most 16,777,215.
template <detail::HandleRange Range>
[[nodiscard]] Prerequisites auto after(Range&& tasks) {
  if constexpr (detail::IndexedHandles<std::remove_reference_t<Range>>) {
    return detail::AfterRange<Range>{{}, std::forward<Range>(tasks)};
  } else {
    detail::AfterRange<std::vector<Task<>>> copy{};
    for (const auto& task : tasks) copy.tasks.push_back(task);
    return copy;
  }
}

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
