#include "takt/console.hpp"

#include <concepts>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "c/call.hpp"
#include "c/callback.hpp"
#include "c/handles.hpp"
#include "c/last_error.hpp"
#include "c/text.hpp"
#include "takt/takt.h"

namespace takt::c {
namespace {

using CommandCallback = Callback<takt_command_fn>;

Console* console_at(takt_console* handle) noexcept { return reinterpret_cast<Console*>(handle); }

// A `takt_reply` is the address of the reply's text.
ConsoleReply run_command(const CommandCallback& run, ConsoleArguments arguments) {
  const std::vector<std::string> terminated(arguments.begin(), arguments.end());
  std::vector<const char*> words;
  words.reserve(terminated.size());
  for (const std::string& word : terminated) words.push_back(word.c_str());

  ConsoleReply reply;
  reply.ok = run(words.data(), words.size(), reinterpret_cast<takt_reply*>(&reply.text)) == TAKT_OK;
  return reply;
}

// What the functions that execute something have in common.
takt_result answer_with(Call& call, takt_console* console, char** answer,
                        std::invocable<Console&> auto execute) noexcept {
  call.require(console, "console");
  ConsoleReply reply;
  const takt_result result = call.make(answer, [&] {
    reply = execute(*console_at(console));
    return answer != nullptr ? copy_for_caller(reply.text) : nullptr;
  });
  if (result != TAKT_OK || reply.ok) return result;
  return report(TAKT_FAILED,
                {reply.text.empty() ? "takt: the command failed" : reply.text.c_str()});
}

}  // namespace
}  // namespace takt::c

namespace c = takt::c;

takt_result takt_console_create(takt_scheduler* scheduler, takt_console** console) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  call.require(console, "console");
  return call.make(console, [&] {
    return reinterpret_cast<takt_console*>(new takt::Console(*c::scheduler_at(scheduler)));
  });
}

void takt_console_destroy(takt_console* console) { delete c::console_at(console); }

takt_result takt_console_execute(takt_console* console, const char* line, char** answer) {
  c::Call call{__func__};
  call.require(line, "line");
  return c::answer_with(call, console, answer, [&](takt::Console& on) { return on.execute(line); });
}

takt_result takt_console_execute_script(takt_console* console, const char* script, char** answer) {
  c::Call call{__func__};
  call.require(script, "script");
  return c::answer_with(call, console, answer,
                        [&](takt::Console& on) { return on.execute_script(script); });
}

takt_result takt_console_execute_file(takt_console* console, const char* path, char** answer) {
  c::Call call{__func__};
  call.require(path, "path");
  return c::answer_with(call, console, answer,
                        [&](takt::Console& on) { return on.execute_file(path); });
}

takt_result takt_console_list(takt_console* console, takt_visit_fn visit, void* data) {
  c::Call call{__func__};
  call.require(console, "console");
  call.require(visit, "visit");
  return call.run([&] {
    for (const takt::ConsoleCommand& command : c::console_at(console)->commands())
      visit(data, command.name.c_str(), command.usage.c_str(), command.help.c_str());
  });
}

takt_result takt_console_add(takt_console* console, const char* name, const char* usage,
                             const char* help, takt_command_fn run, void* data, takt_fn release) {
  c::Call call{__func__};
  call.require(console, "console");
  call.require(name, "name");
  call.require(run, "run");
  c::CommandCallback callback{run, data, release};
  return call.run([&] {
    takt::ConsoleCommand command;
    command.name = name;
    if (usage != nullptr) command.usage = usage;
    if (help != nullptr) command.help = help;
    // The console copies its commands.
    command.run = [shared = std::make_shared<c::CommandCallback>(std::move(callback))](
                      takt::ConsoleArguments words) { return c::run_command(*shared, words); };
    c::console_at(console)->add(std::move(command));
  });
}

takt_result takt_reply_append(takt_reply* reply, const char* text) {
  c::Call call{__func__};
  call.require(reply, "reply");
  call.require(text, "text");
  return call.run([&] { reinterpret_cast<std::string*>(reply)->append(text); });
}
