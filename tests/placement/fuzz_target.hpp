#pragma once

#include <string_view>

namespace takt::test {

/// Gives `text` to `CpuSet::parse`, and to a console as a line and as a script. Aborts if a promise
/// is broken. Returns whether the console took it as a line.
bool fuzz_parsers(std::string_view text);

}  // namespace takt::test
