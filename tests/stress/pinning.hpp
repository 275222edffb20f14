#pragma once

#include <cstddef>
#include <functional>
#include <takt/scheduler.hpp>

namespace takt::test {

/// A function that pins the workers, or frees them, as its argument chooses. Destroying it frees
/// them too. It is empty in a build without the placement library.
std::function<void(std::size_t)> make_pinner(Scheduler& scheduler);

}  // namespace takt::test
