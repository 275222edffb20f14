#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "takt/console.hpp"
#include "takt/detail/console_arguments.hpp"

namespace takt::detail {

/// A console's commands, by any spelling of their names.
class CommandTable {
 public:
  /// Shared, so that a command can be replaced while it runs.
  using Entry = std::shared_ptr<const ConsoleCommand>;

  void add(ConsoleCommand command);
  /// The error suggests the nearest name.
  [[nodiscard]] Parsed<Entry> find(std::string_view name) const;
  [[nodiscard]] std::vector<ConsoleCommand> all() const;
  /// `Help`, which describes this table.
  [[nodiscard]] ConsoleCommand help_command() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Entry> commands_;
};

/// The name, followed by the arguments.
std::string synopsis(const ConsoleCommand& command);

}  // namespace takt::detail
