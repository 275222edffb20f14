#include "exec/posted_job.hpp"

#include "core/activation.hpp"
#include "core/disposal.hpp"
#include "core/runtime.hpp"
#include "dependency/group.hpp"

namespace takt::detail {

TAKT_WHOLE_PATH void PostedJob::step(Context& context, RawJob& raw_job,
                                     Handoff /*handoff*/) noexcept {
  const BodyType& type = static_cast<PostedJob&>(raw_job).type();
  auto* const block = reinterpret_cast<std::byte*>(&raw_job);
  std::byte* const storage = block + type.offset_after<PostedJob>();
  Group* const group = raw_job.group();

  if ((group != nullptr && group->is_cancelled()) ||
      context.runtime.shutdown().cancels(context, raw_job)) [[unlikely]] {
    const Disposal disposal{context, group != nullptr ? &group->node() : nullptr};
    type.discard(storage);
    if (group != nullptr) group->note(Status::cancelled);
  } else {
    const Activation activation{context, raw_job, nullptr, group};
    const auto run = [&] { activation.call(context, type.run, storage); };
    if (const std::exception_ptr error = guarded(run)) [[unlikely]] {
      group != nullptr ? group->note(error) : context.runtime.report(error);
    }
  }
  context.heap.free(block);
  if (group != nullptr) group->retire(context);
}

}  // namespace takt::detail
