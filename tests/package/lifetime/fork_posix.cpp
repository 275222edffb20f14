// A forked child has none of its parent's threads.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <string_view>
#include <takt/takt.hpp>

#include "require.hpp"

namespace {

void require_in_child(const char* promise, auto holds) {
  const pid_t child = fork();
  require(child >= 0, "fork works");
  if (child == 0) {
    alarm(30);
    _exit(holds() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  require(status == 0, promise);
}

bool blames_fork(auto submit) {
  try {
    submit();
  } catch (const takt::Error& error) {
    return std::string_view{error.what()}.find("fork") != std::string_view::npos;
  }
  return false;
}

/// A wait would run the task itself, so this one goes round takt.
bool a_worker_answers(takt::Scheduler& scheduler) {
  std::atomic<bool> ran{false};
  const takt::Task<> task = scheduler.launch([&] {
    ran = true;
    ran.notify_one();
  });
  ran.wait(false);
  return task.wait() == takt::Status::done;
}

bool a_new_scheduler_works() {
  takt::Scheduler scheduler{{.workers = 2}};
  return a_worker_answers(scheduler);
}

}  // namespace

int main() {
  takt::Scheduler scheduler{{.workers = 2}};
  {
    takt::NamedThread render{scheduler, "Render"};
    render.start();
    require(a_worker_answers(scheduler), "the scheduler works before the fork");
    require_in_child("a child cannot launch on its parent's scheduler",
                     [&] { return blames_fork([&] { scheduler.launch([] {}); }); });
    require_in_child("a child cannot post to its parent's scheduler",
                     [&] { return blames_fork([&] { scheduler.post([] {}); }); });
    require_in_child("a child cannot post to its parent's named thread",
                     [&] { return blames_fork([&] { render.post([] {}); }); });
    require(a_worker_answers(scheduler), "the parent's scheduler works after the fork");
  }

  scheduler.shutdown();
  require_in_child("after shutdown, a child can make a scheduler", a_new_scheduler_works);
  require(a_new_scheduler_works(), "and so can the parent");
}
