#include <sys/single_threaded.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "checker/checker.hpp"
#include "checker/registry.hpp"

namespace takt::model {
namespace {

constexpr const char* usage = R"(usage: takt_model [--times N] [--trace] [--weaken SITE] [PREFIX...]

Runs the models whose names begin with a PREFIX, or else all. Exits with 1 if one fails.

  --times N      try N times as many executions
  --trace        print every step of an execution that fails
  --weaken FILE FIRST_LINE LAST_LINE CALL ORDER
                 give that call that order, and stop at the first failure; see scripts/weaken
)";

constexpr std::array<std::string_view, 5> order_names{"relaxed", "acquire", "release", "acq_rel",
                                                      "seq_cst"};

struct Weakening {
  std::string_view file;
  std::uint64_t first_line = 1;
  std::uint64_t last_line = 0;
  std::string_view call;
  Order order = Order::relaxed;
  bool is_reached = false;
} weakening;

struct Options {
  std::uint64_t times = 1;
  bool trace = false;
  std::vector<std::string_view> prefixes;
};

std::vector<const Model*>& all_models() {
  static std::vector<const Model*> models;
  return models;
}

[[noreturn]] void refuse() {
  std::fputs(usage, stderr);
  std::_Exit(2);
}

Options parse(std::span<char*> arguments) {
  const auto word = [&arguments]() -> std::string_view {
    if (arguments.empty()) refuse();
    return std::exchange(arguments, arguments.subspan(1)).front();
  };
  const auto number = [&word] {
    const std::string_view text = word();
    std::uint64_t value = 0;
    if (std::from_chars(text.begin(), text.end(), value).ptr != text.end() || value == 0) refuse();
    return value;
  };
  Options options;
  while (!arguments.empty()) {
    const std::string_view argument = word();
    if (argument == "--times") {
      options.times = number();
    } else if (argument == "--trace") {
      options.trace = true;
    } else if (argument == "--weaken") {
      weakening = {word(), number(), number(), word()};
      const auto* const name = std::ranges::find(order_names, word());
      if (name == order_names.end()) refuse();
      weakening.order = static_cast<Order>(name - order_names.begin());
    } else {
      options.prefixes.push_back(argument);
    }
  }
  return options;
}

bool holds(const Model& model, std::uint64_t executions, bool trace) {
  const std::optional<Failure> failure = explore(model.body, executions, trace);
  if (failure) {
    std::printf("FAILED %s: execution %llu: %s\n", model.name,
                static_cast<unsigned long long>(failure->execution), failure->reason);
  }
  return !failure;
}

bool check(const std::vector<const Model*>& models, const Options& options) {
  bool all_hold = true;
  for (const Model* model : models) {
    const std::uint64_t executions = model->executions * options.times;
    if (holds(*model, executions, options.trace)) {
      std::printf("ok     %s: %llu executions\n", model->name,
                  static_cast<unsigned long long>(executions));
    } else {
      all_hold = false;
    }
    std::fflush(stdout);
  }
  return all_hold;
}

// Most weakenings fail early in some model, so each gets a few executions before any gets more, and
// those that do not reach the site drop out.
bool check_weakened(std::vector<const Model*> models, const Options& options) {
  constexpr std::uint64_t first_share = 256;
  for (std::uint64_t share = first_share; share != 0; share /= 4) {
    std::vector<const Model*> reaching;
    for (const Model* model : models) {
      weakening.is_reached = false;
      if (!holds(*model, 1 + model->executions * options.times / share, options.trace))
        return false;
      if (weakening.is_reached || share == first_share) reaching.push_back(model);
    }
    models = reaching;
  }
  std::puts(models.empty() ? "no model reaches it" : "no model fails");
  return true;
}

}  // namespace

Model::Model(const char* promise, std::uint64_t count, void (*program)()) noexcept
    : name(promise), executions(count), body(program) {
  all_models().push_back(this);
}

Order order_at(const Site& site) noexcept {
  if (site.where.line() < weakening.first_line || site.where.line() > weakening.last_line ||
      site.call != weakening.call ||
      !std::string_view{site.where.file_name()}.ends_with(weakening.file)) {
    return site.order;
  }
  weakening.is_reached = true;
  return weakening.order;
}

}  // namespace takt::model

int main(int count, char** arguments) {
  using namespace takt::model;  // NOLINT(google-build-using-namespace)
  __libc_single_threaded = 0;   // or shared pointers would count without atomics

  const Options options = parse({arguments + 1, arguments + count});
  std::vector<const Model*> models = all_models();
  std::erase_if(models, [&](const Model* model) {
    const auto matches = [model](std::string_view prefix) {
      return std::string_view{model->name}.starts_with(prefix);
    };
    return !options.prefixes.empty() && std::ranges::none_of(options.prefixes, matches);
  });
  if (models.empty()) refuse();
  const bool all_hold =
      weakening.file.empty() ? check(models, options) : check_weakened(models, options);
  return all_hold ? 0 : 1;
}
