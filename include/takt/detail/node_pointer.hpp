#pragma once

// A node's *readers* are the handles through which its result can be read: each `Task<T>`, but no
// `Task<>`, and so none of the handles that takt holds itself. Only the last reader may move the
// result out. A result that is no cheaper to move than to copy has no count of readers.

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "takt/detail/export.hpp"

namespace takt::detail {

class Node;

template <class Result>
concept CountsReaders =
    !std::is_void_v<Result> && !(std::is_trivially_copy_constructible_v<Result> &&
                                 std::is_trivially_move_constructible_v<Result>);

/// Makes a count of one reader in the word at `place`.
TAKT_API void construct_reader_count(std::byte* place) noexcept;
TAKT_API void add_reader(Node& node) noexcept;
TAKT_API void drop_reader(Node& node) noexcept;
/// Whether the caller was the only reader. If so, it is none any more, and may move the result out.
[[nodiscard]] TAKT_API bool take_result(Node& node) noexcept;
/// The same, but the caller is no reader any more in either case.
[[nodiscard]] TAKT_API bool take_result_or_drop_reader(Node& node) noexcept;
/// Throws the `Error` for a result that can be neither moved out nor copied.
[[noreturn]] TAKT_API void refuse_shared_result(Node& node);

/// A handle's pointer to its node. The lowest bit says whether the handle is counted as a reader.
/// The handle's type cannot say so: a `Task<T>` may be moved from through a `Task<>&&`.
class NodePointer {
 public:
  NodePointer() = default;
  NodePointer(Node* node) noexcept  // NOLINT(*-explicit-*)
      : word_(reinterpret_cast<std::uintptr_t>(node)) {}

  operator Node*() const noexcept {  // NOLINT(*-explicit-*)
    return reinterpret_cast<Node*>(word_ & ~reader_bit);
  }

  [[nodiscard]] bool is_reader() const noexcept { return (word_ & reader_bit) != 0; }
  /// The node's count must include this handle already.
  void mark_as_reader() noexcept { word_ |= reader_bit; }

  void stop_reading() noexcept {
    if (unmark()) drop_reader(**this);
  }

  /// Whether this handle was the only reader. It is then none any more.
  [[nodiscard]] bool take_result() noexcept {
    return is_reader() && detail::take_result(**this) && unmark();
  }
  /// The same, but it stops reading in either case.
  [[nodiscard]] bool take_result_or_stop_reading() noexcept {
    return unmark() && take_result_or_drop_reader(**this);
  }

 private:
  static constexpr std::uintptr_t reader_bit = 1;

  bool unmark() noexcept { return (std::exchange(word_, word_ & ~reader_bit) & reader_bit) != 0; }

  std::uintptr_t word_ = 0;
};

}  // namespace takt::detail
