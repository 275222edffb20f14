#pragma once

#include <cstdio>
#include <memory>

namespace crowd {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

/// An open file, or null.
using File = std::unique_ptr<std::FILE, CloseFile>;

}  // namespace crowd
