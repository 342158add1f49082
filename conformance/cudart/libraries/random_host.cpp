// The arithmetic of cuRAND's device API, which liboffload's header also offers to host code. That
// is many times quicker to compile, and `random.cu` shows that devices agree.

#include "../harness.h"

#include <algorithm>
#include <cmath>
#include <curand_kernel.h>

template <class State>
static State seeded(unsigned long long Subsequence, unsigned long long Offset) {
  State It;
  curand_init(0x123456789, Subsequence, Offset, &It);
  return It;
}

template <class State> static bool agree(State One, State Other) {
  for (int At = 0; At < 9; ++At)
    if (curand(&One) != curand(&Other))
      return false;
  return true;
}

// A subsequence has 2^Log numbers.
template <class State, class F> static void skips(int Log, F SkipSubsequences) {
  State Walked = seeded<State>(3, 0);
  for (int Offset = 0; Offset < 5000; ++Offset, curand(&Walked))
    EXPECT(agree(Walked, seeded<State>(3, Offset)));
  // Each digit of each place is the sum of those before it.
  for (int Place = 0; Place < 64; Place += 4)
    for (unsigned long long Digit = 1; Digit < (Place < 60 ? 17 : 16); ++Digit) {
      State It = seeded<State>((Digit - 1) << Place, (Digit - 1) << Place);
      skipahead(1ULL << Place, &It);
      SkipSubsequences(1ULL << Place, &It);
      EXPECT(agree(It, seeded<State>(Digit << Place, Digit << Place)));
    }
  State It = seeded<State>(0, 1);
  for (int Step = 0; Step < 1 << (Log - 63); ++Step)
    skipahead(1ULL << 63, &It);
  EXPECT(agree(It, seeded<State>(1, 1)));
}

CASE(randomSkipsEqualSteps) {
  auto Sequences = [](auto Count, auto *It) { skipahead_sequence(Count, It); };
  skips<curandState>(67, Sequences);
  skips<curandStatePhilox4_32_10_t>(66, Sequences);
  skips<curandStateMRG32k3a>(76, [](auto Count, auto *It) { skipahead_subsequence(Count, It); });
}

// Kolmogorov and Smirnov's test, which a right sample fails once in a million.
template <class F, class G> static bool follows(F Draw, G Cumulative) {
  std::vector<double> Ranks(20000);
  std::generate(Ranks.begin(), Ranks.end(), [&] { return Cumulative(Draw()); });
  std::sort(Ranks.begin(), Ranks.end());
  double Count = double(Ranks.size()), Largest = 0, Below = 0;
  for (double Rank : Ranks)
    Largest = std::max(Largest, std::fabs(Rank - ++Below / Count));
  return Largest < 2.7 / std::sqrt(Count);
}

template <class State> static void hasDistributions() {
  auto It = seeded<State>(1, 2);
  auto Uniform = [](double X) { return X; };
  auto Normal = [](double X) { return std::erfc(-X / std::sqrt(2)) / 2; };
  auto LogNormal = [&](double X) { return Normal((std::log(X) - 1) / 2); };
  EXPECT(follows([&] { return curand(&It) / 4294967296.0; }, Uniform));
  EXPECT(follows([&] { return curand_uniform(&It); }, Uniform));
  EXPECT(follows([&] { return curand_uniform_double(&It); }, Uniform));
  EXPECT(follows([&] { return curand_normal(&It); }, Normal));
  EXPECT(follows([&] { return curand_normal_double(&It); }, Normal));
  EXPECT(follows([&] { return curand_log_normal(&It, 1, 2); }, LogNormal));
  EXPECT(follows([&] { return curand_log_normal2_double(&It, 1, 2).y; }, LogNormal));
  for (double Lambda : {0.3, 7.0, 2000.5}) {
    std::vector<double> Below{0};
    for (int Count = 0; Count < 3000; ++Count)
      Below.push_back(Below.back() +
                      std::exp(Count * std::log(Lambda) - Lambda - std::lgamma(Count + 1)));
    // A count is spread evenly over its share of the ranks.
    auto Spread = [&](unsigned Count) {
      return Below[Count] + curand_uniform(&It) * (Below[Count + 1] - Below[Count]);
    };
    EXPECT(follows([&] { return curand_poisson(&It, Lambda); }, Spread));
  }
}

CASE(randomNumbersHaveTheirDistributions) {
  hasDistributions<curandState>();
  hasDistributions<curandStatePhilox4_32_10_t>();
  hasDistributions<curandStateMRG32k3a>();
}

CASE(randomFoursAreSinglesInOrder) {
  for (int Offset = 0; Offset < 4; ++Offset) {
    auto It = seeded<curandStatePhilox4_32_10_t>(1, Offset), Twin = It;
    auto Are = [](auto Four, auto Next) {
      return Four.x == Next() && Four.y == Next() && Four.z == Next() && Four.w == Next();
    };
    EXPECT(Are(curand4(&It), [&] { return curand(&Twin); }));
    EXPECT(Are(curand_uniform4(&It), [&] { return curand_uniform(&Twin); }));
    EXPECT(Are(curand_normal4(&It), [&] { return curand_normal(&Twin); }));
    EXPECT(Are(curand_normal4_double(&It), [&] { return curand_normal_double(&Twin); }));
    EXPECT(Are(curand_log_normal4(&It, 1, 2), [&] { return curand_log_normal(&Twin, 1, 2); }));
  }
}
