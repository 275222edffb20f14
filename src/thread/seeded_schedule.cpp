#include "thread/seeded_schedule.hpp"

#include <utility>
#include "base/cpu.hpp"
#include "base/log.hpp"

namespace takt::detail {
namespace {

// With equal chances, no thread would ever fall far behind, and many races need one to. So each has
// a weight, from 1 to 2 to this power, which it keeps for about this many of its turns.
constexpr std::uint64_t heaviest = 6;
constexpr std::uint64_t turns_per_weight = 8;

// Whoever unparks a participant changes this at once, however long its thread then takes to wake.
bool can_run(const Participant& participant) noexcept {
  return !participant.is_away &&
         (participant.parker == nullptr || !participant.parker->park_count());
}

}  // namespace

SeededSchedule::SeededSchedule(const Config& config) noexcept
    : config_(&config),
      is_on_(config.shuffle_seed.has_value()),
      random_(config.shuffle_seed.value_or(0)) {}

Participant* SeededSchedule::enrol() {
  if (!is_on_) return nullptr;
  const std::lock_guard lock{mutex_};
  Participant& participant = participants_.emplace_back();
  participant.schedule = this;
  participant.weight <<= random_() % (heaviest + 1);
  if (holder_ == nullptr) holder_ = &participant;
  return &participant;
}

void SeededSchedule::set_parker(Participant& participant, const Parker& parker) noexcept {
  const std::lock_guard lock{mutex_};
  participant.parker = &parker;
}

void SeededSchedule::leave(Participant* participant) noexcept {
  if (participant == nullptr) return;
  const std::lock_guard lock{mutex_};
  const bool had_turn = holder_ == participant;
  participants_.remove_if([participant](const Participant& each) { return &each == participant; });
  if (had_turn) choose();
}

TAKT_SLOW_PATH void SeededSchedule::pass(Participant* participant) noexcept {
  if (participant == nullptr) return;
  std::unique_lock lock{mutex_};
  if (holder_ == participant) choose();
  await(*participant, lock);
}

void SeededSchedule::step_aside(Participant* participant) noexcept {
  if (participant == nullptr) return;
  const std::lock_guard lock{mutex_};
  if (holder_ == participant) choose();
}

void SeededSchedule::await(Participant* participant) noexcept {
  if (participant == nullptr) return;
  std::unique_lock lock{mutex_};
  await(*participant, lock);
}

void SeededSchedule::begin_blocking(Participant* participant) noexcept {
  if (participant == nullptr) return;
  const std::lock_guard lock{mutex_};
  ++participant->blocking_scopes;
  participant->is_away = true;
  if (holder_ == participant) choose();
}

void SeededSchedule::end_blocking(Participant* participant) noexcept {
  if (participant == nullptr) return;
  std::unique_lock lock{mutex_};
  --participant->blocking_scopes;
  await(*participant, lock);
}

std::uint64_t SeededSchedule::draw(std::uint64_t limit) noexcept {
  const std::lock_guard lock{mutex_};
  return random_() % limit;
}

void SeededSchedule::choose() noexcept {
  ++choices_;
  holder_ = nullptr;
  std::uint64_t total = 0;
  for (Participant& participant : participants_) {
    if (!can_run(participant)) continue;
    total += participant.weight;
    if (random_() % total < participant.weight) holder_ = &participant;
  }
  if (holder_ == nullptr) return;
  if (random_() % turns_per_weight == 0)
    holder_->weight = std::uint64_t{1} << (random_() % (heaviest + 1));
  holder_->chosen.notify_one();
}

// A holder that stays out of takt for too long may be waiting for one of the others.
void SeededSchedule::await(Participant& participant, std::unique_lock<std::mutex>& lock) noexcept {
  if (participant.blocking_scopes != 0) return;
  participant.is_away = false;
  participant.awaits_turn = true;
  if (holder_ == nullptr) choose();
  const Duration patience = config_->shuffle_patience;
  const auto is_chosen = [&] { return holder_ == &participant; };
  while (!is_chosen()) {
    const std::uint64_t choices = choices_;
    if (participant.chosen.wait_for(lock, patience.nanoseconds(), is_chosen)) break;
    if (choices_ != choices || holder_->awaits_turn) continue;
    holder_->is_away = true;
    choose();
    if (std::exchange(has_warned_, true)) continue;
    lock.unlock();
    write_log(*config_, LogLevel::warning,
              "a thread kept its turn for longer than Config::shuffle_patience, so the others "
              "go on, and this seed may not repeat its order");
    lock.lock();
  }
  participant.awaits_turn = false;
}

}  // namespace takt::detail
