#include <SDL.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <takt/takt.hpp>
#include <utility>

#include "activity.hpp"
#include "game.hpp"
#include "strip.hpp"
#include "window.hpp"

namespace crowd {
namespace {

constexpr Uint32 wake_event = SDL_USEREVENT;
constexpr int no_timeout = -1;

[[noreturn]] void cannot_open(const std::string& reason) {
  throw std::runtime_error("cannot open a window: " + reason);
}

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

template <class T>
Owned<T> own(T* created, void (*destroy)(T*)) {
  if (created == nullptr) cannot_open(SDL_GetError());
  return {created, destroy};
}

struct Video {
  Video() {
    SDL_SetMainReady();
    if (SDL_Init(SDL_INIT_VIDEO) != 0) cannot_open(SDL_GetError());
  }
  ~Video() { SDL_Quit(); }
  Video(const Video&) = delete;
  Video& operator=(const Video&) = delete;
};

/// Handles SDL's events until Game is woken or the time is up. Gives false if the user has quit.
bool await_wake(int timeout_ms) {
  for (SDL_Event event; SDL_WaitEventTimeout(&event, timeout_ms) != 0;) {
    if (event.type == SDL_QUIT) return false;
    if (event.type == wake_event) break;
  }
  return true;
}

class SdlWindow final : public Window {
 public:
  SdlWindow() {
    // Without a display SDL settles for this driver, and the demo would run unseen for ever.
    if (SDL_GetCurrentVideoDriver() == std::string_view{"offscreen"}) {
      cannot_open("there is no display");
    }
    SDL_RenderSetLogicalSize(renderer_.get(), picture_width, picture_height);
  }

  takt::Observer& observer() override { return activity_; }

  void wake() override {
    SDL_Event event{.type = wake_event};
    SDL_PushEvent(&event);
  }

  // Game sleeps in SDL, not in takt. Whatever is posted to it, be that the next frame, a typed
  // command or a finished load, arrives as an SDL event that asks for a pump.
  void run(takt::Scheduler& scheduler, takt::NamedThread& game, const Screen& screen,
           const std::function<bool()>& frame) override {
    takt::Task<> due;
    const auto launch_frame = [&] {
      return game.launch({.name = "frame"}, takt::after(due), [&] {
        due = takt::delay(scheduler, frame_budget);
        return frame();
      });
    };

    takt::Task<bool> next = launch_frame();
    // With no workers takt has no timer thread either, and only a pump sees that a frame is due.
    while (await_wake(scheduler.workers() == 0 ? 1 : no_timeout)) {
      game.pump();
      if (next.status() == takt::Status::pending) continue;
      if (!next.get()) break;
      show(screen);
      next = launch_frame();
    }
    next.cancel();
  }

 private:
  void show(const Screen& screen) {
    screen.read([&](const Image& picture) {
      SDL_UpdateTexture(texture_.get(), nullptr, picture.bytes().data(),
                        picture.width() * Image::channels);
    });
    SDL_SetRenderDrawColor(renderer_.get(), 0, 0, 0, SDL_ALPHA_OPAQUE);
    SDL_RenderClear(renderer_.get());
    SDL_RenderCopy(renderer_.get(), texture_.get(), nullptr, nullptr);
    const Activity::Clock::time_point now = Activity::Clock::now();
    draw_strip(*renderer_, activity_.take(), std::exchange(shown_at_, now), now);
    SDL_RenderPresent(renderer_.get());
  }

  Activity activity_;
  Activity::Clock::time_point shown_at_ = Activity::Clock::now();
  Video video_;
  Owned<SDL_Window> window_ =
      own(SDL_CreateWindow("takt", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, picture_width,
                           picture_height, SDL_WINDOW_RESIZABLE),
          SDL_DestroyWindow);
  Owned<SDL_Renderer> renderer_ =
      own(SDL_CreateRenderer(window_.get(), -1, 0), SDL_DestroyRenderer);
  Owned<SDL_Texture> texture_ =
      own(SDL_CreateTexture(renderer_.get(), SDL_PIXELFORMAT_RGB24, SDL_TEXTUREACCESS_STREAMING,
                            picture_width, picture_height),
          SDL_DestroyTexture);
};

}  // namespace

std::unique_ptr<Window> Window::open() { return std::make_unique<SdlWindow>(); }

}  // namespace crowd
