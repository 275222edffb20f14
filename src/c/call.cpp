#include "c/call.hpp"

#include <algorithm>

namespace takt::c {

TAKT_SLOW_PATH void Call::report_argument(const char* function, const char* argument,
                                          const char* fault) noexcept {
  report(TAKT_INVALID_ARGUMENT, {function, ": ", argument, " ", fault});
}

TAKT_SLOW_PATH const char* Call::fault_in_size(const void* options, std::size_t given,
                                               std::size_t known) noexcept {
  // No struct will ever be larger, so such a size was not set, and must not be read up to.
  constexpr std::size_t largest = 1024;
  const auto is_zero = [bytes = static_cast<const char*>(options)](std::size_t from,
                                                                   std::size_t to) {
    return std::all_of(bytes + from, bytes + to, [](char byte) { return byte == 0; });
  };
  if (given == 0 && is_zero(0, known)) return nullptr;
  if (given < known || given > largest) return "must have their sizeof in size";
  return is_zero(known, given) ? nullptr : "set a field that this version of takt does not have";
}

}  // namespace takt::c
