#include "c/last_error.hpp"

#include <array>
#include <cstddef>

#include "base/errors.hpp"
#include "os/thread_name.hpp"
#include "takt/after.hpp"
#include "task/node.hpp"

namespace takt::c {
namespace {

// Not a string: this must work without memory, and a destructor would keep a plug-in loaded.
constinit thread_local std::array<char, 1024> last_message{};

takt_result report_text_of(takt_result result, const std::exception_ptr& error) noexcept {
  if (detail::guarded([&] { report(result, {detail::describe(error)}); }))
    report(result, {"takt: there is no memory to describe the error"});
  return result;
}

}  // namespace

takt_result report(takt_result result, std::initializer_list<std::string_view> parts) noexcept {
  std::size_t length = 0;
  for (const std::string_view part : parts) {
    const std::size_t room = last_message.size() - 1 - length;
    length += detail::os::cut_name(part, room).copy(&last_message[length], room);
  }
  last_message[length] = '\0';
  return result;
}

takt_result report_exception(const std::exception_ptr& error) noexcept {
  if (detail::is_out_of_memory(error)) return report(TAKT_NO_MEMORY, {"takt: out of memory"});
  return report_text_of(detail::is_refusal(error) ? TAKT_REFUSED : TAKT_FAILED, error);
}

takt_result report_status(const Task<>& task, Status status) noexcept {
  if (status == Status::done) return TAKT_OK;
  if (status == Status::pending) return report(TAKT_PENDING, {"takt: the task has not ended"});
  if (status == Status::cancelled) return report(TAKT_CANCELLED, {"takt: the task was cancelled"});
  // Without exceptions, the text in an `exception_ptr` cannot be read.
  if (!detail::has_exceptions) return report(TAKT_FAILED, {"takt: the task failed"});
  return report_text_of(TAKT_FAILED, detail::node_of(task)->error());
}

}  // namespace takt::c

const char* takt_last_error() { return takt::c::last_message.data(); }
