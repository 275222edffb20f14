#include "console/syntax.hpp"

#include <algorithm>
#include <cstddef>

#include "takt/detail/console_text.hpp"

namespace takt::detail {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

bool is_comment(std::string_view text) { return text.starts_with('#') || text.starts_with("//"); }

std::size_t length_of_bare_word(std::string_view text) {
  std::size_t end = text.find_first_of(blanks);
  while (end != npos && text[end - 1] == ',') {
    const std::size_t next = text.find_first_not_of(blanks, end);
    if (next == npos || is_comment(text.substr(next))) break;
    end = text.find_first_of(blanks, next);
  }
  return std::min(end, text.size());
}

}  // namespace

Parsed<std::vector<std::string_view>> lines_of(std::string_view script) {
  if (script.size() > Console::max_script_bytes) {
    return Malformed{"A script may have at most " + std::to_string(Console::max_script_bytes) +
                     " bytes."};
  }
  if (script.find('\0') != npos) {
    return Malformed{"The script holds NUL bytes, as UTF-16 does. Save it as UTF-8."};
  }
  std::vector<std::string_view> lines;
  while (!script.empty()) {
    const std::size_t end = std::min(script.find_first_of("\r\n"), script.size());
    lines.push_back(script.substr(0, end));
    script.remove_prefix(std::min(end + (script.substr(end, 2) == "\r\n" ? 2 : 1), script.size()));
  }
  return lines;
}

Parsed<std::vector<std::string_view>> words_of(std::string_view line) {
  if (line.size() > Console::max_line_bytes) {
    return Malformed{"A line may have at most " + std::to_string(Console::max_line_bytes) +
                     " bytes, and this one has " + std::to_string(line.size()) + '.'};
  }
  // On any line, since files get piped in and joined together.
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  line = trimmed(line);
  if (line.find_first_of("\r\n") != npos) {
    return Malformed{"A command is one line. Run several lines as a script."};
  }

  std::vector<std::string_view> words;
  if (line.starts_with(';')) return words;
  while (!line.empty() && !is_comment(line)) {
    std::size_t end = 0;
    if (line.starts_with('"')) {
      end = line.find('"', 1);
      if (end == npos) return Malformed{"The quote in " + shown(line) + " is never closed."};
      words.push_back(line.substr(1, end - 1));
      ++end;
    } else {
      end = length_of_bare_word(line);
      words.push_back(line.substr(0, end));
    }
    line = trimmed(line.substr(end));
  }
  return words;
}

}  // namespace takt::detail
