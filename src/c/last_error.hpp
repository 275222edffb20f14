#pragma once

// The results other than `TAKT_OK`. Each function here leaves a message for `takt_last_error`.

#include <exception>
#include <initializer_list>
#include <string_view>

#include "takt/takt.h"
#include "takt/task.hpp"

namespace takt::c {

/// Makes `parts` the calling thread's message, and returns `result`. It allocates nothing.
takt_result report(takt_result result, std::initializer_list<std::string_view> parts) noexcept;

/// The result of a call that has thrown `error`.
takt_result report_exception(const std::exception_ptr& error) noexcept;

/// The result for `task`, which was seen to have `status`.
takt_result report_status(const Task<>& task, Status status) noexcept;

}  // namespace takt::c
