#pragma once

#include "takt/detail/push_macros.hpp"

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "takt/detail/export.hpp"

namespace takt {

class Scheduler;

namespace detail {
class CommandTable;
}  // namespace detail

/// The answer to a command or a script.
struct ConsoleReply {
  /// False if the input was malformed or a request was refused.
  bool ok = true;
  /// What happened, or why not. It may hold several lines, and ends without a line break.
  std::string text{};
};

/// The words after a command's name, without their quotes. They last until the command returns.
using ConsoleArguments = std::span<const std::string_view>;

/// One command of a `Console`.
struct ConsoleCommand {
  /// Letters, digits, `_`, `-` and `.`.
  std::string name{};
  /// The arguments, as in `<File> [Seconds]`: `<>` marks a required one, `[]` an optional one, and
  /// `...` any number more. The console refuses a line that has too few or too many.
  std::string usage{};
  /// What it does. The first line appears in the list of commands, and all of it in `Help <name>`.
  std::string help{};
  /// Carries it out, on the console's caller. An exception becomes a failed reply.
  std::function<ConsoleReply(ConsoleArguments)> run{};
  /// Optional: refuses malformed arguments, and changes nothing. It is called before `run`, and for
  /// every line of a script before the first one runs.
  std::function<ConsoleReply(ConsoleArguments)> check{};
};

/// Text commands that control a running scheduler, for a game's console, a terminal or a script.
///
/// Names ignore letter case and may start with `takt.` or `massapi.`. Any thread may call any
/// member, and so may a command. `add_commands` in `<takt/placement.hpp>` adds those for CPUs.
class TAKT_API Console {
 public:
  /// The longest line, in bytes. It has room for a mask of every CPU that takt can name.
  static constexpr std::size_t max_line_bytes = std::size_t{32} * 1024;
  /// The longest script, in bytes.
  static constexpr std::size_t max_script_bytes = std::size_t{1024} * 1024;

  /// Starts with the core's commands. `scheduler` must be alive whenever a command runs.
  explicit Console(Scheduler& scheduler);
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  /// Adds a command, or replaces the one that has its name.
  /// @throws Error if the name is malformed or `run` is empty.
  void add(ConsoleCommand command);
  /// Every command, in alphabetical order.
  [[nodiscard]] std::vector<ConsoleCommand> commands() const;

  /// Runs one line. A blank line or a comment succeeds and says nothing.
  ConsoleReply execute(std::string_view line);
  /// Runs a script of one command a line. If any line is malformed, none runs. Otherwise all run,
  /// also those after one that is refused. Each error names `source` and its line.
  ConsoleReply execute_script(std::string_view text, std::string_view source = "script");
  /// Like `execute_script`, for a UTF-8 file. One that cannot be read gives a failed reply.
  ConsoleReply execute_file(const std::string& path);

 private:
  std::unique_ptr<detail::CommandTable> table_;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
