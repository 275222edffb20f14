#pragma once

#include <cmath>

namespace crowd {

/// A point or a direction in the plane.
struct Vec2 {
  float x = 0;
  float y = 0;
};

constexpr Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
constexpr Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
constexpr Vec2 operator*(Vec2 a, float factor) { return {a.x * factor, a.y * factor}; }
constexpr Vec2& operator+=(Vec2& a, Vec2 b) { return a = a + b; }
constexpr float dot(Vec2 a, Vec2 b) { return (a.x * b.x) + (a.y * b.y); }
inline float length(Vec2 a) { return std::sqrt(dot(a, a)); }

}  // namespace crowd
