#include "base/errors.hpp"

#include <cstdio>
#include <cstdlib>
#include <new>

#include "os/os.hpp"
#include "takt/error.hpp"

namespace takt::detail {
namespace {

template <class Exception>
[[noreturn]] void throw_or_abort(const Exception& exception) {
#if defined(__cpp_exceptions)
  throw exception;
#else
  std::fprintf(stderr, "%s\n", exception.what());
  std::abort();
#endif
}

}  // namespace

void raise(const std::string& message) { throw_or_abort(Error{"takt: " + message}); }

void raise_cancelled(const std::string& task) {
  throw_or_abort(Cancelled{("takt: " + task + " was cancelled").c_str()});
}

void retry_without_memory(FunctionRef<void()> wait) {
#if defined(__cpp_exceptions)
  for (;; os::yield_to_any_priority()) {
    try {
      return wait();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the workers go on meanwhile
    }
  }
#else
  wait();
#endif
}

namespace {

template <class Exception>
bool holds_exception([[maybe_unused]] const std::exception_ptr& error) noexcept {
#if defined(__cpp_exceptions)
  try {
    rethrow_if(error);
  } catch (const Exception&) {
    return true;
  } catch (...) {  // NOLINT(bugprone-empty-catch): answered below
  }
#endif
  return false;
}

}  // namespace

bool is_cancellation(const std::exception_ptr& error) noexcept {
  return holds_exception<Cancelled>(error);
}

bool is_refusal(const std::exception_ptr& error) noexcept { return holds_exception<Error>(error); }

bool is_out_of_memory(const std::exception_ptr& error) noexcept {
  return holds_exception<std::bad_alloc>(error);
}

std::string describe([[maybe_unused]] const std::exception_ptr& error) {
#if defined(__cpp_exceptions)
  try {
    rethrow_if(error);
  } catch (const std::exception& exception) {
    return exception.what();
  } catch (const std::string& text) {
    return text;
  } catch (const char* text) {
    return text;
  } catch (...) {  // NOLINT(bugprone-empty-catch): described below
  }
#endif
  return "an exception of unknown type";
}

std::string quoted_task(Label label, const std::string& noun) {
  if (label.name() != nullptr) return noun + " \"" + label.name() + '"';
  const Site site = label.site();
  if (site.line() == 0) return "an unnamed " + noun;
  return "the " + noun + " from " + place_in_source(site.file_name(), site.line());
}

std::string place_in_source(std::string_view file, std::uint32_t line) {
  return std::string{file.substr(file.find_last_of("/\\") + 1)} + ':' + std::to_string(line);
}

}  // namespace takt::detail
