#pragma once

#include <string_view>

namespace takt::c {

/// A copy of `text` that C frees with `takt_text_free`.
[[nodiscard]] char* copy_for_caller(std::string_view text);

}  // namespace takt::c
