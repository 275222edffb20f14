#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace crowd {

/// What the command line asked for.
struct Options {
  /// None means until the user quits.
  std::optional<std::size_t> frames;
  std::size_t entities = 100'000;
  std::optional<int> workers;
  std::optional<std::string> image;
  std::optional<std::string> trace;
  std::optional<std::string> script;
  std::vector<std::string> commands;
  bool stream = false;
  bool window = false;
};

/// Gives the options, or else prints the help or what is wrong, and gives an exit status.
std::variant<Options, int> parse_options(int argc, const char* const* argv);

/// A file's extension in lower case, as in ".png".
std::string suffix_of(const std::string& path);

}  // namespace crowd
