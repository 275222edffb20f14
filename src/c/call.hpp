#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "base/cpu.hpp"
#include "base/errors.hpp"
#include "c/last_error.hpp"
#include "takt/takt.h"

namespace takt::c {

/// One call from C. It checks the arguments, and then does the work only if all were right. The
/// checks do not throw, so they also give codes in a build without exceptions.
class Call {
 public:
  /// Messages begin with the name of `function`.
  explicit Call(const char* function) noexcept : function_(function) {}

  /// Rejects the call unless `holds`, with a message such as "`argument` `fault`".
  bool check(bool holds, const char* argument, const char* fault) noexcept {
    if (!holds) [[unlikely]] {
      // The first fault is the one to report.
      if (is_valid_) report_argument(function_, argument, fault);
      is_valid_ = false;
    }
    return holds;
  }
  template <class T>
  bool require(T* pointer, const char* argument) noexcept {
    return check(pointer != nullptr, argument, "is NULL");
  }
  bool require_range(std::int64_t value, std::int64_t least, std::int64_t most,
                     const char* argument) noexcept {
    return check(value >= least && value <= most, argument, "is out of range");
  }

  /// A C array, or nothing if it is missing.
  template <class T>
  std::span<T> array(T* items, std::size_t count, const char* argument) noexcept {
    return count == 0 || !require(items, argument) ? std::span<T>{} : std::span{items, count};
  }

  /// The caller's options, or the defaults if it gave none or their size is wrong.
  ///
  /// No struct has grown yet. Once one has, a caller's may also have an earlier size, and must then
  /// be read only that far.
  template <class Options>
  const Options& read(const Options* options) noexcept {
    static_assert(std::has_unique_object_representations_v<Options>,
                  "padding has no value that could be checked, or that a new field could rely on");
    static constexpr Options defaults{};
    if (options == nullptr) return defaults;
    if (options->size != sizeof(Options)) [[unlikely]] {
      const char* const fault = fault_in_size(options, options->size, sizeof(Options));
      if (!check(fault == nullptr, "options", fault)) return defaults;
    }
    return *options;
  }

  /// Calls `work`, and turns what it throws into a result. It may return a result of its own.
  template <std::invocable Work>
  [[nodiscard]] TAKT_FAST_PATH takt_result run(Work work) const noexcept {
    if (!is_valid_) return TAKT_INVALID_ARGUMENT;
    takt_result result = TAKT_OK;
    const std::exception_ptr error = detail::guarded([&] {
      if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
        work();
      } else {
        result = work();
      }
    });
    return error ? report_exception(error) : result;
  }

  /// Like `run`, for work that returns a pointer. Unless `out` is null, it gets that, or else null.
  /// It is written last, since it may also be one of the call's prerequisites.
  template <class T>
  [[nodiscard]] TAKT_FAST_PATH takt_result make(T** out, std::invocable auto work) const noexcept {
    T* made = nullptr;
    const takt_result result = run([&] { made = work(); });
    if (out != nullptr) *out = made;
    return result;
  }

 private:
  static void report_argument(const char* function, const char* argument,
                              const char* fault) noexcept;
  static const char* fault_in_size(const void* options, std::size_t given,
                                   std::size_t known) noexcept;

  const char* function_;
  bool is_valid_ = true;
};

}  // namespace takt::c
