// Runs the case that is named, or lists them all.

#include "harness.h"

__global__ void append(int *Number, int Digit) { *Number = *Number * 10 + Digit; }

int main(int Count, char **Arguments) {
  if (Count == 1) {
    for (const auto &Case : cases())
      std::puts(Case.first.c_str());
    return 0;
  }
  EXPECT(cases().count(Arguments[1]) == 1);
  cases()[Arguments[1]]();
}
