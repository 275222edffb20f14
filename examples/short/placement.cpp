// Keeps the workers off Game's core, from code and from the console.

#include <cstdio>
#include <takt/console.hpp>
#include <takt/placement.hpp>
#include <takt/takt.hpp>

int main() {
  takt::Scheduler scheduler;
  takt::NamedThread game{scheduler, "Game"};
  game.attach();

  takt::Placement placement{scheduler};
  const takt::PlacementResult result = placement.isolate();
  std::puts(result.message.c_str());  // What it chose, or why it could not.

  takt::Console console{scheduler};
  takt::add_commands(console, placement);
  const takt::ConsoleReply reply = console.execute("ListThreads");
  std::puts(reply.text.c_str());
  return reply.ok ? 0 : 1;
}
