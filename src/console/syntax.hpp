#pragma once

// How a script falls into lines, and a line into words.

#include <string_view>
#include <vector>

#include "takt/detail/console_arguments.hpp"

namespace takt::detail {

/// Lines end in LF, CRLF or CR. Blank ones are kept, so that positions are line numbers.
Parsed<std::vector<std::string_view>> lines_of(std::string_view script);

/// Words are parted by blanks, but a word that ends in a comma runs on, as in `2-5, 8`. Double
/// quotes hold anything but themselves. `#` or `//` in place of a word starts a comment, and so
/// does `;` in place of the first.
Parsed<std::vector<std::string_view>> words_of(std::string_view line);

}  // namespace takt::detail
