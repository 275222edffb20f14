// Asks why a frame was late, and why a thread is stuck.

#include <chrono>
#include <cstdio>
#include <string>
#include <takt/takt.hpp>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

namespace {

constexpr std::chrono::duration<double, std::milli> millisecond{1};

bool explain_a_late_frame(takt::Scheduler& scheduler, takt::NamedThread& render) {
  const takt::Recorder recorder{scheduler};
  {
    const takt::Frame frame{scheduler, {.budget = 8ms}};
    render.post({.name = "upload"}, [] { std::this_thread::sleep_for(12ms); });
    const takt::Task<> cull = scheduler.launch({.name = "cull"}, [] {});
    render.launch({.name = "draw"}, takt::after(cull), [] {}).wait();
  }

  const std::vector<takt::PathStep> path = recorder.critical_path(takt::WhichFrame::slowest);
  for (const takt::PathStep& step : path) {
    std::printf("%-6s on %-14s ready %5.2f ms, running %5.2f ms\n", step.name.c_str(),
                step.thread.c_str(), step.ready / millisecond, step.running / millisecond);
  }
  return !path.empty() && scheduler.stats().frames.late == 1;
}

void explain_a_hang(takt::Scheduler& scheduler, takt::NamedThread& render) {
  const takt::Event loaded{scheduler, {.name = "level loaded"}};
  const takt::Task<> cull = scheduler.launch({.name = "cull"}, takt::after(loaded), [] {});
  render.post({.name = "draw"}, [cull] { cull.wait(); });

  std::string report;
  while (report.find("Cause") == std::string::npos) {
    std::this_thread::sleep_for(20ms);
    report = scheduler.explain_waits();
  }
  std::puts(report.c_str());
}

}  // namespace

int main() {
  takt::Scheduler scheduler;
  takt::NamedThread game{scheduler, "Game"};
  takt::NamedThread render{scheduler, "Render"};
  game.attach();
  render.start();
  const bool explained = explain_a_late_frame(scheduler, render);
  explain_a_hang(scheduler, render);
  return explained ? 0 : 1;
}
