#pragma once

// A node's *readers* are the handles through which its result can be read: each `Task<T>`, but no
// `Task<>`, and so none of the handles that takt holds itself. Only the last reader may move the
// result out. A result that is no cheaper to move than to copy has no count of readers.

#include <cstddef>
#include <cstdint>
#include <type_traits>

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
/// Says whether that was the last reader.
TAKT_API bool drop_reader(Node& node) noexcept;
[[nodiscard]] TAKT_API bool has_one_reader(Node& node) noexcept;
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

  /// Says whether this handle was the last reader.
  bool stop_reading() noexcept {
    if (!is_reader()) return false;
    word_ &= ~reader_bit;
    return drop_reader(**this);
  }

 private:
  static constexpr std::uintptr_t reader_bit = 1;
  std::uintptr_t word_ = 0;
};

}  // namespace takt::detail
