#pragma once

#include "takt/detail/export.hpp"

namespace takt {
class Scheduler;
}  // namespace takt

namespace takt::detail {

/// The base of each object that a `PerThreadTable` lists.
struct PerThreadEntry {
  PerThreadEntry* next = nullptr;
};

/// The part of a `PerThread` that does not depend on its type. It does not own the entries.
class TAKT_API PerThreadTable {
 public:
  explicit PerThreadTable(Scheduler& scheduler);
  ~PerThreadTable();
  PerThreadTable(const PerThreadTable&) = delete;
  PerThreadTable& operator=(const PerThreadTable&) = delete;

  /// Where the calling thread keeps its entry, which is null at first. The place never moves.
  [[nodiscard]] PerThreadEntry*& mine();
  /// Puts `entry` at the front of the list.
  void add(PerThreadEntry& entry) noexcept;
  /// The front of the list.
  [[nodiscard]] PerThreadEntry* first() const noexcept;

 private:
  struct Impl;
  Impl* impl_;
};

}  // namespace takt::detail
