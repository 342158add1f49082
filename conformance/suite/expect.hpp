// Assertions about API calls. Each also notes what it has shown, so that `cargo xtask cts` can
// prove that every function, error and property in the spec has a test.

#pragma once

#include <gtest/gtest.h>
#include <offload/OffloadAPI.h>

// Another implementation has no extensions.
#undef OL_APIEXPORT
#define OL_APIEXPORT __attribute__((weak))
#include <offload/OffloadPrint.hpp>

#include <sstream>
#include <string>

// Defined by clients/adapter.h, when that is linked between the suite and the library.
extern "C" __attribute__((weak)) const int AdaptedLevel;

// So that `EXPECT_OL_ERROR` can name it.
constexpr ol_errc_t OL_ERRC_INVALID_CONTEXT = OLX_ERRC_INVALID_CONTEXT;

namespace cts {

// Whether the library under test is this project's, and not just any that has LLVM's API.
inline bool hasExtensions() { return &olxIteratePlatforms != nullptr; }

inline int level() { return &AdaptedLevel != nullptr ? AdaptedLevel : 22; }

template <typename T> std::string printed(const T &Value) {
  std::ostringstream Text;
  Text << Value;
  return Text.str();
}

// Notes that a test has checked `Fact`: a property, or a function and a result.
void covered(const std::string &Fact);
void printCoverage();

// `Call` is the source text of a call. An error's message must name the function and hold `Says`.
testing::AssertionResult gave(ol_result_t Result, ol_errc_t Code, const std::string &Call,
                              const std::string &Says = "");

// Throws unless the call succeeded, for helpers that have a value to return.
void require(ol_result_t Result, const char *Call);

} // namespace cts

#define EXPECT_OL(Call) EXPECT_TRUE(::cts::gave((Call), OL_ERRC_SUCCESS, #Call))
#define ASSERT_OL(Call) ASSERT_TRUE(::cts::gave((Call), OL_ERRC_SUCCESS, #Call))
#define REQUIRE_OL(Call) ::cts::require((Call), #Call)
#define EXPECT_OL_ERROR(Code, Call, Says)                                                          \
  EXPECT_TRUE(::cts::gave((Call), OL_ERRC_##Code, #Call, Says))

// A skip is only ever for something that the device or the library cannot do.
#define NEEDS(Capability, What)                                                                    \
  if (!(Capability))                                                                               \
  GTEST_SKIP() << "needs " << (What)
#define NEEDS_EXTENSIONS() NEEDS(::cts::hasExtensions(), "liboffload's extensions")
#define NEEDS_LEVEL_22() NEEDS(::cts::level() == 22, "a launch with a block of arguments")
#define NEEDS_PLAIN_NAMES() NEEDS(::cts::level() < 24, "calls that report under level 22's names")
#define NEEDS_CPU() NEEDS(Type == OL_DEVICE_TYPE_CPU && ::cts::hasExtensions(), "the CPU device")
#define NEEDS_QUEUED_COPIES() NEEDS(Device != Host, "queued copies, which are never host to host")
