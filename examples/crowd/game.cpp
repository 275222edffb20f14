#include "game.hpp"

namespace crowd {

Game::Game(takt::Scheduler& scheduler, std::size_t entities)
    : scheduler_(scheduler), simulation_(scheduler, entities) {
  rhi_.start();
  render_.start();
}

void Game::run_frame() {
  World& snapshot = snapshots_[world().frame % 2];
  {
    // Keeps the workers ready through the serial parts, and lets them sleep as soon as it ends.
    const takt::Frame frame{scheduler_, {.budget = frame_budget, .name = "frame"}};
    simulation_.step().get();  // Game runs these systems too, rather than idle.
    snapshot = world();
  }

  // The fence keeps Game at most one frame ahead, and frees the other snapshot for the next frame.
  // Had Render crashed, `get` would throw its exception here.
  drawn_.get();
  render_.post({.name = "draw"}, [this, &snapshot] { draw(snapshot); });
  drawn_ = render_.fence();
}

// Runs on Render, which stands to RHI as Game does to Render.
void Game::draw(const World& snapshot) {
  Image& picture = pictures_[snapshot.frame % 2];
  const Image& previous = pictures_[(snapshot.frame + 1) % 2];
  painter_.paint(snapshot, previous, picture);

  presented_.get();
  rhi_.post({.name = "present"}, [this, &picture] { screen_.present(picture); });
  presented_ = rhi_.fence();
}

void Game::flush() {
  render_.fence().get();
  rhi_.fence().get();
}

}  // namespace crowd
