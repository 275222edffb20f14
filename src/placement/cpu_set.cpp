#include "takt/cpu_set.hpp"

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>

#include "takt/detail/raise.hpp"

namespace takt {
namespace {

using Word = std::uint64_t;
using Words = std::vector<Word>;
constexpr int word_bits = 64;

std::size_t word_of(int cpu) { return static_cast<std::size_t>(cpu / word_bits); }

Words combined(Words a, const Words& b, std::invocable<Word, Word> auto combine) {
  a.resize(std::max(a.size(), b.size()));
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = combine(a[i], i < b.size() ? b[i] : 0);
  while (!a.empty() && a.back() == 0) a.pop_back();
  return a;
}

}  // namespace

CpuSet::CpuSet(std::initializer_list<int> cpus) {
  for (const int cpu : cpus) insert(cpu);
}

std::vector<int> CpuSet::to_vector() const {
  std::vector<int> cpus;
  int base = 0;
  for (Word word : words_) {
    for (; word != 0; word &= word - 1) cpus.push_back(base + std::countr_zero(word));
    base += word_bits;
  }
  return cpus;
}

int CpuSet::count() const noexcept {
  int total = 0;
  for (const Word word : words_) total += std::popcount(word);
  return total;
}

bool CpuSet::contains(int cpu) const noexcept {
  return cpu >= 0 && word_of(cpu) < words_.size() &&
         ((words_[word_of(cpu)] >> (cpu % word_bits)) & 1U) != 0;
}

void CpuSet::insert(int first, int last) {
  if (first < 0 || first > last || last > max_cpu) {
    detail::raise("CPU numbers ascend from 0 to " + std::to_string(max_cpu) + ", unlike " +
                  std::to_string(first) + " to " + std::to_string(last));
  }
  words_.resize(std::max(words_.size(), word_of(last) + 1));
  for (std::size_t i = word_of(first); i <= word_of(last); ++i) {
    Word bits = ~Word{0};
    if (i == word_of(first)) bits &= ~Word{0} << (first % word_bits);
    if (i == word_of(last)) bits &= ~Word{0} >> (word_bits - 1 - last % word_bits);
    words_[i] |= bits;
  }
}

CpuSet CpuSet::operator|(const CpuSet& other) const {
  CpuSet result;
  result.words_ = combined(words_, other.words_, [](Word a, Word b) { return a | b; });
  return result;
}

CpuSet CpuSet::operator&(const CpuSet& other) const {
  CpuSet result;
  result.words_ = combined(words_, other.words_, [](Word a, Word b) { return a & b; });
  return result;
}

CpuSet CpuSet::operator-(const CpuSet& other) const {
  CpuSet result;
  result.words_ = combined(words_, other.words_, [](Word a, Word b) { return a & ~b; });
  return result;
}

}  // namespace takt
