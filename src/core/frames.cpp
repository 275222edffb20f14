#include "core/frames.hpp"

#include <algorithm>
#include <mutex>

namespace takt::detail {

void Frames::open(OpenFrame& frame) noexcept {
  const std::lock_guard lock{lock_};
  open_.add(frame);
  update();
}

void Frames::close(OpenFrame& frame, os::Deadline now) noexcept {
  const std::lock_guard lock{lock_};
  open_.remove(frame);
  update();
  history_.latest[history_.count++ % history_.latest.size()] = {frame.name, now - frame.began};
  if (now > frame.deadline) ++history_.late;
}

void Frames::update() noexcept {
  os::Deadline latest{};

  bool named = open_.newest() != nullptr;
  for (OpenFrame* at = open_.newest(); at != nullptr; at = LinkedList<OpenFrame>::older(*at)) {
    latest = std::max(latest, at->deadline);

    named &= at->is_on_named_thread;
  }
  named_.store(named, relaxed);

  ready_until_.store(latest, seq_cst);
}

void Frames::read(History& history) noexcept {
  const std::lock_guard lock{lock_};
  history = history_;
}

}  // namespace takt::detail
