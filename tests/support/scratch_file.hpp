#pragma once

#include <gtest/gtest.h>

#include <cstdio>
#include <fstream>
#include <random>
#include <string>
#include <string_view>

namespace takt::test {

/// A temporary file with these bytes in it.
class ScratchFile {
 public:
  explicit ScratchFile(std::string_view bytes) { std::ofstream{path_, std::ios::binary} << bytes; }
  ~ScratchFile() { EXPECT_EQ(std::remove(path_.c_str()), 0); }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_ = testing::TempDir() + "takt-" + std::to_string(std::random_device{}());
};

}  // namespace takt::test
