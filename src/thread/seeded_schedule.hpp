#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <random>

#include "sync/parker.hpp"
#include "takt/config.hpp"

namespace takt::detail {

class SeededSchedule;

/// A thread that takes turns.
struct Participant {
  SeededSchedule* schedule = nullptr;
  const Parker* parker = nullptr;
  bool is_away = false;     // blocked outside takt
  int blocking_scopes = 0;  // inside which it runs freely
  bool awaits_turn = false;
  std::uint64_t weight = 1;
  std::condition_variable chosen;
};

/// With `Config::shuffle_seed`, lets one thread run at a time, and chooses the next at random. See
/// README.md. A null participant is a thread that runs freely, for which every call does nothing.
class SeededSchedule {
 public:
  explicit SeededSchedule(const Config& config) noexcept;

  [[nodiscard]] bool is_on() const noexcept { return is_on_; }

  /// Adds a thread that is about to start, and must then `await` its turn.
  [[nodiscard]] Participant* enrol();
  /// Says where a participant's thread sleeps.
  void set_parker(Participant& participant, const Parker& parker) noexcept;
  void leave(Participant* participant) noexcept;

  /// Lets any participant go on, perhaps this one.
  void pass(Participant* participant) noexcept;
  /// Gives up the turn before the thread parks. It must then `await` the next.
  void step_aside(Participant* participant) noexcept;
  void await(Participant* participant) noexcept;
  /// Between these two the thread takes no turns. They nest.
  void begin_blocking(Participant* participant) noexcept;
  void end_blocking(Participant* participant) noexcept;

  /// A number below `limit`, for any other choice that the seed should make.
  [[nodiscard]] std::uint64_t draw(std::uint64_t limit) noexcept;

 private:
  // These need the mutex.
  void choose() noexcept;
  void await(Participant& participant, std::unique_lock<std::mutex>& lock) noexcept;

  const Config* config_;
  bool is_on_;

  std::mutex mutex_;        // guards the rest
  std::mt19937_64 random_;  // unlike the distributions, it is the same in every library
  std::list<Participant> participants_;
  Participant* holder_ = nullptr;
  std::uint64_t choices_ = 0;
  bool has_warned_ = false;
};

}  // namespace takt::detail
