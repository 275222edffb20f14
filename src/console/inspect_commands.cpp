#include "console/inspect_commands.hpp"

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/runtime.hpp"
#include "recorder/critical_path.hpp"
#include "recorder/history.hpp"
#include "recorder/output.hpp"
#include "recorder/timeline.hpp"
#include "recorder/trace.hpp"
#include "takt/detail/console_arguments.hpp"
#include "takt/detail/console_text.hpp"
#include "takt/scheduler.hpp"

namespace takt::detail {
namespace {

// A longer path would scroll its beginning away.
constexpr std::size_t most_steps_listed = 40;

constexpr const char* no_probes = "takt was built with TAKT_PROBES=OFF, so it measures nothing.";

std::optional<bool> switch_in(std::string_view word) {
  const std::string lower = lowered(word);
  if (lower == "on" || lower == "start") return true;
  if (lower == "off" || lower == "stop") return false;
  return {};
}

std::string thread_table(const Stats& stats) {
  const auto time = [](std::chrono::nanoseconds span) {
    return span == std::chrono::nanoseconds::zero() ? "-" : in_milliseconds(span);
  };
  std::vector<Row> rows{
      {"Thread", "Tasks", "Steals", "Wake-ups", "Queued", "Busy", "Stalled", "Submitting"}};
  for (const ThreadStats& thread : stats.threads) {
    rows.push_back({thread.name, std::to_string(thread.tasks), std::to_string(thread.steals),
                    std::to_string(thread.wake_ups), std::to_string(thread.queued),
                    time(thread.busy), time(thread.stalled), time(thread.submitting)});
  }
  return tabulated(rows);
}

std::string frame_table(const FrameStats& frames) {
  std::vector<Row> rows{{"Frame", "Latest", "p50", "p90", "p99", "Longest"}};
  for (const FrameTimes& times : frames.times) {
    rows.push_back({times.name.empty() ? "frame" : times.name, std::to_string(times.count),
                    in_milliseconds(times.p50), in_milliseconds(times.p90),
                    in_milliseconds(times.p99), in_milliseconds(times.longest)});
  }
  return counted(static_cast<std::int64_t>(frames.count), "frame") + ", " +
         std::to_string(frames.late) + " late." + (frames.count != 0 ? '\n' + tabulated(rows) : "");
}

ConsoleCommand stats_command(Scheduler& scheduler) {
  return parsing(
      {.name = "Stats",
       .usage = "[On|Off]",
       .help = "Shows what each thread has done, and how long frames take.\n"
               "On and Off say whether the threads' time is measured too."},
      [](ConsoleArguments arguments) -> Parsed<std::optional<bool>> {
        if (arguments.empty()) return std::optional<bool>{};
        if (const std::optional<bool> on = switch_in(arguments[0])) return on;
        return Malformed{shown(arguments[0]) + " is neither On nor Off."};
      },
      [&scheduler](std::optional<bool> on) -> ConsoleReply {
        if (!has_probes && on == true) return failure(no_probes);
        if (on) {
          scheduler.set_timing(*on);
          return {.text = *on ? "Time is measured." : "Time is not measured."};
        }
        const Stats stats = scheduler.stats();
        return {.text = thread_table(stats) + '\n' + frame_table(stats.frames) +
                        (scheduler.timing() ? "" : "\nTime is measured only after: Stats On")};
      });
}

ConsoleReply with_history(Runtime& runtime, std::string_view frame_name,
                          FunctionRef<ConsoleReply(const History&)> use) {
  if (!has_probes) return failure(no_probes);
  const std::optional<Ticks> since = runtime.trace_control().recorded_since();
  if (!since) return failure("Nothing has been recorded. Start with: Trace On");
  return use(History{Recording{runtime, *since, frame_name}});
}

ConsoleReply save_trace(Runtime& runtime, const std::string& path) {
  return with_history(runtime, {}, [&path](const History& history) -> ConsoleReply {
    const std::string problem =
        save_file(path, lowered(path).ends_with(".svg")
                            ? timeline_of(history, history.find(WhichFrame::slowest))
                            : trace_of(history));
    if (!problem.empty()) return failure("Trace " + problem + ". The recording is kept.");
    return {.text = "Wrote " + path + '.'};
  });
}

// Otherwise a mistyped switch, such as "Trace 1", would write a file of that name.
ConsoleReply check_trace(ConsoleArguments arguments) {
  if (arguments.empty() || switch_in(arguments[0]) ||
      arguments[0].find_first_of("./\\") != std::string_view::npos) {
    return {};
  }
  return failure(shown(arguments[0]) + " is neither On, Off nor a file with an extension.");
}

ConsoleCommand trace_command(Runtime& runtime) {
  return {.name = "Trace",
          .usage = "[On|Off|File]",
          .help =
              "Starts or stops recording, or saves what has been recorded.\n"
              "A file named *.svg gets a picture of the slowest frame, and any other a trace "
              "for Perfetto.",
          .run = [&runtime](ConsoleArguments arguments) -> ConsoleReply {
            TraceControl& control = runtime.trace_control();
            if (!arguments.empty()) {
              const std::optional<bool> on = switch_in(arguments[0]);
              if (!on) return save_trace(runtime, std::string{arguments[0]});
              if (!has_probes && *on) return failure(no_probes);
              control.set_recording(*on, RecorderOptions{}.events_per_thread);
              if (!*on && control.is_recording())
                return {.text = "The program's own recorder goes on."};
            }
            return {.text = control.is_recording() ? "Recording is on." : "Recording is off."};
          },
          .check = check_trace};
}

struct FrameChoice {
  WhichFrame which;
  std::string name;  // empty for any
};

std::string absence_of(const FrameChoice& choice) {
  return std::string{"The recording holds no "} +
         (choice.which == WhichFrame::latest_late ? "late" : "whole") + " frame" +
         (choice.name.empty() ? "" : " named " + shown(choice.name)) + " yet.";
}

ConsoleReply describe_path(const History& history, const FrameChoice& choice) {
  const History::Slice* const frame = history.find(choice.which, choice.name);
  if (frame == nullptr) return failure(absence_of(choice));
  const std::vector<PathStep> path = steps_of(critical_path_of(history, *frame->work));
  std::vector<Row> rows{{"Step", "Thread", "Running", "Ready", "Blocked", "Off CPU"}};
  PathStep total{.name = "All " + counted(std::ssize(path), "step")};
  const auto list = [&rows](const PathStep& step) {
    rows.push_back({caption_of(step), step.thread, in_milliseconds(step.running),
                    in_milliseconds(step.ready), in_milliseconds(step.blocked),
                    in_milliseconds(step.off_cpu)});
  };
  for (const PathStep& step : path) {
    if (rows.size() <= most_steps_listed) list(step);
    total.running += step.running;
    total.ready += step.ready;
    total.blocked += step.blocked;
    total.off_cpu += step.off_cpu;
  }
  list(total);
  return {.text = frame->work->name() + " on " + frame->lane->name + " took " +
                  in_milliseconds(frame->end - frame->begin) +
                  (frame->is_late ? ", and was late.\n" : ".\n") + tabulated(rows)};
}

ConsoleCommand critical_path_command(Runtime& runtime) {
  return parsing(
      {.name = "CriticalPath",
       .usage = "[Slowest|Latest|Late] [Name]",
       .help =
           "Lists the chain of tasks that decided how long a recorded frame took.\n"
           "Late is the latest frame that was late. With a name, only frames of that name count."},
      [](ConsoleArguments arguments) -> Parsed<FrameChoice> {
        const std::string word = arguments.empty() ? "slowest" : lowered(arguments[0]);
        const std::string name{arguments.size() > 1 ? arguments[1] : std::string_view{}};
        if (word == "slowest") return FrameChoice{WhichFrame::slowest, name};
        if (word == "latest") return FrameChoice{WhichFrame::latest, name};
        if (word == "late") return FrameChoice{WhichFrame::latest_late, name};
        return Malformed{shown(arguments[0]) + " is neither Slowest nor Latest nor Late."};
      },
      [&runtime](const FrameChoice& choice) {
        return with_history(runtime, choice.name, [&choice](const History& history) {
          return describe_path(history, choice);
        });
      });
}

}  // namespace

std::vector<ConsoleCommand> inspect_commands(Scheduler& scheduler) {
  return {stats_command(scheduler),
          trace_command(Access::impl(scheduler)),
          critical_path_command(Access::impl(scheduler)),
          {.name = "ExplainWaits",
           .help = "Says which threads are held up in a wait, and why.",
           .run = [&scheduler](ConsoleArguments) {
             return ConsoleReply{.text = scheduler.explain_waits()};
           }}};
}

}  // namespace takt::detail
