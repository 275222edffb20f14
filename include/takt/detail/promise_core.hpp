#pragma once

#include <cstddef>
#include <exception>
#include <utility>

#include "takt/detail/core.hpp"

namespace takt::detail {

/// The part of a `Promise` that does not depend on its type. All its calls but the special members
/// throw `Error` once it has been moved from.
class TAKT_API PromiseCore {
 public:
  PromiseCore(Runtime& runtime, Label label, ResultType type);
  PromiseCore(const PromiseCore& other) noexcept;
  PromiseCore(PromiseCore&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  PromiseCore& operator=(PromiseCore other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~PromiseCore();

  /// The node, with one more handle.
  [[nodiscard]] Node* new_handle(bool is_reader) const;
  /// `construct` makes the value, or else returns or throws an exception.
  [[nodiscard]] bool settle(FunctionRef<std::exception_ptr(std::byte*)> construct) const;
  [[nodiscard]] bool fail(std::exception_ptr error) const;
  [[nodiscard]] bool cancel_requested() const;

 private:
  [[nodiscard]] Node& node() const;

  Node* node_;
};

}  // namespace takt::detail
