#include "placement/fuzz_target.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <takt/detail/console_text.hpp>
#include <takt/scheduler.hpp>

#include "placement/commands.hpp"
#include "placement/fake_machine.hpp"

namespace takt::test {

bool fuzz_parsers(std::string_view text) {
  const auto require = [&](bool kept, const char* promise) {
    if (kept) return;
    std::cerr << "Broken by " << detail::shown(text) << ": " << promise << '\n';
    std::abort();
  };

  if (const std::optional<CpuSet> set = CpuSet::parse(text)) {
    require(CpuSet::parse(set->to_mask()) == set, "a mask round-trips");
    require(set->empty() || CpuSet::parse(set->to_string()) == set, "a list round-trips");
  }

  static Scheduler scheduler{{.workers = 0, .max_workers = 1}};
  const CpuSet launch = cpus("1-6");
  FakeMachine machine{Topology{cores(4, 2, 2)}, FakeMachine::Os::like_linux, launch};
  machine.start_workers(2);
  machine.attach("Game");
  Console console{scheduler};
  detail::add_placement_commands(console, *machine.placement);
  // The real one would write to whatever file the text names.
  console.add({.name = "Trace", .run = [](ConsoleArguments) { return ConsoleReply{}; }});

  const auto masks = machine.kernel.masks;
  const int workers = scheduler.workers();
  const Duration spin = scheduler.spin();
  const ConsoleReply reply = console.execute(text);
  require(reply.ok || !reply.text.empty(), "a refusal has a reason");
  require(reply.ok || (machine.kernel.masks == masks && scheduler.workers() == workers &&
                       scheduler.spin() == spin),
          "a refusal changes nothing");

  console.execute_script(text);
  scheduler.set_spin({});
  for (const auto& [id, mask] : machine.kernel.masks) {
    require(!mask.empty() && (mask - launch).empty(), "masks stay within the launch mask");
  }
  machine.placement->release();
  require(machine.kernel.masks == masks, "every mask is restored");
  return reply.ok;
}

}  // namespace takt::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's entry point
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  takt::test::fuzz_parsers({reinterpret_cast<const char*>(data), size});
  return 0;
}
