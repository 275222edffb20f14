#include "named/named_route.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "core/runtime.hpp"
#include "core/sleep.hpp"
#include "dependency/submit.hpp"
#include "named/named_state.hpp"
#include "named/named_threads.hpp"
#include "named/refusal.hpp"
#include "os/realtime.hpp"

namespace takt::detail {
namespace {

// Inlined, it has g++ store `body` as two words and load it as one, which stalls every post.
TAKT_SLOW_PATH void post_as_node(NamedRoute& route, Context& context, Label label, Body body) {
  route.launch(context, Job::Kind::post, label, {}, body);
}

// Where a post gets a new chunk for the queue.
struct ChunkSource {
  Runtime& runtime;

  [[nodiscard]] std::byte* allocate(std::size_t size, std::size_t alignment) const {
    std::byte* const chunk = os::is_realtime_thread()
                                 ? runtime.services().named_threads->chunk_reserve().take()
                                 : nullptr;
    return chunk != nullptr ? chunk : runtime.context().heap.allocate(size, alignment);
  }
  void free(std::byte* chunk) const noexcept {
    runtime.services().named_threads->chunk_reserve().give_back(chunk);
  }
};

}  // namespace

Node* NamedRoute::launch(Context& context, Job::Kind kind, Label label, const NodeList& after,
                         Body body) {
  label.priority = std::min(label.priority, Priority::normal);
  const Admission admission = runtime().shutdown().admits(context, label.priority);
  return launch_node(context, admission, this, kind, label, after, body);
}

void NamedRoute::post(Context& context, Label label, Body body) {
  // Shutdown knows a late job by its address, which only a node has.
  if (!fits_inline(*body.type) || runtime().is_stopping()) [[unlikely]] {
    return post_as_node(*this, context, label, body);
  }
  push_inline(&context, label, body);
}

bool NamedRoute::post_without_context(Label label, Body body) {
  if (!fits_inline(*body.type) || runtime().is_stopping()) return false;
  push_inline(nullptr, label, body);
  return true;
}

TAKT_FAST_PATH void NamedRoute::push_inline(Context* context, Label label, Body body) {
  if (named().refuses_work()) [[unlikely]] {
    return;
  }
  ChunkSource chunks{runtime()};
  commands()
      .list(label.priority)
      .push_inline(
          chunks, *body.type,
          [&](CommandList::Cell* contents) { Command{contents}.write(label.identity, body); },
          label.has_site);
  after_push(context);
}

void NamedRoute::enqueue(Context& context, Node& node) {
  if (named().refuses_work()) {
    refuse(context, named(), node);
    return;
  }
  // An inherited priority must not change the order of a thread's commands.
  const bool overtakes = node.state().load().urgency().is_own_high;
  commands().list(overtakes ? Priority::high : Priority::normal).push_pointer(context.heap, node);
  notify_any_waiters(this->node());  // a waiter may have seen its phase before it was in the queue
  after_push(&context);
}

TAKT_FAST_PATH void NamedRoute::after_push(Context* context) noexcept {
  if (named().consumer().has_any_flag()) [[unlikely]] {
    if (named().refuses_work()) {
      // Without memory for a context, the command stays until the queue is next purged.
      if (context != nullptr || !guarded([&] { context = &runtime().context(); }))
        purge(*context, named());
    } else if (named().consumer().clear(NamedState::Flag::wake)) {
      named().wake_consumers();
    }
  }
}

// The started thread that ran the command crashes, even if it ran it as another one's fallback.
void NamedRoute::escaped(Context& context, const std::exception_ptr& error) noexcept {
  if (runtime().shutdown().absorbs(error)) return;
  NamedState* const own = context.identity.named.load(seq_cst);
  const bool crashes = own != nullptr && own->started() == &context &&
                       (own != &named() || own->options().catch_exceptions);
  crashes ? crash(context, *own, error) : runtime().report(error);
}

bool NamedRoute::is_held_up_by(const Context& context) const noexcept {
  return named().consumer().holder() == &context && commands().is_entered();
}

std::string NamedRoute::describe() const {
  return std::string{this == &named().main() ? "the main" : "the local"} + " queue of " +
         named().describe();
}

}  // namespace takt::detail
