#include "core/entry_scope.hpp"

#include "base/errors.hpp"
#include "core/runtime.hpp"

namespace takt::detail {

EntryScope::~EntryScope() {
  context_->flush_decrements();
  this_thread.entry = outer_;
  this_thread.present = outer_ != nullptr ? outer_->context_ : nullptr;
  if (--context_->shutdown.entry_depth != 0) return;
  context_->heap.flush();
  context_->shutdown.entry_count.fetch_add(1, seq_cst);
  context_->runtime.shutdown().note_idle(*context_);
}

HandleScope::HandleScope(Node& node) {
  Arena& arena = Arena::of(&node);
  if (Context* const present = this_thread.present;
      present != nullptr && &present->runtime.arena() == &arena) {
    context_ = present;
    return;
  }
  if (!arena.gate().enter()) return;
  OnExit leave{[&arena] { arena.gate().leave(); }};
  context_ = &arena.runtime().context();
  leave.dismiss();
  gate_ = &arena.gate();
  entry_.emplace(*context_);
}

HandleScope::~HandleScope() {
  entry_.reset();
  if (gate_ != nullptr) gate_->leave();
}

}  // namespace takt::detail
