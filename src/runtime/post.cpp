#include "runtime/post.hpp"

#include "runtime/activation.hpp"
#include "runtime/crew.hpp"
#include "runtime/runtime.hpp"

namespace takt::detail {

TAKT_WHOLE_PATH void Post::step(Context& context, Piece& piece, Handoff /*handoff*/) noexcept {
  const BodyType& type = static_cast<Post&>(piece).type();
  auto* const block = reinterpret_cast<std::byte*>(&piece);
  std::byte* const storage = block + type.offset_after<Post>();
  Crew* const crew = piece.crew();

  if (context.runtime.is_cancelling() || (crew != nullptr && crew->is_cancelled())) [[unlikely]] {
    type.discard(storage);
    if (crew != nullptr) crew->note(Status::cancelled);
  } else {
    const Activation activation{context, piece, nullptr, crew};
    const auto run = [&] { activation.call(context, type.run, storage); };
    if (const std::exception_ptr error = guarded(run)) [[unlikely]] {
      crew != nullptr ? crew->note(error) : context.runtime.report(error);
    }
  }
  context.heap.free(block);
  if (crew != nullptr) crew->retire(context);
}

}  // namespace takt::detail
