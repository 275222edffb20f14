// Once a module's tasks have ended and its handles are dropped, takt never touches it again.

#include <dlfcn.h>
#include <gmock/gmock.h>

#include "streaming/plugin.hpp"
#include "streaming/streaming.hpp"

namespace takt::test {
namespace {

using testing::HasSubstr;

TAKT_SUITE(Reload, GameTest, 0, 8);

int load_run_and_unload(const Host& host) {
  void* const module = dlopen(TAKT_PLUGIN, RTLD_NOW);
  if (module == nullptr) {
    ADD_FAILURE() << dlerror();  // NOLINT(concurrency-mt-unsafe)
    return 0;
  }
  const int ran = reinterpret_cast<PluginEntry>(dlsym(module, "run"))(host);
  dlclose(module);
  EXPECT_EQ(dlopen(TAKT_PLUGIN, RTLD_NOW | RTLD_NOLOAD), nullptr) << "it is still loaded";
  return ran;
}

TEST_P(Reload, NothingOfAnUnloadedPluginIsTouched) {
  const Recorder recorder{scheduler};
  if (workers() != 0) render.start();  // else it would run the pool's tasks, and block in one
  Pipe disk{scheduler, {.order = PipeOrder::priority}};
  TaskGroup group{scheduler};
  PerThread<std::string> texts{scheduler};
  for (int round = 0; round < 40; ++round) {
    PipeHolder holder{scheduler, disk};
    const Host host{scheduler, render, disk, group, texts, Event{scheduler}};
    EXPECT_EQ(load_run_and_unload(host), 106);

    EXPECT_FALSE(scheduler.explain_waits().empty());
    round % 2 == 0 ? host.later.trigger() : host.later.cancel();
    holder.release();
    disk.launch(background, nothing).wait();
  }

  std::size_t letters = 0;
  for (const std::string& text : texts) letters += text.size();
  EXPECT_EQ(letters, 40U * 100U);

  const std::string trace = recorder.to_trace();
  for (const char* text :
       {"plug-in read", "plug-in post", "plug-in frame", "plug-in node", "plugin.cpp"})
    EXPECT_NE(trace.find(text), std::string::npos) << text;
  EXPECT_THAT(recorder.to_svg(), HasSubstr("plug-in frame"));
  EXPECT_EQ(scheduler.stats().frames.times.at(0).name, "plug-in frame");
}

}  // namespace
}  // namespace takt::test
