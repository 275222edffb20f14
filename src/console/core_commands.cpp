#include "console/core_commands.hpp"

#include <chrono>
#include <optional>
#include <vector>

#include "takt/detail/console_arguments.hpp"
#include "takt/detail/console_text.hpp"
#include "takt/scheduler.hpp"

namespace takt::detail {
namespace {

// The ceiling on `Config::max_workers`. Anything higher is a slip of the finger.
constexpr int most_workers = 4096;
// A longer spin is a wrong unit, and would keep every worker's CPU busy.
constexpr std::chrono::seconds longest_spin{10};

ConsoleCommand list_threads(Scheduler& scheduler) {
  return {.name = "ListThreads",
          .help = "Lists the scheduler's threads and their ids.",
          .run = [&scheduler](ConsoleArguments) -> ConsoleReply {
            std::vector<Row> rows{{"Thread", "Id"}};
            for (const ThreadInfo& thread : scheduler.threads()) {
              rows.push_back({thread.name, std::to_string(thread.os_id), role_tag(thread.role)});
            }
            return {.text = tabulated(rows)};
          }};
}

ConsoleCommand set_workers(Scheduler& scheduler) {
  return parsing(
      {.name = "SetWorkers", .usage = "<Count>", .help = "Sets how many workers run at once."},
      [](ConsoleArguments arguments) {
        return parse_integer("Count", arguments[0], 0, most_workers);
      },
      [&scheduler](int count) -> ConsoleReply {
        scheduler.set_workers(count);
        const int now = scheduler.workers();
        return {.text = "The scheduler has " + counted(now, "worker") +
                        (now < count ? ", the most that its max_workers allows." : ".")};
      });
}

ConsoleCommand set_spin(Scheduler& scheduler) {
  return parsing(
      {.name = "SetSpin",
       .usage = "<Time> [Unit]",
       .help = "Sets how long an idle thread looks for work before it sleeps.\n"
               "The unit is ns, us (the default), ms or s, as in: SetSpin 0.5ms"},
      [](ConsoleArguments arguments) {
        const std::vector<std::string> words(arguments.begin(), arguments.end());
        return parse_duration("Time", joined(words, " "), longest_spin);
      },
      [&scheduler](std::chrono::nanoseconds spin) -> ConsoleReply {
        scheduler.set_spin(spin);
        return {.text =
                    "Idle threads spin for " + duration_text(scheduler.spin().nanoseconds()) + '.'};
      });
}

}  // namespace

std::vector<ConsoleCommand> core_commands(Scheduler& scheduler) {
  return {list_threads(scheduler), set_spin(scheduler), set_workers(scheduler)};
}

}  // namespace takt::detail
