#pragma once

// The calling thread's mask, straight from the OS and not through the library under test.

#include <takt/cpu_set.hpp>
#include <takt/executor.hpp>

namespace takt::test {

CpuSet own_mask();
/// Narrows the process as a launcher would, while the caller is its only thread that matters.
void set_launch_mask(const CpuSet& cpus);

/// The mask of a thread that `executor` runs a task on.
inline CpuSet mask_in(Executor& executor) {
  Task<CpuSet> task = executor.launch(own_mask);
  task.wait_for(Duration::forever());  // `wait` might run it here
  return task.get();
}

}  // namespace takt::test
