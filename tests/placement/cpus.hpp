#pragma once

#include <string_view>
#include <takt/cpu_set.hpp>

namespace takt::test {

/// `CpuSet::parse` for text that is known to be right.
inline CpuSet cpus(std::string_view text) { return CpuSet::parse(text).value(); }

}  // namespace takt::test
