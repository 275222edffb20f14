// The parts of src/os/ that mean nothing where threads are fibers: in the models and the
// simulation.

#include <utility>

#include "os/os.hpp"
#include "os/realtime.hpp"
#include "takt/scheduler.hpp"

// The watchdog's one call into a layer that they leave out.
// NOLINTNEXTLINE(*-convert-member-functions-to-static): it is the public declaration
std::string takt::Scheduler::explain_waits() const { return {}; }

namespace takt::detail::os {

ThreadSpawner::ThreadSpawner() = default;

// NOLINTBEGIN(*-convert-member-functions-to-static): other back ends have state
std::error_code ThreadSpawner::start(Thread& thread, std::size_t stack_size,
                                     std::function<void()> main) {
  return thread.start(stack_size, std::move(main));
}
int ThreadSpawner::usable_cpus() const noexcept { return os::usable_cpus(); }
// NOLINTEND(*-convert-member-functions-to-static)

void set_thread_name(std::string_view /*name*/) noexcept {}
std::error_code set_thread_priority(ThreadPriority /*priority*/) noexcept { return {}; }
StackBounds stack_bounds() noexcept { return {}; }
void discard_pages(std::span<std::byte> /*memory*/) noexcept {}

std::error_code enter_realtime() noexcept { return {}; }
void leave_realtime() noexcept {}
std::optional<int> realtime_level_of(std::uint64_t /*thread*/) noexcept { return {}; }
std::error_code set_realtime_level(int /*level*/) noexcept { return {}; }
void count_realtime_schedulers(int /*change*/) noexcept {}
bool has_realtime_scheduler() noexcept { return false; }

std::uint64_t process_id() noexcept { return 1; }
void in_forked_child(void (* /*hook*/)() noexcept) noexcept {}
bool is_in_executable(const void* /*address*/) noexcept { return false; }
void before_exit_on_own_thread(void (* /*hook*/)() noexcept) noexcept {}
void before_exit(void (* /*hook*/)() noexcept) noexcept {}

}  // namespace takt::detail::os
