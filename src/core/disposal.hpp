#pragma once

#include <utility>

#include "task/node.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Held while a thread destroys a callable or a result outside any `Activation`. The *owner* is the
/// task or group that cannot end meanwhile. If the user's destructor destroys a group, this is how
/// the group learns that it must not wait.
class [[nodiscard]] Disposal {
 public:
  /// `owner` may be null.
  Disposal(Context& context, const Node* owner) noexcept
      : context_(context),
        owner_(owner),
        outer_(std::exchange(context.scheduling.disposal, this)) {}
  ~Disposal() { context_.scheduling.disposal = outer_; }
  Disposal(const Disposal&) = delete;
  Disposal& operator=(const Disposal&) = delete;

  [[nodiscard]] const Node* owner() const noexcept { return owner_; }
  [[nodiscard]] const Disposal* outer() const noexcept { return outer_; }

 private:
  Context& context_;
  const Node* owner_;
  const Disposal* outer_;
};

}  // namespace takt::detail
