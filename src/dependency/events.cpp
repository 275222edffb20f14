#include "dependency/events.hpp"

#include <utility>

#include "base/errors.hpp"
#include "core/entry_scope.hpp"
#include "core/probe.hpp"
#include "core/runtime.hpp"
#include "dependency/complete.hpp"
#include "takt/after.hpp"
#include "takt/event.hpp"
#include "takt/scheduler.hpp"
#include "task/payload.hpp"

namespace takt {
namespace detail {
namespace {

void cancel_and_drop(Node& source) noexcept {
  const auto handle = Access::adopt<Task<>>(&source);
  if (source.state().load().has_started()) return;
  // Without a context there, the source stays until its prerequisite ends.
  static_cast<void>(guarded([&source] {
    if (const HandleScope visit{source}; visit.context() != nullptr)
      cancel_node(*visit.context(), source);
  }));
}

}  // namespace

void Events::Entry::dispose() noexcept {
  if (Node* const source = source_.exchange(node_, seq_cst)) cancel_and_drop(*source);
  const std::lock_guard lock{shard_->mutex};
  shard_->entries.remove(*this);
}

void Events::Entry::set_source(Node& source) noexcept {
  if (source_.exchange(&source, seq_cst) != nullptr) cancel_and_drop(source);
}

void Events::Entry::abandon() {
  // After `exit` from a task, a waiter that was released might return from `main` and exit again.
  if (node_->status() != Status::pending || this_thread.is_exiting) return;
  const HandleScope visit{*node_};
  if (visit.context() != nullptr) abandonment_.run(*visit.context(), *node_, &cancel_node);
}

Node& Events::make(Context& context, Label label) {
  Shard& shard = shards_[context.identity.number % shards_.size()];
  auto& entry = Payload<Entry>::make(context.heap, Job::Kind::event, label, nullptr, 1, shard);
  record_submitted(context, entry.node());
  entry.node().release(&context.heap);  // nothing starts an event
  {
    const std::lock_guard lock{shard.mutex};
    shard.entries.add(entry);
  }
  if (context.runtime.is_cancelling()) cancel_node(context, entry.node());
  return entry.node();
}

void Events::for_each(FunctionRef<void(Node&)> visit) {
  for (Shard& shard : shards_) {
    const std::lock_guard lock{shard.mutex};
    for (Entry* at = shard.entries.newest(); at != nullptr; at = LinkedList<Entry>::older(*at))
      visit(at->node());
  }
}

bool Events::cancel_all(Context& context) noexcept {
  bool any = false;
  for (Shard& shard : shards_) any |= cancel_all_in(context, shard);
  return any;
}

bool Events::cancel_all_in(Context& context, Shard& shard) noexcept {
  for (bool any = false;; any = true) {
    std::unique_lock lock{shard.mutex};
    Entry* const entry = shard.entries.newest();
    if (entry == nullptr) return any;
    shard.entries.remove(*entry);
    Node& node = entry->node();
    node.retain();
    lock.unlock();
    cancel_node(context, node);
    node.release(&context.heap);
  }
}

void trigger_event(Context& context, Node& event) noexcept {
  if (!event.state().claim(Phase::blocked)) return;
  event.discard_body();
  end_node(context, event, Status::done);
}

}  // namespace detail

namespace {

Task<> new_event(detail::Runtime& runtime, detail::Label label) {
  return detail::Access::adopt<Task<>>(&runtime.services().events->make(runtime.context(), label));
}

detail::Events::Entry* entry_of(const Task<>& event) noexcept {
  detail::Node* const node = detail::node_of(event);
  return node != nullptr ? &detail::Payload<detail::Events::Entry>::of(*node) : nullptr;
}

}  // namespace

Event::Event(Scheduler& scheduler, EventOptions options, detail::Site site)
    : Task(new_event(detail::Access::impl(scheduler), {{.name = options.name}, site})),
      event_(*this) {}

Event::Event(const Event& other) noexcept : Task(other), event_(other.event_) {
  if (auto* const entry = entry_of(event_)) entry->add_copy();
}

Event::Event(Event&& other) noexcept = default;

Event& Event::operator=(Event other) noexcept {
  std::swap<Task<>>(*this, other);
  std::swap(event_, other.event_);
  return *this;
}

Event::~Event() {
  auto* const entry = entry_of(event_);
  // Cancelling throws only in the child of a fork, where nobody is left to release.
  if (entry != nullptr && entry->drop_copy())
    static_cast<void>(detail::guarded([entry] { entry->abandon(); }));
}

void Event::trigger() const {
  if (detail::status_of(event_) != Status::pending) return;
  // A waiter may destroy this very object as soon as the event has ended.
  const Task<> event = event_;
  detail::Node& node = *detail::node_of(event);
  const detail::HandleScope visit{node};
  if (visit.context() == nullptr) return;
  detail::trigger_event(*visit.context(), node);
  visit.context()->yield_point();
}

}  // namespace takt
