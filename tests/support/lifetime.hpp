#pragma once

#include <atomic>
#include <utility>

namespace takt::test {

/// Counts the tokens that are alive. A task that captures one shows when its callable is destroyed.
class Lifetime {
 public:
  /// Move-only. One that is destroyed twice makes the count negative.
  class Token {
   public:
    explicit Token(std::atomic<int>& alive) noexcept : alive_(&alive) { ++alive; }
    Token(Token&& other) noexcept : alive_(std::exchange(other.alive_, nullptr)) {}
    Token& operator=(Token&&) = delete;
    ~Token() {
      if (alive_ != nullptr) --*alive_;
    }

    /// False once it has been moved from.
    [[nodiscard]] bool intact() const noexcept { return alive_ != nullptr; }

   private:
    std::atomic<int>* alive_;
  };

  [[nodiscard]] Token token() noexcept { return Token{alive_}; }
  [[nodiscard]] int alive() const noexcept { return alive_; }

 private:
  std::atomic<int> alive_ = 0;
};

}  // namespace takt::test
