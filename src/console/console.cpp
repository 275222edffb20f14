#include "takt/console.hpp"

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <exception>
#include <fstream>
#include <system_error>
#include <utility>

#include "base/errors.hpp"
#include "console/core_commands.hpp"
#include "console/inspect_commands.hpp"
#include "console/syntax.hpp"
#include "console/table.hpp"
#include "takt/detail/console_arguments.hpp"
#include "takt/detail/console_text.hpp"

namespace takt {
namespace detail {
namespace {

// Past this many, the file is probably no script at all, and more errors would only scroll.
constexpr std::size_t max_errors_listed = 10;

// A line that has passed every check. One without a command is blank or a comment.
struct Call {
  CommandTable::Entry command{};
  std::vector<std::string_view> arguments{};
};

ConsoleReply attempt(const std::function<ConsoleReply(ConsoleArguments)>& step, const Call& call) {
  ConsoleReply reply;
  const std::exception_ptr error = guarded([&] { reply = step(call.arguments); });
  return error ? failure(call.command->name + ": " + describe(error)) : reply;
}

// Why the number of arguments does not fit the command's usage, or nothing.
std::string miscounted(const Call& call) {
  const std::string& usage = call.command->usage;
  std::vector<std::string_view> required;
  std::size_t most = 0;
  for (std::size_t at = 0; (at = usage.find_first_of("<[", at)) != std::string::npos; ++most) {
    const std::size_t end = usage.find(usage[at] == '<' ? '>' : ']', at);
    if (usage[at] == '<') required.push_back(std::string_view{usage}.substr(at + 1, end - at - 1));
    at = end;
  }
  const std::size_t given = call.arguments.size();
  if (given < required.size()) return std::string{required[given]} + " is missing.";
  if (given > most && usage.find("...") == std::string::npos) {
    return shown(call.arguments[most]) + " is one argument too many.";
  }
  return {};
}

Parsed<Call> prepare(const CommandTable& table, std::string_view line) {
  const auto words = words_of(line);
  if (!words) return words.error();
  if (words->empty()) return Call{};
  const auto command = table.find(words->front());
  if (!command) return command.error();

  Call call{*command, {words->begin() + 1, words->end()}};
  std::string reason = miscounted(call);
  if (reason.empty()) {
    const ConsoleReply verdict =
        call.command->check ? attempt(call.command->check, call) : ConsoleReply{};
    if (verdict.ok) return call;
    reason = verdict.text;
  }
  return Malformed{reason + " Usage: " + synopsis(*call.command)};
}

ConsoleReply run(const Call& call) {
  return call.command ? attempt(call.command->run, call) : ConsoleReply{};
}

std::string at_line(std::string_view source, std::size_t index, const std::string& text) {
  return std::string{source} + ": line " + std::to_string(index + 1) + ": " + text;
}

ConsoleReply run_script(const CommandTable& table, std::string_view text, std::string_view source) {
  const auto lines = lines_of(text);
  if (!lines) return failure(std::string{source} + ": " + lines.error().reason);

  std::vector<std::pair<std::size_t, Call>> calls;
  std::vector<std::string> output;
  for (std::size_t i = 0; i < lines->size() && output.size() < max_errors_listed; ++i) {
    const Parsed<Call> call = prepare(table, (*lines)[i]);
    if (!call) {
      output.push_back(at_line(source, i, call.error().reason));
    } else if (call->command) {
      calls.emplace_back(i, *call);
    }
  }
  if (!output.empty()) return failure(joined(output, "\n") + "\nNo line was run.");

  bool ok = true;
  for (const auto& [index, call] : calls) {
    const ConsoleReply reply = run(call);
    ok = ok && reply.ok;
    if (!reply.ok) {
      output.push_back(at_line(source, index, reply.text));
    } else if (!reply.text.empty()) {
      output.push_back(reply.text);
    }
  }
  return {.ok = ok, .text = joined(output, "\n")};
}

}  // namespace
}  // namespace detail

Console::Console(Scheduler& scheduler) : table_(std::make_unique<detail::CommandTable>()) {
  add(table_->help_command());
  for (ConsoleCommand& command : detail::core_commands(scheduler)) add(std::move(command));
  for (ConsoleCommand& command : detail::inspect_commands(scheduler)) add(std::move(command));
}

Console::~Console() = default;

void Console::add(ConsoleCommand command) { table_->add(std::move(command)); }

std::vector<ConsoleCommand> Console::commands() const { return table_->all(); }

ConsoleReply Console::execute(std::string_view line) {
  const auto call = detail::prepare(*table_, line);
  return call ? detail::run(*call) : detail::failure(call.error().reason);
}

ConsoleReply Console::execute_script(std::string_view text, std::string_view source) {
  return detail::run_script(*table_, text, source);
}

ConsoleReply Console::execute_file(const std::string& path) {
  // One byte past the limit shows that a file is too long, without reading all of it.
  std::string text(max_script_bytes + 1, '\0');
  std::ifstream file{path, std::ios::binary};
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    const std::string reason = std::generic_category().message(errno);
    return detail::failure("Cannot read " + path + ": " + reason + '.');
  }
  text.resize(static_cast<std::size_t>(file.gcount()));
  return execute_script(text, path);
}

}  // namespace takt
