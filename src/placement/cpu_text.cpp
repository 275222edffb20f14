#include "placement/cpu_text.hpp"

#include <cstddef>
#include <vector>

#include "takt/detail/console_text.hpp"

namespace takt {
namespace detail {
namespace {

constexpr std::size_t cpus_per_digit = 4;

Parsed<CpuSet> parse_mask(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string digits = lowered(text.substr(2));
  if (digits.empty() || digits.find_first_not_of(hex) != std::string::npos) {
    return Malformed{shown(text) + " is not a hexadecimal mask such as 0xF0."};
  }
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.size() * cpus_per_digit > CpuSet::max_cpu + 1) {
    return Malformed{"The mask goes past the highest CPU number, " +
                     std::to_string(CpuSet::max_cpu) + '.'};
  }
  CpuSet cpus;
  int cpu = 0;
  for (; !digits.empty(); digits.pop_back()) {
    const std::size_t value = hex.find(digits.back());
    for (std::size_t bit = 0; bit < cpus_per_digit; ++bit, ++cpu) {
      if (((value >> bit) & 1U) != 0) cpus.insert(cpu);
    }
  }
  return cpus;
}

Parsed<CpuSet> parse_list(std::string_view text) {
  CpuSet cpus;
  for (const std::string_view item : split(text, ',')) {
    const std::vector<std::string_view> ends = split(item, '-');
    if (ends.size() > 2 || !is_digits(ends.front()) || !is_digits(ends.back())) {
      return Malformed{shown(item.empty() ? text : item) + " is not a CPU list such as 2-5,8."};
    }
    const Parsed<int> first = parse_integer("A CPU", ends.front(), 0, CpuSet::max_cpu);
    const Parsed<int> last = parse_integer("A CPU", ends.back(), 0, CpuSet::max_cpu);
    if (!first) return first.error();
    if (!last) return last.error();
    if (*first > *last) return Malformed{"The range " + shown(item) + " runs backwards."};
    cpus.insert(*first, *last);
  }
  return cpus;
}

}  // namespace

bool is_mask(std::string_view text) { return text.starts_with("0x") || text.starts_with("0X"); }

Parsed<CpuSet> parse_cpus(std::string_view text) {
  text = trimmed(text);
  return is_mask(text) ? parse_mask(text) : parse_list(text);
}

std::string cpus_text(const CpuSet& cpus) {
  if (cpus.empty()) return "no CPU";
  return (cpus.count() == 1 ? "CPU " : "CPUs ") + cpus.to_string();
}

}  // namespace detail

std::optional<CpuSet> CpuSet::parse(std::string_view text) {
  const detail::Parsed<CpuSet> cpus = detail::parse_cpus(text);
  return cpus ? std::optional{*cpus} : std::nullopt;
}

std::string CpuSet::to_string() const {
  std::string text;
  for (const int cpu : to_vector()) {
    if (!contains(cpu - 1)) {
      if (!text.empty()) text += ',';
      text += std::to_string(cpu);
    } else if (!contains(cpu + 1)) {
      text += '-' + std::to_string(cpu);
    }
  }
  return text;
}

std::string CpuSet::to_mask() const {
  constexpr std::string_view hex = "0123456789ABCDEF";
  std::string reversed;
  for (std::uint64_t word : words_) {
    for (std::size_t i = 0; i < 2 * sizeof word; ++i, word >>= detail::cpus_per_digit) {
      reversed += hex[static_cast<std::size_t>(word % hex.size())];
    }
  }
  reversed.erase(reversed.find_last_not_of('0') + 1);
  return empty() ? "0x0" : "0x" + std::string{reversed.rbegin(), reversed.rend()};
}

}  // namespace takt
