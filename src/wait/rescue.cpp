#include "wait/rescue.hpp"

#include <optional>
#include <span>
#include <utility>

#include "base/tuning.hpp"
#include "core/runtime.hpp"
#include "os/migration.hpp"

namespace takt::detail {
namespace {

std::optional<std::uint64_t> cpu_clock_of(const Context& thread) noexcept {
  return os::cpu_clock(thread.identity.os_id.load(seq_cst));
}

}  // namespace

bool Rescue::poll(os::Deadline now, FunctionRef<bool()> has_news) noexcept {
  if (now < next_poll_) return false;
  // Most waits are over before the first reading would be of any use.
  if (std::exchange(next_poll_, now + tuning::preemption_time) == os::Deadline{}) {
    next_poll_ = now + tuning::preemption_time / 4;
    return false;
  }
  if (!is_on(now)) return false;
  if (pull_one_that_stood_still(has_news)) return true;
  read_clocks(has_news);
  return false;
}

bool Rescue::is_worth_polling(os::Deadline now) const noexcept {
  return is_on(now) &&
         waiter_->any_awake([this](const Context& other) { return has_work_in_hand(other); });
}

void Rescue::end() noexcept {
  next_poll_ = {};
  count_ = 0;
  Atomic<bool>& has_given = waiter_->location.has_given_cpu;
  if (has_given.load(relaxed)) has_given.store(false, relaxed);
}

// The waiter's CPU is not its to give if it has done so already, or a standby thread has it.
bool Rescue::is_on(os::Deadline now) const noexcept {
  Runtime& runtime = waiter_->runtime;
  return now < runtime.frames().ready_until() && runtime.migrator().can_pull() &&
         !waiter_->location.has_given_cpu.load(relaxed) &&
         runtime.workers().idle().awake() <= runtime.workers().places();
}

bool Rescue::has_work_in_hand(const Context& other) const noexcept {
  return &other != waiter_ && other.location.cpu.load(relaxed) != no_index &&
         (other.run_queues.is_owned_by_worker()
              ? other.location.doing.load(relaxed) == Location::Doing::frame_work
              : other.is_present());
}

// A thread that is blocked outside takt stands still too. Moving that does nothing, so it is tried
// only once for each reading of its clock.
bool Rescue::pull_one_that_stood_still(FunctionRef<bool()> has_news) noexcept {
  for (const auto [thread, before] : std::span{readings_}.first(std::exchange(count_, 0))) {
    if (has_news()) break;
    if (!has_work_in_hand(*thread) || cpu_clock_of(*thread) != before ||
        thread->location.pulled_at.exchange(before, relaxed) == before) {
      continue;
    }
    Location& own = waiter_->location;
    own.has_given_cpu.store(true, relaxed);  // first, as the thread may run at once
    thread->location.must_leave.store(true, relaxed);
    if (waiter_->runtime.migrator().pull(*thread)) return true;
    thread->location.must_leave.store(false, relaxed);
    own.has_given_cpu.store(false, relaxed);
  }
  return false;
}

void Rescue::read_clocks(FunctionRef<bool()> has_news) noexcept {
  std::size_t seen = 0;
  const bool is_full = waiter_->any_awake([&](Context& other) {
    if (!has_work_in_hand(other) || seen++ < skipped_) return false;
    if (has_news()) return true;
    if (const std::optional<std::uint64_t> clock = cpu_clock_of(other))
      readings_[count_++] = {&other, *clock};
    return count_ == readings_.size();
  });
  skipped_ = is_full ? seen : 0;
}

}  // namespace takt::detail
