// Two tasks that run side by side, and a third that needs both.

#include <cstdio>
#include <takt/takt.hpp>

int main() {
  takt::Scheduler scheduler;

  takt::Task<int> width = scheduler.launch([] { return 6; });
  takt::Task<int> height = scheduler.launch([] { return 7; });
  takt::Task<int> area =
      scheduler.launch(takt::after(width, height), [=] { return width.get() * height.get(); });

  std::printf("%d\n", area.get());
  return area.get() == 42 ? 0 : 1;
}
