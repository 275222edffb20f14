// takt's commands inside a console that the host already has.

#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <takt/console.hpp>
#include <takt/takt.hpp>
#include <utility>

namespace {

/// Stands for an engine's console: a table of names, each with a handler of the rest of the line.
class HostConsole {
 public:
  using Handler = std::function<std::string(const std::string& arguments)>;

  void add(const std::string& name, Handler handler) { handlers_[name] = std::move(handler); }

  void type(const std::string& line) const {
    const std::string name = line.substr(0, line.find(' '));
    const std::string answer = handlers_.at(name)(line.substr(name.size()));
    std::printf("> %s\n%s\n", line.c_str(), answer.c_str());
  }

 private:
  std::map<std::string, Handler> handlers_;
};

}  // namespace

int main() {
  takt::Scheduler scheduler;
  HostConsole host;

  takt::Console console{scheduler};
  for (const takt::ConsoleCommand& command : console.commands()) {
    const std::string prefix = command.name + " ";
    host.add("jobs." + command.name, [&console, prefix](const std::string& arguments) {
      const takt::ConsoleReply reply = console.execute(prefix + arguments);
      return reply.ok ? reply.text : "error: " + reply.text;
    });
  }

  host.type("jobs.SetWorkers 3");
  host.type("jobs.SetWorkers many");  // Refused, and nothing changes.
  return scheduler.workers() == 3 ? 0 : 1;
}
