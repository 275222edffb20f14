#include "runtime/turns.hpp"

#include <utility>

#include "runtime/runtime.hpp"

namespace takt::detail {
namespace {

// With equal chances, no thread would ever fall far behind, and many races need one to. So each has
// a weight, from 1 to 2 to this power, which it keeps for about this many of its turns.
constexpr std::uint64_t heaviest = 6;
constexpr std::uint64_t turns_per_weight = 8;

// Whoever unparks a player changes this at once, however long its thread then takes to wake.
bool can_run(const Player& player) noexcept {
  return !player.is_away && (player.parker == nullptr || !player.parker->nap());
}

}  // namespace

Turns::Turns(Runtime& runtime) noexcept
    : runtime_(&runtime),
      is_on_(runtime.config().shuffle_seed.has_value()),
      random_(runtime.config().shuffle_seed.value_or(0)) {}

Player* Turns::enrol() {
  if (!is_on_) return nullptr;
  const std::lock_guard lock{mutex_};
  Player& player = players_.emplace_back();
  player.weight <<= random_() % (heaviest + 1);
  if (holder_ == nullptr) holder_ = &player;
  return &player;
}

void Turns::seat(Player* player, Context& context) noexcept {
  if (player == nullptr) return;
  const std::lock_guard lock{mutex_};
  player->parker = &context.parker;
  context.player = player;
  this_thread.takes_turns = true;
}

void Turns::leave(Player* player) noexcept {
  if (player == nullptr) return;
  const std::lock_guard lock{mutex_};
  const bool had_turn = holder_ == player;
  players_.remove_if([player](const Player& each) { return &each == player; });
  if (had_turn) choose();
}

void Turns::pass(Player* player) noexcept {
  if (player == nullptr) return;
  std::unique_lock lock{mutex_};
  if (holder_ == player) choose();
  await(*player, lock);
}

void Turns::step_aside(Player* player) noexcept {
  if (player == nullptr) return;
  const std::lock_guard lock{mutex_};
  if (holder_ == player) choose();
}

void Turns::await(Player* player) noexcept {
  if (player == nullptr) return;
  std::unique_lock lock{mutex_};
  await(*player, lock);
}

void Turns::begin_blocking(Player* player) noexcept {
  if (player == nullptr) return;
  const std::lock_guard lock{mutex_};
  ++player->blocking_scopes;
  player->is_away = true;
  if (holder_ == player) choose();
}

void Turns::end_blocking(Player* player) noexcept {
  if (player == nullptr) return;
  std::unique_lock lock{mutex_};
  --player->blocking_scopes;
  await(*player, lock);
}

void Turns::choose() noexcept {
  ++choices_;
  holder_ = nullptr;
  std::uint64_t total = 0;
  for (Player& player : players_) {
    if (!can_run(player)) continue;
    total += player.weight;
    if (random_() % total < player.weight) holder_ = &player;
  }
  if (holder_ == nullptr) return;
  if (random_() % turns_per_weight == 0)
    holder_->weight = std::uint64_t{1} << (random_() % (heaviest + 1));
  holder_->chosen.notify_one();
}

// A holder that stays out of takt for too long may be waiting for one of the others.
void Turns::await(Player& player, std::unique_lock<std::mutex>& lock) noexcept {
  if (player.blocking_scopes != 0) return;
  player.is_away = false;
  player.awaits_turn = true;
  if (holder_ == nullptr) choose();
  const Duration patience = runtime_->config().shuffle_patience;
  const auto is_chosen = [&] { return holder_ == &player; };
  while (!is_chosen()) {
    const std::uint64_t choices = choices_;
    if (player.chosen.wait_for(lock, patience.nanoseconds(), is_chosen)) break;
    if (choices_ != choices || holder_->awaits_turn) continue;
    holder_->is_away = true;
    choose();
    if (std::exchange(has_warned_, true)) continue;
    lock.unlock();
    runtime_->log(LogLevel::warning,
                  "a thread kept its turn for longer than Config::shuffle_patience, so the others "
                  "go on, and this seed may not repeat its order");
    lock.lock();
  }
  player.awaits_turn = false;
}

}  // namespace takt::detail
