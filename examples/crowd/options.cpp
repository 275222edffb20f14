#include "options.hpp"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <locale>
#include <system_error>

namespace crowd {
namespace {

constexpr int usage_error = 2;
constexpr std::size_t default_frames = 400;
// The limits keep a slip of the finger from filling the memory.
constexpr std::uint64_t most_frames = 100'000'000;
constexpr std::uint64_t most_entities = 10'000'000;
constexpr std::uint64_t most_workers = 1024;

/// Takes decimal digits alone, where CLI11 would read "010" as octal and wrap "-1" round.
CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) {
  const std::string range = std::to_string(least) + " to " + std::to_string(most);
  const auto check = [=](std::string& text) -> std::string {
    std::uint64_t value = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc{} || stop != end || value < least || value > most) {
      return "expected a whole number from " + range + ", not '" + text + "'";
    }
    text = std::to_string(value);
    return {};
  };
  return {check, ""};
}

/// Catches the common mistakes before the run rather than after it.
std::string check_output_path(const std::string& text) {
  const std::filesystem::path path{text};
  std::error_code ignored;
  if (!path.has_filename() || is_directory(path, ignored)) {
    return "expected the name of a file, not '" + text + "'";
  }
  if (path.has_parent_path() && !is_directory(path.parent_path(), ignored)) {
    return "there is no folder '" + path.parent_path().string() + "' for '" + text + "'";
  }
  return {};
}

std::string check_png_name(const std::string& text) {
  return suffix_of(text) == ".png" ? ""
                                   : "the picture is a PNG, so '" + text + "' must end in .png";
}

}  // namespace

std::string suffix_of(const std::string& path) {
  std::string suffix = std::filesystem::path{path}.extension().string();
  for (char& letter : suffix) letter = std::tolower(letter, std::locale::classic());
  return suffix;
}

std::variant<Options, int> parse_options(int argc, const char* const* argv) {
  Options options;
  CLI::App app{
      "Runs a flocking crowd on takt. While it runs, type console commands such as Help or Quit.",
      "demo"};
  app.option_defaults()->take_last();
  app.add_option("--frames", options.frames,
                 "How many frames to run (default " + std::to_string(default_frames) + ")")
      ->type_name("N")
      ->transform(whole_number(1, most_frames));
  app.add_option("--entities", options.entities,
                 "The size of the crowd (default " + std::to_string(options.entities) + ")")
      ->type_name("N")
      ->transform(whole_number(1, most_entities));
  app.add_option("--workers", options.workers,
                 "How many workers, 0 or more (default: one less than the usable CPUs)")
      ->type_name("N")
      ->transform(whole_number(0, most_workers));
  app.add_option("--image", options.image, "Save the last frame")
      ->type_name("FILE.png")
      ->check(check_output_path)
      ->check(check_png_name);
  app.add_option("--trace", options.trace,
                 "Save the last frames for Perfetto; or to FILE.svg, a picture of the slowest")
      ->type_name("FILE")
      ->check(check_output_path);
  app.add_option("--script", options.script, "Run a file of console commands first")
      ->type_name("FILE")
      ->check(CLI::ExistingFile.description(""))
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  app.add_option("--exec", options.commands, "Run a console command, after the script; repeatable")
      ->type_name("COMMAND")
      ->take_all()
      ->allow_extra_args(false);
  app.add_flag("--stream", options.stream, "Stream maps from files, behind a moving camera");
  app.add_flag("--window", options.window,
               "Show the crowd at 60 Hz, by default until it is closed");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : usage_error;
  }
  if (!options.frames && !options.window) options.frames = default_frames;
  return options;
}

}  // namespace crowd
