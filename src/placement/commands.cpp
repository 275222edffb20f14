#include "placement/commands.hpp"

#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "placement/cpu_text.hpp"
#include "placement/selection.hpp"
#include "placement/topology_map.hpp"
#include "takt/detail/console_arguments.hpp"
#include "takt/detail/console_text.hpp"

namespace takt::detail {
namespace {

// Leaves CPUs 0 and 1 to the named threads.
constexpr int default_start_core = 2;
constexpr int most_cpus = CpuSet::max_cpu + 1;

ConsoleReply reply(const PlacementResult& result) { return {result.ok, result.message}; }

std::string with_cpus_help(const std::string& help) {
  return help + '\n' + std::string{Selection::help};
}

bool is_off(std::string_view word) { return lowered(word) == "off"; }

// Passes the CPUs that `selection` picks from `allowed` to `request`.
ConsoleReply with_cpus(const PlacementControl& control, const Selection& selection,
                       const CpuSet& allowed, std::invocable<const CpuSet&> auto request) {
  const std::optional<Topology>& topology = control.machine().topology;
  std::string reason = control.why_unsupported();
  if (reason.empty() && selection.needs_topology()) reason = control.why_no_topology();
  if (!reason.empty()) return failure("Cannot choose CPUs: " + reason);
  const Parsed<CpuSet> cpus =
      selection.resolve(topology.value_or(Topology{std::vector<Core>{}}), allowed);
  return cpus ? reply(request(*cpus)) : failure(cpus.error().reason);
}

ConsoleReply process_mask(const PlacementControl& control) {
  const std::string reason = control.why_unsupported();
  if (!reason.empty()) return failure("Cannot read the process mask: " + reason);
  const CpuSet cpus = control.process_affinity();
  return {.text = "The process has " + cpus_text(cpus) + " (" + cpus.to_mask() + ")."};
}

// A bare number is a count, so a list needs a comma or a dash between its numbers.
bool is_count(std::string_view word) {
  const bool numeric = word.find_first_of("0123456789+-") == 0 && !is_mask(word);
  return numeric && word.find_first_of(",-&", 1) == std::string_view::npos;
}

Parsed<Selection> parse_worker_cpus(ConsoleArguments arguments) {
  if (!is_count(arguments[0])) {
    Parsed<Selection> selection = Selection::parse("CoreCount or Cpus", arguments[0]);
    if (!selection || arguments.size() == 1) return selection;
    return Malformed{"StartCore goes only with a CoreCount, not with " + shown(arguments[0]) + '.'};
  }
  const Parsed<int> start = arguments.size() == 1
                                ? Parsed<int>{default_start_core}
                                : parse_integer("StartCore", arguments[1], 0, CpuSet::max_cpu);
  const Parsed<int> count =
      parse_integer("CoreCount", arguments[0], 1, most_cpus - (start ? *start : 0));
  if (!count) return count.error();
  if (!start) return start.error();
  CpuSet cpus;
  cpus.insert(*start, *start + *count - 1);
  return Selection{cpus};
}

ConsoleCommand pin_task_workers(PlacementControl& control) {
  return parsing({.name = "PinTaskWorkers",
                  .usage = "<CoreCount|Cpus> [StartCore]",
                  .help = with_cpus_help("Confines the workers to some CPUs.\n"
                                         "A bare number is a count of consecutive CPUs, from "
                                         "StartCore or else CPU " +
                                         std::to_string(default_start_core) + '.')},
                 parse_worker_cpus, [&control](const Selection& selection) {
                   return with_cpus(control, selection, control.process_affinity(),
                                    [&](const CpuSet& cpus) { return control.pin_workers(cpus); });
                 });
}

Parsed<Policy::Name> find_named_thread(const PlacementControl& control, const std::string& name) {
  std::vector<Policy::Name> matches;
  std::vector<std::string> names;
  for (const ThreadInfo& thread : control.members()) {
    if (thread.role != ThreadRole::named) continue;
    if (lowered(thread.name) == lowered(name)) matches.emplace_back(thread.index, thread.name);
    names.push_back(thread.name);
  }
  if (matches.size() == 1) return matches.front();
  if (!matches.empty()) return Malformed{"Several threads are called " + shown(name) + '.'};
  std::string hint = suggestion(name, names);
  if (hint.empty() && !names.empty()) hint = " The named threads are " + joined(names, ", ") + '.';
  return Malformed{"No named thread called " + shown(name) + " is running." + hint};
}

ConsoleCommand pin_thread(PlacementControl& control) {
  struct Request {
    std::string thread;
    std::optional<Selection> cpus{};
  };
  return parsing(
      {.name = "PinThread",
       .usage = "<Thread> <Cpus|off>",
       .help = with_cpus_help("Confines a named thread to some CPUs, or frees it.\n"
                              "A bare number is that one CPU.")},
      [](ConsoleArguments arguments) -> Parsed<Request> {
        if (is_off(arguments[1])) return Request{std::string{arguments[0]}};
        const Parsed<Selection> cpus = Selection::parse("Cpus", arguments[1]);
        if (!cpus) return cpus.error();
        return Request{std::string{arguments[0]}, *cpus};
      },
      [&control](const Request& request) {
        const Parsed<Policy::Name> thread = find_named_thread(control, request.thread);
        if (!thread) return failure(thread.error().reason);
        if (!request.cpus) return reply(control.unpin(*thread));
        return with_cpus(control, *request.cpus, control.process_affinity(),
                         [&](const CpuSet& cpus) { return control.pin(*thread, cpus); });
      });
}

ConsoleCommand set_process_affinity(PlacementControl& control) {
  using Request = std::optional<Selection>;
  return parsing(
      {.name = "SetProcessAffinity",
       .usage = "[Cpus]",
       .help = with_cpus_help("Confines every thread of the process, or shows its mask.")},
      [&control](ConsoleArguments arguments) -> Parsed<Request> {
        if (arguments.empty()) return Request{};
        if (is_digits(arguments[0])) {
          return Malformed{"Cpus: the bare number " + shown(arguments[0]) +
                           " could be a mask, a count or a CPU. Write 0xF0, or a list such as 2-5 "
                           "or 3-3. " +
                           process_mask(control).text};
        }
        const Parsed<Selection> cpus = Selection::parse("Cpus", arguments[0]);
        if (!cpus) return cpus.error();
        return Request{*cpus};
      },
      [&control](const Request& request) {
        if (!request) {
          ConsoleReply mask = process_mask(control);
          mask.text += " Usage: SetProcessAffinity [Cpus], as in 0xF0, 2-5,8 or performance";
          return mask;
        }
        const Machine& machine = control.machine();
        return with_cpus(control, *request, machine.os.available(machine.launch),
                         [&](const CpuSet& cpus) { return control.set_process_affinity(cpus); });
      });
}

ConsoleCommand set_reserved_cores(PlacementControl& control) {
  return parsing(
      {.name = "SetReservedCores",
       .usage = "<N>",
       .help = "Leaves the last N physical cores to other software.\n"
               "One core always stays. 0 or less takes them back."},
      [](ConsoleArguments arguments) {
        return parse_integer("N", arguments[0], -most_cpus, most_cpus);
      },
      [&control](int count) { return reply(control.reserve_cores(count)); });
}

ConsoleCommand isolate(PlacementControl& control) {
  return parsing(
      {.name = "Isolate",
       .usage = "[on|off]",
       .help = "Puts the named threads and the workers on separate physical cores.\n"
               "The best core goes to Game. Isolate off frees every pinned thread."},
      [](ConsoleArguments arguments) -> Parsed<bool> {
        if (arguments.empty() || lowered(arguments[0]) == "on") return true;
        if (is_off(arguments[0])) return false;
        return Malformed{shown(arguments[0]) + " is neither on nor off."};
      },
      [&control](bool on) { return reply(on ? control.isolate() : control.unpin_all()); });
}

ConsoleReply list_threads(const PlacementControl& control) {
  std::vector<Row> rows{{"Thread", "Id", "CPUs"}};
  for (const PlacedThread& thread : control.threads()) {
    rows.push_back({thread.name.empty() ? "-" : thread.name, std::to_string(thread.os_id),
                    thread.cpus.empty() ? "-" : thread.cpus.to_string(),
                    thread.role ? role_tag(*thread.role) : ""});
  }
  return {.text = tabulated(rows)};
}

ConsoleReply show_topology(const PlacementControl& control) {
  const std::optional<Topology>& topology = control.machine().topology;
  if (!topology) return failure("Cannot show the topology: " + control.why_no_topology());
  return {.text = topology_map(*topology, control.process_affinity(), control.threads())};
}

}  // namespace

void add_placement_commands(Console& console, PlacementControl& control) {
  console.add(isolate(control));
  console.add(pin_task_workers(control));
  console.add(pin_thread(control));
  console.add(set_process_affinity(control));
  console.add(set_reserved_cores(control));
  console.add({.name = "GetProcessAffinity",
               .help = "Shows the CPUs that the process may use.",
               .run = [&control](ConsoleArguments) { return process_mask(control); }});
  console.add({.name = "ListThreads",
               .help = "Lists the threads of the process, with their ids and CPUs.",
               .run = [&control](ConsoleArguments) { return list_threads(control); }});
  console.add({.name = "ResetTaskWorkers",
               .help = "Gives the workers back the CPUs that they had before they were pinned.",
               .run = [&control](ConsoleArguments) { return reply(control.reset_workers()); }});
  console.add({.name = "Topology",
               .help = "Shows the cores, their kinds and caches, and who runs where.",
               .run = [&control](ConsoleArguments) { return show_topology(control); }});
}

}  // namespace takt::detail
