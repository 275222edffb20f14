#pragma once

#include <SDL.h>

#include <span>

#include "activity.hpp"

namespace crowd {

/// Draws a line for each thread along the bottom of the picture, with what it did in that time.
void draw_strip(SDL_Renderer& renderer, std::span<const Activity::Row> rows,
                Activity::Clock::time_point from, Activity::Clock::time_point to);

}  // namespace crowd
