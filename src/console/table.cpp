#include "console/table.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "takt/detail/console_text.hpp"
#include "takt/detail/raise.hpp"

namespace takt::detail {
namespace {

std::string key_of(std::string_view name) {
  std::string key = lowered(name);
  for (const std::string_view prefix : {"takt.", "massapi."}) {
    if (key.starts_with(prefix)) return key.substr(prefix.size());
  }
  return key;
}

bool is_placement_command(std::string_view key) {
  constexpr std::array keys{
      "pintaskworkers",     "resettaskworkers",   "pinthread",        "isolate",
      "setprocessaffinity", "getprocessaffinity", "setreservedcores", "topology"};
  return std::ranges::find(keys, key) != keys.end();
}

}  // namespace

std::string synopsis(const ConsoleCommand& command) {
  return command.usage.empty() ? command.name : command.name + ' ' + command.usage;
}

void CommandTable::add(ConsoleCommand command) {
  const std::string key = key_of(command.name);
  if (key.empty() ||
      key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") != std::string::npos) {
    raise("a command's name is made of letters, digits, '_', '-' and '.', unlike " +
          shown(command.name));
  }
  if (!command.run) raise("the command " + command.name + " has nothing to run");

  // Declared before the lock, so that a replaced command is destroyed outside it.
  Entry entry = std::make_shared<const ConsoleCommand>(std::move(command));
  const std::scoped_lock lock{mutex_};
  commands_[key].swap(entry);
}

Parsed<CommandTable::Entry> CommandTable::find(std::string_view name) const {
  const std::string key = key_of(name);
  const std::scoped_lock lock{mutex_};
  if (const auto found = commands_.find(key); found != commands_.end()) return found->second;
  if (is_placement_command(key)) {
    return Malformed{"Unknown command " + shown(name) +
                     ". It comes with takt::placement, which this program has not added."};
  }

  std::vector<std::string> names;
  names.reserve(commands_.size());
  for (const auto& command : commands_) names.push_back(command.second->name);
  const std::string hint = suggestion(key, names);
  return Malformed{"Unknown command " + shown(name) + '.' +
                   (hint.empty() ? " Help lists the commands." : hint)};
}

std::vector<ConsoleCommand> CommandTable::all() const {
  const std::scoped_lock lock{mutex_};
  std::vector<ConsoleCommand> result;
  result.reserve(commands_.size());
  for (const auto& command : commands_) result.push_back(*command.second);
  return result;
}

ConsoleCommand CommandTable::help_command() const {
  return {.name = "Help",
          .usage = "[Command]",
          .help = "Lists the commands, or explains one.",
          .run = [this](ConsoleArguments arguments) -> ConsoleReply {
            if (!arguments.empty()) {
              const Parsed<Entry> command = find(arguments[0]);
              if (!command) return failure(command.error().reason);
              return {.text = std::string{trimmed(synopsis(**command) + '\n' + (*command)->help)}};
            }
            std::vector<Row> rows;
            for (const ConsoleCommand& command : all()) {
              rows.push_back({synopsis(command), std::string{split(command.help, '\n').front()}});
            }
            return {.text = tabulated(rows)};
          }};
}

}  // namespace takt::detail
