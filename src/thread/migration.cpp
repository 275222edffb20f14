#include "thread/migration.hpp"

#include <array>

#include "os/os.hpp"
#include "os/realtime.hpp"
#include "takt/detail/thread_control.hpp"

namespace takt::detail {

// The right to move one thread. While it is held, that thread neither ends nor returns from a
// sleep.
class [[nodiscard]] Migrator::Move {
 public:
  explicit Move(Context& context) noexcept
      : scope_(context.identity.os_id.load(seq_cst)),
        location_(&context.location),
        cpu_(os::current_cpu()),
        is_held_(scope_.may_move() && cpu_ >= 0 && claim()) {}
  ~Move() {
    if (is_held_) location_->mover_cpu.store(no_index, seq_cst);
  }
  Move(const Move&) = delete;
  Move& operator=(const Move&) = delete;

  [[nodiscard]] bool is_held() const noexcept { return is_held_; }

  /// The mover's own.
  [[nodiscard]] int cpu() const noexcept { return cpu_; }

 private:
  bool claim() noexcept {
    int none = no_index;
    return location_->mover_cpu.compare_exchange_strong(none, cpu_, seq_cst);
  }

  os::MoveScope scope_;
  Location* location_;
  int cpu_;
  bool is_held_;
};

MigrationPause::MigrationPause() noexcept { os::pause_moves(); }

MigrationPause::~MigrationPause() { os::resume_moves(); }

// Under a seed only one thread runs at a time, so it does not matter where.
Migrator::Migrator(const Config& config) noexcept
    : is_on_(config.migration == Migration::automatic && !config.shuffle_seed &&
             os::can_move_threads()),
      has_cpu_clocks_(is_on() && os::cpu_clock(os::thread_id()).has_value()) {}

void Migrator::unpark(Context& sleeper, WakeOn where) noexcept {
  const auto wake = [&sleeper] { sleeper.parker.unpark(); };
  if (where == WakeOn::any_cpu || !is_on() || os::is_realtime_thread() ||
      !sleeper.parker.park_count())
    return wake();
  const Move move{sleeper};
  const std::array here{move.cpu()};
  if (!move.is_held() || !sleeper.parker.park_count()) return wake();
  note(os::move_thread(sleeper.identity.os_id.load(seq_cst),
                       where == WakeOn::this_cpu ? os::Move::onto : os::Move::off, here, wake));
}

bool Migrator::leave(Context& self, std::span<const int> cpus) noexcept {
  if (!is_on()) return false;
  const Move move{self};
  // The thread may wait long for its new CPU, and meanwhile nobody should expect it on the old one.
  self.location.cpu.store(no_index, relaxed);
  return move.is_held() &&
         note(os::move_thread(self.identity.os_id.load(seq_cst), os::Move::off, cpus, [] {}));
}

bool Migrator::pull(Context& other) noexcept {
  const Move move{other};
  int cpu = other.location.cpu.load(seq_cst);
  if (!move.is_held() || cpu == no_index ||
      !note(os::pull_thread(other.identity.os_id.load(seq_cst))))
    return false;
  other.location.cpu.compare_exchange_strong(cpu, move.cpu(), seq_cst);  // unless it has said
  return true;
}

bool Migrator::note(os::MoveResult result) noexcept {
  if (result == os::MoveResult::refused) is_on_.store(false, relaxed);
  return result == os::MoveResult::moved;
}

}  // namespace takt::detail
