#include "core/frames.hpp"

#include <algorithm>

namespace takt::detail {
namespace {

template <class T>
void raise_shared(Atomic<T>& value, T least) noexcept {
  for (T now = value.load(seq_cst);
       now < least && !value.compare_exchange_weak(now, least, seq_cst);) {
  }
}

}  // namespace

void Frames::open(OpenFrame& frame) noexcept {
  (frame.is_on_named_thread ? on_named_threads_ : on_other_threads_).fetch_add(1, seq_cst);
  const os::Deadline deadline = std::max(frame.deadline, vacant + os::Clock::duration{1});
  for (std::size_t at = 0; at < slots_.size(); ++at) {
    if (os::Deadline seen = vacant; slots_[at].compare_exchange_strong(seen, deadline, seq_cst)) {
      frame.slot = &slots_[at];
      return raise_shared(slots_used_, at + 1);
    }
  }
  raise_shared(shared_deadline_, deadline);
  without_slot_.fetch_add(1, seq_cst);
}

void Frames::close(OpenFrame& frame, os::Deadline now) noexcept {
  if (frame.slot != nullptr) {
    frame.slot->store(vacant, seq_cst);
  } else {
    without_slot_.fetch_sub(1, seq_cst);
  }
  (frame.is_on_named_thread ? on_named_threads_ : on_other_threads_).fetch_sub(1, seq_cst);
  history_.add({ShortName{frame.name != nullptr ? frame.name : ""}, now - frame.began},
               now > frame.deadline);
}

os::Deadline Frames::ready_until() const noexcept {
  os::Deadline latest = without_slot_.load(seq_cst) != 0 ? shared_deadline_.load(seq_cst) : vacant;
  for (std::size_t at = 0, used = slots_used_.load(seq_cst); at < used; ++at)
    latest = std::max(latest, slots_[at].load(seq_cst));
  return latest;
}

}  // namespace takt::detail
