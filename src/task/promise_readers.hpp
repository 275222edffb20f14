#pragma once

#include "task/node.hpp"
#include "task/payload.hpp"
#include "task/reader_count.hpp"

namespace takt::detail {

/// What the layers below dependency/promises.hpp need of a `PromiseState`, whose first base it is.
class alignas(void*) PromiseReaders {
 public:
  static PromiseReaders& of(Node& node) noexcept { return Payload<PromiseReaders>::of(node); }

  [[nodiscard]] ReaderCount& readers() noexcept { return readers_; }

 private:
  ReaderCount readers_{0};
};

}  // namespace takt::detail
