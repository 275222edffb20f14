#pragma once

#include <cstddef>
#include <cstdint>

#include "takt/detail/function_ref.hpp"
#include "task/activation_node.hpp"
#include "task/node.hpp"
#include "task/payload.hpp"
#include "task/reader_count.hpp"

namespace takt::detail {

/// What the layers below dependency/group.hpp need of a `Group`.
class alignas(cache_line) GroupBase {
 public:
  GroupBase(const GroupBase&) = delete;
  GroupBase& operator=(const GroupBase&) = delete;

  static GroupBase& of(Node& node) noexcept { return Payload<GroupBase>::of(node); }

  [[nodiscard]] Node& node() const noexcept { return *node_; }
  /// The published activations of its jobs.
  [[nodiscard]] virtual ActivationList& running() noexcept = 0;

  /// Counts `parts` as finished.
  virtual void subtract(Context& context, std::size_t parts) noexcept = 0;
  virtual void cancel_members(Context& context) noexcept = 0;
  /// Holds a lock meanwhile, so `visit` may retain the member's task.
  virtual void for_each_member(FunctionRef<void(Node&)> visit) = 0;

  /// Null if it has no result.
  virtual ReaderCount* readers() noexcept { return nullptr; }

  /// For a coroutine: how many handles it has to the task that it awaits.
  [[nodiscard]] virtual std::uint32_t handles_to_awaited() const noexcept { return 0; }

 protected:
  explicit GroupBase(Node& node) noexcept : node_(&node) {}
  ~GroupBase() = default;

 private:
  Node* node_;
};

}  // namespace takt::detail
