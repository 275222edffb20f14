#include "support/log_collector.hpp"

#include <algorithm>

namespace takt::test {

std::function<void(LogLevel, std::string_view)> LogCollector::sink() {
  return [this](LogLevel level, std::string_view text) {
    const std::scoped_lock lock{mutex_};
    messages_.push_back({level, std::string{text}});
  };
}

int LogCollector::count(LogLevel level, std::string_view text) const {
  const std::scoped_lock lock{mutex_};
  return static_cast<int>(std::ranges::count_if(messages_, [&](const Message& message) {
    return message.level == level && message.text.find(text) != std::string::npos;
  }));
}

std::string LogCollector::text() const {
  const std::scoped_lock lock{mutex_};
  std::string lines;
  for (const Message& message : messages_) lines += message.text + '\n';
  return lines;
}

}  // namespace takt::test
