#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "takt/detail/console_arguments.hpp"
#include "takt/topology.hpp"

namespace takt::detail {

/// CPUs as a console user names them: a mask, a list or a name, or several joined by `&`, each of
/// which narrows what is before it.
class Selection {
 public:
  /// The forms, for a command's help.
  static constexpr std::string_view help =
      "Cpus is a list (2-5,8), a mask (0xF0), or one of: all, performance, efficiency,\n"
      "largest-cache, numa:N, one-per-core. Narrow it with &, as in performance&one-per-core.";

  explicit Selection(const CpuSet& cpus) : terms_{{.cpus = cpus.to_mask()}} {}
  /// An error calls the argument `name`.
  static Parsed<Selection> parse(std::string_view name, std::string_view text);

  [[nodiscard]] bool needs_topology() const;
  /// Names choose among `allowed`. A lone list or mask is returned as it is, so that the reply can
  /// say which of its CPUs were left out.
  [[nodiscard]] Parsed<CpuSet> resolve(const Topology& machine, const CpuSet& allowed) const;

 private:
  enum class Kind : std::uint8_t { cpus, all, performance, efficiency, cache, numa, one_per_core };
  struct Term {
    Kind kind = Kind::cpus;
    /// A valid list or mask. It stays text, because a set can be a thousand times as large.
    std::string cpus{};
    int node = 0;
  };

  Selection() = default;
  static Parsed<Term> parse_term(std::string_view text);
  static Parsed<CpuSet> narrow(const Term& term, const Topology& machine, const CpuSet& cpus);

  std::vector<Term> terms_;
};

}  // namespace takt::detail
