#include "site_name.hpp"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>
#include <sstream>
#include <string_view>

namespace takt::simulation {
namespace {

// For each function that is inlined there, innermost first, a line with its name and one with its
// place.
std::istringstream describe(Site site) {
  std::ostringstream command;
  command << "addr2line -Cfi -e /proc/" << getpid() << "/exe " << std::hex
          << static_cast<std::uintptr_t>(site) - 1;  // the call, and not what follows it
  // NOLINTNEXTLINE(cert-env33-c): the command holds only numbers
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe{popen(command.str().c_str(), "r"),
                                                             &pclose};
  std::array<char, 1U << 16U> text{};
  if (pipe != nullptr) static_cast<void>(std::fread(text.data(), 1, text.size() - 1, pipe.get()));
  return std::istringstream{text.data()};
}

// "Deque::steal" for "takt::detail::Deque<takt::detail::Job>::steal()".
std::string shorten(std::string_view function) {
  std::string name;
  int depth = 0;
  for (const char letter : function) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) name += letter;
    if (letter == '>' || letter == ')') --depth;
  }
  for (const std::string_view noise : {"takt::", "detail::", "simulation::", " const"}) {
    for (std::size_t at = name.find(noise); at != std::string::npos; at = name.find(noise))
      name.erase(at, noise.size());
  }
  return name.substr(name.find_first_not_of(':', name.rfind(' ') + 1));
}

}  // namespace

std::string name_of(Site site) {
  if (site == Site{}) return "(lines that were only read)";
  constexpr std::string_view root = TAKT_SOURCE_DIR "/";
  std::istringstream frames = describe(site);
  for (std::string function, place;
       std::getline(frames, function) && std::getline(frames, place);) {
    // A lock goes by the name of what it guards.
    if (!place.starts_with(root) || place.find("spin_lock.hpp") != std::string::npos) continue;
    place.erase(0, root.size());
    return shorten(function) + " at " + place.substr(0, place.find(' '));
  }
  return "(in the standard library)";
}

}  // namespace takt::simulation
