// Copying and dropping a `Task`.

#include "takt/detail/core.hpp"
#include "task/node.hpp"
#include "thread/context_table.hpp"

namespace takt::detail {

void copy_handle(Node& node) noexcept { node.state().add_handle(); }

TAKT_WHOLE_PATH void drop_handle(Node& node) noexcept {
  Context* const context = this_thread.present;
  node.drop_handle(context != nullptr ? &context->heap : nullptr);
}

}  // namespace takt::detail
