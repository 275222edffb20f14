// A render thread that draws one frame while Game simulates the next.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdio>
#include <takt/takt.hpp>

namespace {

constexpr std::size_t frames = 1000;

struct Scene {
  std::size_t frame = 0;
};

std::atomic<std::size_t> frames_drawn = 0;
std::atomic<bool> correct = true;

void simulate(Scene& scene, std::size_t frame) {
  if (frame > frames_drawn + 1) correct = false;  // Game is too far ahead.
  scene.frame = frame;
}

void draw(const Scene& scene) {
  if (scene.frame != frames_drawn) correct = false;  // The scene was overwritten.
  ++frames_drawn;
}

}  // namespace

int main() {
  takt::Scheduler scheduler;
  takt::NamedThread game{scheduler, "Game"};
  takt::NamedThread render{scheduler, "Render", {.fallback = &game}};
  game.attach();
  render.start();

  std::array<Scene, 2> scenes;
  takt::Task<> drawn;  // An empty handle counts as done.
  for (std::size_t frame = 0; frame < frames; ++frame) {
    Scene& scene = scenes[frame % 2];
    simulate(scene, frame);  // Meanwhile Render draws the other scene.
    drawn.get();
    render.post([&scene] { draw(scene); });
    drawn = render.fence();

    if (frame == frames / 2) render.stop();  // From here on Game does the drawing too.
  }
  drawn.get();

  std::printf("drew %zu frames\n", frames_drawn.load());
  return correct && frames_drawn == frames ? 0 : 1;
}
