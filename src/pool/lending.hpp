#pragma once

#include "core/runtime.hpp"
#include "thread/context.hpp"
#include "thread/context_table.hpp"

namespace takt::detail {

/// While it lasts, a worker of whichever scheduler lends its place to a standby thread.
class [[nodiscard]] Lending {
 public:
  explicit Lending(Blocked why, Context* home = ContextTable::home()) noexcept : home_(home) {
    if (home_ != nullptr) home_->runtime.workers().lend(*home_, why);
  }
  ~Lending() {
    if (home_ != nullptr) home_->runtime.workers().reclaim(*home_);
  }
  Lending(const Lending&) = delete;
  Lending& operator=(const Lending&) = delete;

 private:
  Context* home_;
};

}  // namespace takt::detail
