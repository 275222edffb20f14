#include "controls.hpp"

#include <cstdio>
#include <string>

namespace crowd {
namespace {

/// Prints a reply, and gives whether it is a success.
bool show(const takt::ConsoleReply& reply) {
  std::FILE* const stream = reply.ok ? stdout : stderr;
  if (!reply.text.empty()) std::fprintf(stream, "%s\n", reply.text.c_str());
  std::fflush(stream);
  return reply.ok;
}

}  // namespace

Controls::Controls(takt::Scheduler& scheduler, takt::NamedThread& game, const Options& options)
    : scheduler_(scheduler),
      terminal_(game, [this](const std::string& line) { show(console_.execute(line)); }) {
#ifdef CROWD_HAS_PLACEMENT
  takt::add_commands(console_, placement_);
#endif
  console_.add({.name = "Quit",
                .help = "Ends the demo within a frame.",
                .run = [this](takt::ConsoleArguments) {
                  quit_requested_ = true;
                  return takt::ConsoleReply{};
                }});

  if (options.script && !show(console_.execute_file(*options.script))) start_up_succeeded_ = false;
  for (const std::string& command : options.commands) {
    if (!show(console_.execute(command))) start_up_succeeded_ = false;
  }
}

}  // namespace crowd
