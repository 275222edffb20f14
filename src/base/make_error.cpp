// Always compiled with exceptions. Without them, std::make_exception_ptr may abort, or give null,
// which would turn a failure into a cancellation.

#include <exception>
#include <string>

#include "base/errors.hpp"
#include "takt/error.hpp"

namespace takt::detail {

std::exception_ptr make_error(const std::string& message) {
  return std::make_exception_ptr(Error{message});
}

}  // namespace takt::detail
