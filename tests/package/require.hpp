#pragma once

#include <cstdio>
#include <cstdlib>

/// These programs stand for a user's, so they use no test framework.
inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", promise);
  std::_Exit(EXIT_FAILURE);
}
