#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "inspect.hpp"

namespace takt::test {
namespace {

using Json = nlohmann::json;

class TraceTest : public RecorderTest {
 protected:
  void read() { events = Json::parse(recorder.to_trace()).at("traceEvents"); }

  Json event(const char* phase, const std::string& name) const {
    const auto found = std::ranges::find_if(events, [&](const Json& each) {
      return each.at("ph") == phase && each.at("name") == name;
    });
    EXPECT_NE(found, events.end()) << name;
    return found != events.end() ? *found : Json::object();
  }

  std::string thread_of(const Json& slice) const {
    for (const Json& each : events) {
      if (each.at("name") == "thread_name" && each.at("tid") == slice.at("tid")) {
        return each.at("args").at("name");
      }
    }
    return {};
  }

  /// As "from>to", by the slices that begin where their ends are.
  std::vector<std::string> arrows() const {
    std::map<int, std::string> by_id;
    for (const Json& end : events) {
      if (end.at("ph") != "s" && end.at("ph") != "f") continue;
      for (const Json& slice : events) {
        if (slice.value("cat", "") != "task" || slice.at("tid") != end.at("tid") ||
            slice.at("ts") != end.at("ts")) {
          continue;
        }
        by_id[end.at("id")] += (end.at("ph") == "f" ? ">" : "") + slice.value("name", "");
      }
    }
    std::vector<std::string> all;
    all.reserve(by_id.size());
    for (auto& [id, arrow] : by_id) all.push_back(std::move(arrow));
    return all;
  }

  std::vector<Json> events;
};

TAKT_SUITE(Trace, TraceTest, 0);

TEST_P(Trace, ShowsThreadsFramesLoopsAndWaits) {
  render.start();
  {
    const Frame frame{scheduler, {.budget = 1us, .name = "tick"}};
    const Task<> draw = render.launch({.name = "draw"}, after(delay(scheduler, 1ms)), [&] {
      parallel_for(scheduler, {.name = "tiles", .max_slots = 1}, 2,
                   [](std::size_t) { work_for(1ms); });
    });
    Event{scheduler, {.name = "gate"}}.wait_for(1us);
    draw.wait();
  }
  read();
  const Json draw = event("X", "draw");
  EXPECT_EQ(thread_of(draw), "Render");
  EXPECT_GE(draw.at("dur"), nearly_2ms.count());
  EXPECT_GE(draw.at("args").at("cpu"), -1);
  EXPECT_GT(event("X", "tiles").at("ts"), draw.at("ts"));
  EXPECT_LT(event("X", "tiles").at("dur"), draw.at("dur"));
  EXPECT_EQ(thread_of(event("X", "wait for gate")), "Game");
  EXPECT_EQ(event("b", "tick").at("args").at("late"), true);
  EXPECT_GT(event("e", "tick").at("ts"), draw.at("ts"));
}

TEST_P(Trace, HasAnArrowForEachPrerequisite) {
  const Task<> a = scheduler.launch({.name = "a"}, nothing);
  const Task<> b = launch_for(scheduler, {.name = "b"}, after(a), 1, [](Chunk) {});
  const Task<> c = render.launch({.name = "c"}, after(a, b), nothing);
  scheduler.launch({.name = "d"}, after(when_all(scheduler, a, c)), nothing).wait();
  read();
  EXPECT_THAT(arrows(), testing::UnorderedElementsAre("a>b", "a>c", "b>c", "c>d"));
}

TEST_P(Trace, KeepsNamesIntact) {
  static constexpr const char* odd = "\"},{\\ \n\r\t\x01 </script> 敵 Ünï 🎮";
  NamedThread thread{scheduler, odd};
  thread.start();
  thread.launch({.name = odd}, [&] { const Frame frame{scheduler, {.name = odd}}; }).wait();
  read();
  EXPECT_EQ(thread_of(event("X", odd)), odd);
  EXPECT_EQ(thread_of(event("b", odd)), odd);
}

TEST_P(Trace, ShowsATaskThatIsStillRunning) {
  scheduler.launch({.name = "reader"}, [&] { read(); }).wait();
  EXPECT_EQ(event("X", "reader").at("args").at("unfinished"), true);
}

}  // namespace
}  // namespace takt::test
