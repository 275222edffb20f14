#include "runtime/presence.hpp"

#include "runtime/crew.hpp"
#include "runtime/errors.hpp"
#include "runtime/runtime.hpp"

namespace takt::detail {

Presence::~Presence() {
  Crew::settle(*context_);
  this_thread.present = outer_;
  if (--context_->presence != 0) return;
  context_->heap.flush();
  context_->pulse.fetch_add(1, seq_cst);
  context_->runtime.shutdown().note_lull(*context_);
}

Visit::Visit(Node& node) {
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
  presence_.emplace(*context_);
}

Visit::~Visit() {
  presence_.reset();
  if (gate_ != nullptr) gate_->leave();
}

}  // namespace takt::detail
