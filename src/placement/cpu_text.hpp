#pragma once

#include <string>
#include <string_view>

#include "takt/cpu_set.hpp"
#include "takt/detail/console_arguments.hpp"

namespace takt::detail {

/// `CpuSet::parse`, with the reason for a refusal.
Parsed<CpuSet> parse_cpus(std::string_view text);
/// Whether `text` starts with `0x`.
bool is_mask(std::string_view text);
/// "CPU 3", "CPUs 2-5,8" or "no CPU".
std::string cpus_text(const CpuSet& cpus);

}  // namespace takt::detail
