#pragma once

/// @file
/// Systems as an entity framework has them: twelve loops over eight columns of floats.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "harness/contest.hpp"
#include "workloads/loops.hpp"

namespace bench {

using Column = std::vector<float>;

/// A loop, and the columns that it uses.
struct ColumnLoop {
  Loop loop;
  /// Item `i` reads and writes element `i` of this one.
  Column* target = nullptr;
  /// Item `i` reads element `i` of this one, or with `reads_neighbours`, also those beside it.
  const Column* source = nullptr;
  bool reads_neighbours = false;
};

/// Returns a pass that has the effect of running the loops one by one.
using PrepareSystems = std::function<Pass(std::span<const ColumnLoop>)>;

/// Runs each loop in parallel, and the next when it has ended.
PrepareSystems one_by_one(const Looper& looper);

/// Each item is a multiplication and an addition. The columns take `run.size` megabytes in all.
/// Gives the time a frame, as do the next two.
Measures light_systems(const Run& run, const PrepareSystems& prepare);
/// Each item is a long polynomial, so memory hardly matters.
Measures heavy_systems(const Run& run, const PrepareSystems& prepare);
/// Each item reads its neighbours, so that most loops need a barrier.
Measures neighbour_systems(const Run& run, const PrepareSystems& prepare);

/// Adds all three with `one_by_one`, like `add_loops`.
void add_systems(Entries& entries, const std::string& variant,
                 const std::function<Measures(const Run&, LoopWorkload)>& host);

}  // namespace bench
