#pragma once

#include <gmock/gmock.h>

#include <chrono>
#include <cstddef>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

#include "contract/contract.hpp"

namespace takt::test {

using Column = std::vector<int>;

inline void no_items(Chunk /*chunk*/) {}

/// Computes for at least `span`, so that a graph finds the caller costly.
inline void take(std::chrono::nanoseconds span) {
  const auto end = std::chrono::steady_clock::now() + span;
  while (std::chrono::steady_clock::now() < end) {
  }
}

/// The calls of a graph's loops, in the order in which they began.
class Calls {
 public:
  struct Call {
    char loop;
    Chunk chunk;
  };

  /// A body that only notes its calls.
  auto of(char loop) {
    return [this, loop](Chunk chunk) {
      const std::lock_guard lock{mutex_};
      calls_.push_back({loop, chunk});
    };
  }

  [[nodiscard]] const std::vector<Call>& all() const { return calls_; }
  /// The loops, with one letter for a run of calls of the same loop, as in "abab".
  [[nodiscard]] std::string turns() const {
    std::string text;
    for (const Call& call : calls_) {
      if (!text.ends_with(call.loop)) text += call.loop;
    }
    return text;
  }
  void clear() { calls_.clear(); }

 private:
  std::mutex mutex_;
  std::vector<Call> calls_;
};

class SystemsTest : public GameTest {
 protected:
  static constexpr std::size_t many = 10'000;

  /// The edges of `to_dot`, as in "0>1 1=2", where the second is carried.
  [[nodiscard]] std::string edges() const {
    std::istringstream dot{graph.to_dot()};
    std::string text;
    for (std::string line; std::getline(dot, line);) {
      const std::size_t arrow = line.find(" -> n");
      if (arrow == std::string::npos) continue;
      text += text.empty() ? "" : " ";
      text += line.substr(3, arrow - 3);
      text += line.find("carried") != std::string::npos ? '=' : '>';
      text += std::to_string(std::stoi(line.substr(arrow + 5)));
    }
    return text;
  }

  /// Runs the graph, and gives the turns that its loops took.
  std::string turns() {
    calls.clear();
    EXPECT_EQ(graph.launch().wait(), Status::done);
    return calls.turns();
  }

  Column x;
  Column y;
  Column z;
  Calls calls;
  Journal journal;
  Graph graph{scheduler};
};

}  // namespace takt::test
