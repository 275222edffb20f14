#pragma once

#include <cstddef>
#include <cstdint>

#include "sync/mpsc_queue.hpp"
#include "takt/detail/body.hpp"
#include "takt/detail/label.hpp"
#include "task/node.hpp"

namespace takt::detail {

/// A small posted command is an inline record: the task's identity, then its callable. The record's
/// flag says whether that identity is a call site or a name. Every other command is a pointer
/// record, which points to a node.
using CommandList = MpscQueue<BodyType, Node>;

inline constexpr std::size_t identity_cells =
    round_up(sizeof(Label::Identity), BodyType::word) / BodyType::word;
static_assert(alignof(Label::Identity) <= BodyType::word);

inline std::size_t cells_of(const BodyType& body) noexcept {
  static_assert(sizeof(CommandList::Cell) == BodyType::word);
  return identity_cells + body.plain_words;
}

/// Whether a callable can lie in the queue itself. The consumer waits for an inline record that is
/// being written, so writing one must be quick, and must not fail.
inline bool fits_inline(const BodyType& body) noexcept { return body.plain_words != 0; }

/// The contents of an inline record.
class Command {
 public:
  explicit Command(CommandList::Cell* contents) noexcept : contents_(contents) {}

  void write(Label::Identity identity, Body body) const noexcept {
    ::new (contents_) Label::Identity(identity);
    body.construct(storage());
  }

  [[nodiscard]] Label::Identity identity() const noexcept {
    return stored<Label::Identity>(reinterpret_cast<std::byte*>(contents_));
  }
  [[nodiscard]] std::byte* storage() const noexcept {
    return reinterpret_cast<std::byte*>(contents_ + identity_cells);
  }

 private:
  CommandList::Cell* contents_;
};

}  // namespace takt::detail
