#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <system_error>
#include <thread>

#include "harness/contest.hpp"
#include "harness/rival.hpp"
#include "harness/system.hpp"
#include "harness/timing.hpp"

namespace bench {
namespace {

[[noreturn]] void work_in_bursts() {
  std::minstd_rand random{static_cast<unsigned>(getpid())};
  std::uniform_int_distribution microseconds{500, 6000};
  for (;;) {
    const Clock::time_point end = Clock::now() + std::chrono::microseconds{microseconds(random)};
    while (Clock::now() < end) {
    }
    std::this_thread::sleep_for(std::chrono::microseconds{microseconds(random)});
  }
}

[[noreturn]] void become_takt(const char* program) {
  dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  execl(program, program, "frame", "--hertz", "144", "--size", "10000000", nullptr);
  _exit(EXIT_FAILURE);
}

// The child of a process with threads must not allocate, so the path is made first.
int start(Rival rival) {
  const auto takt = std::filesystem::read_symlink("/proc/self/exe").replace_filename("bench-takt");
  const int id = fork();
  if (id < 0) throw std::system_error{errno, std::generic_category(), "fork"};
  if (id > 0) return id;
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // It must not outlive a crashed contestant
  use_every_cpu();
  if (rival == Rival::takt) become_takt(takt.c_str());
  if (rival == Rival::bursty) work_in_bursts();
  for (std::atomic<unsigned> turns{0};;) ++turns;
}

}  // namespace

RivalProcess::RivalProcess(Rival rival) : id_(start(rival)) {}

RivalProcess::~RivalProcess() {
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

double RivalProcess::percent_waited() const {
  check(waitpid(id_, nullptr, WNOHANG) == 0, "the rival runs for as long as the frames");
  double ran = 0;
  double waited = 0;
  for (const auto& thread :
       std::filesystem::directory_iterator{"/proc/" + std::to_string(id_) + "/task"}) {
    double on_cpu = 0;
    double on_queue = 0;
    std::ifstream{thread.path() / "schedstat"} >> on_cpu >> on_queue;
    ran += on_cpu;
    waited += on_queue;
  }
  return waited != 0 ? 100 * waited / (ran + waited) : 0;
}

}  // namespace bench
