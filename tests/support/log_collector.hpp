#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <takt/config.hpp>
#include <vector>

namespace takt::test {

/// Keeps what a scheduler logs.
class LogCollector {
 public:
  /// For `Config::log`. The collector must outlive the scheduler.
  [[nodiscard]] std::function<void(LogLevel, std::string_view)> sink();

  /// How many messages of `level` contain `text`.
  [[nodiscard]] int count(LogLevel level, std::string_view text = {}) const;
  /// Every message, one a line.
  [[nodiscard]] std::string text() const;

 private:
  struct Message {
    LogLevel level;
    std::string text;
  };

  mutable std::mutex mutex_;
  std::vector<Message> messages_;
};

}  // namespace takt::test
