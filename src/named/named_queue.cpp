#include "named/named_queue.hpp"

#include <algorithm>

#include "core/runtime.hpp"
#include "dependency/submit.hpp"
#include "named/named_state.hpp"

namespace takt::detail {
namespace {

// Inlined, it has g++ store `body` as two words and load it as one, which stalls every post.
TAKT_SLOW_PATH void post_as_node(NamedQueue& named_queue, Context& context, Label label,
                                 Body body) {
  named_queue.launch(context, Job::Kind::post, label, {}, body);
}

}  // namespace

Node* NamedQueue::launch(Context& context, Job::Kind kind, Label label, const NodeList& after,
                         Body body) {
  label.priority = std::min(label.priority, Priority::normal);
  const Admission admission = runtime().shutdown().admits(context, label.priority, named_);
  return launch_node(context, admission, this, kind, label, after, body);
}

void NamedQueue::post(Context& context, Label label, Body body) {
  if (!fits_inline(*body.type)) [[unlikely]] {
    return post_as_node(*this, context, label, body);
  }
  if (runtime().shutdown().admits(context, Priority::normal, named_) == Admission::refused ||
      named_->refuses_work()) [[unlikely]] {
    return;
  }
  queue_.list(label.priority)
      .push_inline(
          context.heap, *body.type,
          [&](CommandList::Cell* contents) { Command{contents}.write(label.identity, body); },
          label.has_site);
  named_->after_push(context);
}

void NamedQueue::enqueue(Context& context, Node& node) {
  if (named_->refuses_work()) return named_->refuse(context, node);
  queue_.list(node.priority()).push_pointer(context.heap, node);
  named_->after_push(context);
}

// It is the thread that crashes, even if the command came to it as a fallback.
void NamedQueue::escaped(Context& context, const std::exception_ptr& error) noexcept {
  NamedState* const own = context.named.load(seq_cst);
  own != nullptr && own->thread().is_current(context) ? own->crash(context, error)
                                                      : runtime().report(error);
}

bool NamedQueue::is_held_up_by(const Context& context) const noexcept {
  return named_->consumer().holder() == &context && queue_.is_entered();
}

std::string NamedQueue::describe() const {
  return std::string{this == &named_->main() ? "the main" : "the local"} + " queue of " +
         named_->describe();
}

}  // namespace takt::detail
