#pragma once

#include <atomic>
#include <thread>

/// Holds two threads until both have come, which forces work onto separate threads. It is relaxed,
/// so it gives ThreadSanitizer no ordering that could hide one that takt lacks.
class Rendezvous {
 public:
  void meet() {
    arrived_.fetch_add(1, std::memory_order_relaxed);
    while (arrived_.load(std::memory_order_relaxed) < 2) std::this_thread::yield();
  }

 private:
  std::atomic<int> arrived_{0};
};
