#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "harness/rival.hpp"

namespace bench {

/// How one workload is to be run.
struct Run {
  /// How many threads do work, the calling one included.
  int threads = 2;
  /// The workload's size, in its own terms. 0 means its usual one.
  std::size_t size = 0;
  /// Only check the results: sizes shrink, and the figures mean nothing.
  bool smoke = false;
  /// For the workloads that run frames at a fixed rate.
  int hertz = 60;
  /// For the workload that runs beside another program.
  Rival rival = Rival::steady;

  /// The size to use, given the workload's usual one and the one for a smoke run.
  [[nodiscard]] std::size_t size_or(std::size_t usual, std::size_t small) const {
    if (smoke) return small;
    return size != 0 ? size : usual;
  }
};

/// A run's figures, by name. Times are in nanoseconds.
using Measures = std::map<std::string, double>;

/// One repetition of whatever is being timed.
using Pass = std::function<void()>;

/// One way in which a contestant does a workload.
struct Entry {
  /// "workload", or "workload/variant" where it has several ways, such as partitioners.
  std::string name;
  std::function<Measures(const Run&)> measure;
};

using Entries = std::vector<Entry>;

/// A contestant's `main`: lists or runs its entries as the command line says.
int contest(int argc, const char* const* argv, std::string_view contestant, const Entries& entries);

/// Ends the process with a message unless `holds`. It does not unwind, as a scheduler that gave a
/// wrong result may still have tasks that refer to the stack.
void check(bool holds, const char* promise);

}  // namespace bench
