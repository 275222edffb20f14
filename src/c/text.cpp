#include "c/text.hpp"

#include "takt/takt.h"

char* takt::c::copy_for_caller(std::string_view text) {
  char* const copy = new char[text.size() + 1];
  copy[text.copy(copy, text.size())] = '\0';
  return copy;
}

// NOLINTNEXTLINE(*-non-const-parameter): like `free`, it takes what the caller owns
void takt_text_free(char* text) { delete[] text; }
