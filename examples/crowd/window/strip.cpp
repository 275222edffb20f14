#include "strip.hpp"

#include <stb_easy_font.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <string>

#include "graphics/painter.hpp"

namespace crowd {
namespace {

// In pixels.
constexpr float row_height = 18;
constexpr float names_width = 110;
constexpr float margin = 6;
constexpr std::size_t most_rows = 16;

constexpr SDL_Color backing{10, 12, 18, 225};
constexpr SDL_Color light{230, 234, 240, 255};
constexpr SDL_Color dark{10, 12, 18, 255};
constexpr SDL_Color waiting{70, 76, 88, 255};
constexpr std::array<SDL_Color, 7> palette{{{159, 201, 238, 255},
                                            {168, 220, 176, 255},
                                            {247, 212, 136, 255},
                                            {203, 184, 236, 255},
                                            {143, 220, 214, 255},
                                            {245, 185, 212, 255},
                                            {246, 190, 152, 255}}};

void fill(SDL_Renderer& renderer, SDL_FRect box, SDL_Color colour) {
  SDL_SetRenderDrawColor(&renderer, colour.r, colour.g, colour.b, colour.a);
  SDL_RenderFillRectF(&renderer, &box);
}

// stb gives each stroke of the text as the corners of an upright rectangle.
void write(SDL_Renderer& renderer, SDL_FRect box, std::string text, SDL_Color colour) {
  struct Corner {
    float x, y, z;
    SDL_Color colour;
  };
  std::erase_if(text, [](char c) { return c < ' ' || c > '~'; });  // all that the font has
  if (static_cast<float>(stb_easy_font_width(text.data())) + margin > box.w) return;
  std::array<std::array<Corner, 4>, 256> strokes{};
  const int count = stb_easy_font_print(box.x + margin / 2, box.y + 5, text.data(), nullptr,
                                        strokes.data(), sizeof(strokes));
  for (const auto& at : std::span{strokes}.first(static_cast<std::size_t>(count))) {
    fill(renderer, {at[0].x, at[0].y, at[2].x - at[0].x, at[2].y - at[0].y}, colour);
  }
}

}  // namespace

void draw_strip(SDL_Renderer& renderer, std::span<const Activity::Row> rows,
                Activity::Clock::time_point from, Activity::Clock::time_point to) {
  using Seconds = std::chrono::duration<float>;
  const auto x_of = [&](Activity::Clock::time_point time) {
    const float share = Seconds{std::clamp(time, from, to) - from} / Seconds{to - from};
    return names_width + (picture_width - names_width - margin) * share;
  };

  rows = rows.last(std::min(rows.size(), most_rows));  // the named threads come last
  float y = picture_height - margin - row_height * static_cast<float>(rows.size());
  SDL_SetRenderDrawBlendMode(&renderer, SDL_BLENDMODE_BLEND);
  fill(renderer, {0, y - margin, picture_width, picture_height - y + margin}, backing);
  for (const Activity::Row& row : rows) {
    write(renderer, {margin, y, names_width, row_height}, row.thread.name, light);
    // A span covers the one that it is inside.
    for (const auto& [span, begin, end] : row.bars) {
      if (span.kind == takt::SpanKind::frame) continue;
      const SDL_FRect box{x_of(begin), y, x_of(end) - x_of(begin), row_height - 2};
      const std::string name = span.name != nullptr ? span.name : "";
      const bool is_wait = span.kind == takt::SpanKind::wait;
      fill(renderer, box,
           is_wait ? waiting : palette.at(std::hash<std::string>{}(name) % palette.size()));
      if (!is_wait) write(renderer, box, name, dark);
    }
    y += row_height;
  }
}

}  // namespace crowd
