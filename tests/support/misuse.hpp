#pragma once

#include <gtest/gtest.h>

#include <string_view>
#include <takt/error.hpp>

#if defined(__cpp_exceptions)

namespace takt::test {

/// Whether `action` throws an `Exception` whose message contains `text`.
template <class Exception>
testing::AssertionResult throws(std::string_view text, auto&& action) {
  try {
    action();
  } catch (const Exception& error) {
    const std::string_view message = error.what();
    return testing::AssertionResult{message.find(text) != std::string_view::npos}
           << "it threw \"" << error.what() << "\", and \"" << text << "\" was looked for";
  }
  return testing::AssertionFailure() << "it threw nothing";
}

}  // namespace takt::test

/// Expects `statement` to be refused with a `takt::Error` whose message contains `text`. Without
/// exceptions, it expects the message and an abort, so it suits only a test's own thread there.
#define TAKT_EXPECT_MISUSE(statement, text) \
  EXPECT_TRUE(::takt::test::throws<::takt::Error>(text, [&] { statement; }))

#else
#define TAKT_EXPECT_MISUSE(statement, text) EXPECT_DEATH_IF_SUPPORTED(statement, text)
#endif
