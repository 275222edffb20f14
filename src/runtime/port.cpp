#include "runtime/port.hpp"

#include <algorithm>

#include "runtime/host.hpp"
#include "runtime/runtime.hpp"
#include "runtime/submit.hpp"

namespace takt::detail {
namespace {

// Inlined, it has g++ store `body` as two words and load it as one, which stalls every post.
TAKT_SLOW_PATH void post_as_parcel(Port& port, Context& context, Label label, Body body) {
  port.launch(context, Job::Kind::post, label, {}, body);
}

}  // namespace

Node* Port::launch(Context& context, Job::Kind kind, Label label, const NodeList& after,
                   Body body) {
  label.priority = std::min(label.priority, Priority::normal);
  const Admission admission = runtime().shutdown().admits(context, label.priority, host_);
  return launch_node(context, admission, this, kind, label, after, body);
}

void Port::post(Context& context, Label label, Body body) {
  if (!fits_in_letter(*body.type)) [[unlikely]] {
    return post_as_parcel(*this, context, label, body);
  }
  if (runtime().shutdown().admits(context, Priority::normal, host_) == Admission::refused ||
      host_->refuses_work()) [[unlikely]] {
    return;
  }
  queue_.box(label.priority)
      .push_letter(
          context.heap, *body.type,
          [&](CommandBox::Cell* contents) { Command{contents}.write(label.identity, body); },
          label.has_site);
  host_->after_push(context);
}

void Port::enqueue(Context& context, Node& node) {
  if (host_->refuses_work()) return host_->refuse(context, node);
  queue_.box(node.priority()).push_parcel(context.heap, node);
  host_->after_push(context);
}

// It is the thread that crashes, even if the command came to it as a fallback.
void Port::escaped(Context& context, const std::exception_ptr& error) noexcept {
  Host* const own = context.host.load(seq_cst);
  own != nullptr && own->thread().is_current(context) ? own->crash(context, error)
                                                      : runtime().report(error);
}

bool Port::is_held_up_by(const Context& context) const noexcept {
  return host_->duty().holder() == &context && queue_.is_entered();
}

std::string Port::describe() const {
  return std::string{this == &host_->main() ? "the main" : "the local"} + " queue of " +
         host_->describe();
}

}  // namespace takt::detail
