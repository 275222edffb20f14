#pragma once

#include "takt/detail/push_macros.hpp"

#include "takt/detail/export.hpp"

namespace takt {

namespace detail {
class Context;
}  // namespace detail

/// Declares that the calling thread is about to block outside takt, on a file or a lock.
///
/// While it lives, a standby thread takes the place of the calling worker, so other work goes on.
/// A named thread that waits for the calling task serves all its commands meanwhile. Scopes nest.
class TAKT_API BlockingScope {
 public:
  /// Lends the worker's place.
  [[nodiscard]] BlockingScope() noexcept;
  /// Takes the place back.
  ~BlockingScope();

  BlockingScope(const BlockingScope&) = delete;
  BlockingScope& operator=(const BlockingScope&) = delete;

 private:
  detail::Context* lender_;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
