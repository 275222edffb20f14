// The part of realtime.hpp that is the same on every OS.

#include "os/realtime.hpp"

#include <atomic>

namespace takt::detail::os {
namespace {

constinit std::atomic<int> realtime_schedulers{0};

}  // namespace

void count_realtime_schedulers(int change) noexcept { realtime_schedulers += change; }

bool has_realtime_scheduler() noexcept { return realtime_schedulers != 0; }

}  // namespace takt::detail::os
