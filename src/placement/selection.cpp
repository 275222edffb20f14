#include "placement/selection.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "placement/cpu_text.hpp"
#include "takt/detail/console_text.hpp"

namespace takt::detail {
namespace {

Parsed<CpuSet> some(const CpuSet& chosen, const std::string& what, const CpuSet& among) {
  if (!chosen.empty()) return chosen;
  return Malformed{"There is no " + what + " among " + cpus_text(among) + '.'};
}

Parsed<CpuSet> of_kind(const Topology& cores, CoreKind kind, const std::string& what) {
  if (cores.of_kind(CoreKind::unknown) == cores.cpus()) {
    return Malformed{"The kind of these cores is unknown: the OS does not report it."};
  }
  return some(cores.of_kind(kind), what, cores.cpus());
}

}  // namespace

Parsed<Selection::Term> Selection::parse_term(std::string_view text) {
  std::string word = lowered(text);
  if (word.empty() || word.front() < 'a' || word.front() > 'z') {
    const Parsed<CpuSet> cpus = parse_cpus(text);
    if (!cpus) return cpus.error();
    return Term{.cpus = std::string{text}};
  }

  if (constexpr std::string_view numa = "numa:"; word.starts_with(numa)) {
    const Parsed<int> node =
        parse_integer("A NUMA node", text.substr(numa.size()), 0, CpuSet::max_cpu);
    if (!node) return node.error();
    return Term{.kind = Kind::numa, .node = *node};
  }

  constexpr std::array<std::pair<std::string_view, Kind>, 5> names{
      {{"all", Kind::all},
       {"performance", Kind::performance},
       {"efficiency", Kind::efficiency},
       {"largest-cache", Kind::cache},
       {"one-per-core", Kind::one_per_core}}};
  std::ranges::replace(word, '_', '-');
  std::vector<std::string> known{"numa:0"};
  for (const auto& [name, kind] : names) {
    if (word == name) return Term{.kind = kind};
    known.emplace_back(name);
  }
  const std::string hint = suggestion(word, known);
  return Malformed{shown(text) + " is not a CPU list, a mask or a name." +
                   (hint.empty() ? " The names are " + joined(known, ", ") + '.' : hint)};
}

Parsed<Selection> Selection::parse(std::string_view name, std::string_view text) {
  Selection selection;
  for (const std::string_view piece : split(text, '&')) {
    const Parsed<Term> term = parse_term(piece);
    if (!term) return Malformed{std::string{name} + ": " + term.error().reason};
    selection.terms_.push_back(*term);
  }
  return selection;
}

bool Selection::needs_topology() const {
  return std::ranges::any_of(
      terms_, [](const Term& term) { return term.kind != Kind::cpus && term.kind != Kind::all; });
}

Parsed<CpuSet> Selection::narrow(const Term& term, const Topology& machine, const CpuSet& cpus) {
  // A line can hold thousands of terms, so a term that needs no cores or message makes none.
  if (term.kind == Kind::all) return cpus;
  if (term.kind == Kind::cpus) {
    if (CpuSet both = cpus & *parse_cpus(term.cpus); !both.empty()) return both;
  }

  const Topology cores = machine.within(cpus);
  switch (term.kind) {
    case Kind::cpus:
      return some({}, "CPU of " + shown(parse_cpus(term.cpus)->to_string()), cpus);
    case Kind::performance:
      return of_kind(cores, CoreKind::performance, "performance core");
    case Kind::efficiency:
      return of_kind(cores, CoreKind::efficiency, "efficiency core");
    case Kind::cache:
      return cores.largest_cache();
    case Kind::numa:
      return some(cores.numa_node(term.node), "CPU of NUMA node " + std::to_string(term.node),
                  cpus);
    case Kind::one_per_core:
      return cores.one_per_core();
    case Kind::all:
      break;
  }
  return cpus;
}

Parsed<CpuSet> Selection::resolve(const Topology& machine, const CpuSet& allowed) const {
  if (terms_.size() == 1 && terms_.front().kind == Kind::cpus)
    return parse_cpus(terms_.front().cpus);
  Parsed<CpuSet> cpus = allowed;
  for (const Term& term : terms_) {
    if (cpus) cpus = narrow(term, machine, *cpus);
  }
  return cpus;
}

}  // namespace takt::detail
