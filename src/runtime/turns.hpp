#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <random>

#include "sync/parker.hpp"

namespace takt::detail {

class Context;
class Runtime;

/// A thread that takes turns.
struct Player {
  const Parker* parker = nullptr;
  bool is_away = false;     // blocked outside takt
  int blocking_scopes = 0;  // inside which it runs freely
  bool awaits_turn = false;
  std::uint64_t weight = 1;
  std::condition_variable chosen;
};

/// With `Config::shuffle_seed`, lets one thread run at a time, and chooses the next at random. See
/// README.md. A null player is a thread that runs freely, for which every call does nothing.
class Turns {
 public:
  explicit Turns(Runtime& runtime) noexcept;

  [[nodiscard]] bool is_on() const noexcept { return is_on_; }

  /// Adds a thread that is about to start, and must then `await` its turn.
  [[nodiscard]] Player* enrol();
  /// Ties a player to its thread's context.
  void seat(Player* player, Context& context) noexcept;
  void leave(Player* player) noexcept;

  /// Lets any player go on, perhaps this one.
  void pass(Player* player) noexcept;
  /// Gives up the turn before the thread parks. It must then `await` the next.
  void step_aside(Player* player) noexcept;
  void await(Player* player) noexcept;
  /// Between these two the thread takes no turns. They nest.
  void begin_blocking(Player* player) noexcept;
  void end_blocking(Player* player) noexcept;

 private:
  // These need the mutex.
  void choose() noexcept;
  void await(Player& player, std::unique_lock<std::mutex>& lock) noexcept;

  Runtime* runtime_;
  bool is_on_;

  std::mutex mutex_;        // guards the rest
  std::mt19937_64 random_;  // unlike the distributions, it is the same in every library
  std::list<Player> players_;
  Player* holder_ = nullptr;
  std::uint64_t choices_ = 0;
  bool has_warned_ = false;
};

}  // namespace takt::detail
