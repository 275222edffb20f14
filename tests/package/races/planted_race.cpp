// takt must not order two unrelated tasks, or ThreadSanitizer would miss its users' races.

#include <takt/takt.hpp>

#include "rendezvous.hpp"

namespace {
int unguarded = 0;
}  // namespace

int main() {
  takt::Scheduler scheduler{{.workers = 2}};
  // Some rounds, because ThreadSanitizer can miss two accesses in the very same instant.
  for (int round = 0; round < 20; ++round) {
    Rendezvous before;
    Rendezvous after;
    const auto increment = [&] {
      before.meet();
      ++unguarded;
      after.meet();
    };
    takt::TaskGroup group{scheduler};
    group.post(increment);
    group.post(increment);
    group.wait();
  }
}
