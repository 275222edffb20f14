#pragma once

#include "takt/detail/push_macros.hpp"

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "takt/detail/placement_export.hpp"

namespace takt {

/// A set of logical CPUs, by the OS's numbers. On Windows, a CPU's number is 64 times its processor
/// group plus its place in that group.
class TAKT_PLACEMENT_API CpuSet {
 public:
  /// The highest CPU number. It bounds the memory that a mistyped range can take.
  static constexpr int max_cpu = 65535;

  /// The empty set.
  CpuSet() = default;
  /// The CPUs listed.
  /// @throws Error if one is negative or above `max_cpu`.
  CpuSet(std::initializer_list<int> cpus);

  /// Reads a list such as "2-5,70" or a mask such as "0xF0". None if `text` is blank or malformed,
  /// or names a CPU above `max_cpu`.
  [[nodiscard]] static std::optional<CpuSet> parse(std::string_view text);

  /// The shortest list, such as "2-5,70". Empty for the empty set.
  [[nodiscard]] std::string to_string() const;
  /// The mask, such as "0xF0".
  [[nodiscard]] std::string to_mask() const;
  /// The CPUs, in ascending order.
  [[nodiscard]] std::vector<int> to_vector() const;

  /// How many CPUs it holds.
  [[nodiscard]] int count() const noexcept;
  /// Whether it holds none.
  [[nodiscard]] bool empty() const noexcept { return words_.empty(); }
  /// Whether it holds `cpu`, which may be any number.
  [[nodiscard]] bool contains(int cpu) const noexcept;

  /// Adds one CPU.
  /// @throws Error if it is negative or above `max_cpu`.
  void insert(int cpu) { insert(cpu, cpu); }
  /// Adds the CPUs from `first` to `last`, both included.
  /// @throws Error unless 0 <= `first` <= `last` <= `max_cpu`.
  void insert(int first, int last);

  /// The CPUs in either set.
  [[nodiscard]] CpuSet operator|(const CpuSet& other) const;
  /// The CPUs in both sets.
  [[nodiscard]] CpuSet operator&(const CpuSet& other) const;
  /// The CPUs of this set that are not in `other`.
  [[nodiscard]] CpuSet operator-(const CpuSet& other) const;
  /// Whether both hold the same CPUs.
  [[nodiscard]] bool operator==(const CpuSet& other) const = default;

 private:
  std::vector<std::uint64_t> words_;  // The last is never 0, so equal sets have equal words.
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
