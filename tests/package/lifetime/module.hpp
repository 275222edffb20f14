#pragma once

#include <optional>
#include <takt/takt.hpp>

/// What a shared library with hidden visibility learns about the thread that calls it.
struct Sighting {
  std::optional<int> thread_index{};
  bool on_render = false;
  int awaited = 0;
};

/// Looks, and waits for a task of `render`'s local queue, which on Render only that wait can run.
[[gnu::visibility("default")]] Sighting look_and_wait(takt::Scheduler& scheduler,
                                                      takt::NamedThread& render);
