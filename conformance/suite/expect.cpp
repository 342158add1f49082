#include "expect.hpp"

#include <iostream>
#include <mutex>
#include <set>
#include <stdexcept>
#include <utility>

namespace cts {
namespace {

struct Coverage {
  std::mutex Lock;
  std::set<std::string> Facts;
};

// Never destroyed, because some tests make calls while the process exits.
Coverage &coverage() {
  static auto *Shared = new Coverage;
  return *Shared;
}

} // namespace

void covered(const std::string &Fact) {
  // Taking the lock at every call would order the threads, and hide races from the checker.
  thread_local size_t Recent[64];
  size_t Hash = std::hash<std::string>()(Fact);
  if (std::exchange(Recent[Hash % std::size(Recent)], Hash) == Hash)
    return;
  std::lock_guard<std::mutex> Guard(coverage().Lock);
  coverage().Facts.insert(Fact);
}

void printCoverage() {
  for (const std::string &Fact : coverage().Facts)
    std::cout << "covered: " << Fact << '\n';
}

testing::AssertionResult gave(ol_result_t Result, ol_errc_t Code, const std::string &Call,
                              const std::string &Says) {
  std::string Function = Call.substr(0, Call.find('('));
  std::string Details = Result && Result->Details ? Result->Details : "";
  auto failure = [&] {
    return testing::AssertionFailure() << Call << " gave " << printed(Result) << " " << Details;
  };
  if ((Result ? Result->Code : OL_ERRC_SUCCESS) != Code)
    return failure() << "\n  expected " << printed(Code);
  // The wording of a message is ours alone.
  if (Result && hasExtensions()) {
    std::string Name = Function.substr(0, Function.find("WithCodeLoc")) + ": ";
    // A later level's function reports under the name of the extension that it binds to.
    if (Details.rfind(level() > 22 && Details.rfind("olx", 0) == 0 ? "olx" : Name, 0) != 0)
      return failure() << "\n  expected the message to start with the function's name";
    if (Details.find(Says) == std::string::npos)
      return failure() << "\n  expected the message to say: " << Says;
  }
  covered(Function + " " + printed(Code));
  return testing::AssertionSuccess();
}

void require(ol_result_t Result, const char *Call) {
  if (testing::AssertionResult Outcome = gave(Result, OL_ERRC_SUCCESS, Call); !Outcome)
    throw std::runtime_error(Outcome.message());
}

} // namespace cts
