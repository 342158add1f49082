// What one thread does for a call of cuRAND's host API, on a device or on the host.
//
// A generator has the states of some thousand subsequences, which take turns to fill the output.
// A second pass shapes that into any distribution but the uniform one, so that its long code is
// there only once for all engines. src/request.rs has the same types, and describes them.

#pragma once

#include <curand_kernel.h>

enum class Engine : unsigned char { Xorwow, Philox, Mrg32k3a };
enum class Source : unsigned char { Nothing, Bits, Floats, Doubles };
enum class Shape : unsigned char { Normal, LogNormal, Poisson };

struct Filling {
  Engine Kind;
  Source Numbers;
  unsigned Subsequences, PerTurn, Threads, Count;
  void *States, *Output;
  unsigned long long Seed, First;
};

struct Shaping {
  Source Numbers;
  Shape Wanted;
  unsigned Items;
  void *Output;
  double Mean, Deviation;
};

template <class State> __host__ __device__ void seed(const Filling &It, unsigned Subsequence) {
  static_assert(sizeof(State) <= 64, "src/generator.rs allocates that much");
  unsigned Round = It.Subsequences * It.PerTurn, Begun = It.First % Round;
  unsigned Taken = Begun > Subsequence * It.PerTurn ? Begun - Subsequence * It.PerTurn : 0;
  auto Offset = It.First / Round * It.PerTurn + (Taken < It.PerTurn ? Taken : It.PerTurn);
  State Own;
  curand_init(It.Seed, Subsequence, Offset, &Own);
  static_cast<State *>(It.States)[Subsequence] = Own;
}

template <class State> __host__ __device__ void fillFrom(const Filling &It, unsigned Thread) {
  if (It.Numbers == Source::Nothing)
    return seed<State>(It, Thread);
  unsigned Turn = unsigned(It.First) / It.PerTurn + Thread;
  State &Stored =
      static_cast<State *>(It.States)[Turn < It.Subsequences ? Turn : Turn - It.Subsequences];
  State Own = Stored;
  // The first turn may have begun in an earlier call. Its index then wraps, and is left out.
  unsigned Begun = unsigned(It.First) % It.PerTurn, Round = It.Subsequences * It.PerTurn;
  for (unsigned Start = 0; Start < It.Count + Begun; Start += Round)
    for (unsigned Step = 0; Step < It.PerTurn; ++Step) {
      unsigned At = Start + (Thread * It.PerTurn + Step) - Begun;
      if (At >= It.Count)
        continue;
      if (It.Numbers == Source::Bits)
        static_cast<unsigned *>(It.Output)[At] = curand(&Own);
      else if (It.Numbers == Source::Floats)
        static_cast<float *>(It.Output)[At] = curand_uniform(&Own);
      else
        static_cast<double *>(It.Output)[At] = __offload::__fine_uniform(&Own);
    }
  Stored = Own;
}

__host__ __device__ inline void fill(const Filling &It, unsigned Thread) {
  switch (It.Kind) {
  case Engine::Xorwow:
    return fillFrom<curandStateXORWOW>(It, Thread);
  case Engine::Philox:
    return fillFrom<curandStatePhilox4_32_10>(It, Thread);
  case Engine::Mrg32k3a:
    return fillFrom<curandStateMRG32k3a>(It, Thread);
  }
}

template <class T> __host__ __device__ void makeNormal(const Shaping &It, T *Pair) {
  auto Both = __offload::__box_muller(Pair[0], Pair[1] * T(__offload::__two_pi));
  T First = T(It.Mean) + T(It.Deviation) * Both.x, Second = T(It.Mean) + T(It.Deviation) * Both.y;
  Pair[0] = It.Wanted == Shape::LogNormal ? exp(First) : First;
  Pair[1] = It.Wanted == Shape::LogNormal ? exp(Second) : Second;
}

__host__ __device__ inline void shape(const Shaping &It, size_t Item) {
  if (It.Wanted == Shape::Poisson) {
    unsigned &Bits = static_cast<unsigned *>(It.Output)[Item];
    Bits = __offload::__poisson((Bits + 0.5) * __offload::__two_to_minus_32, It.Mean);
  } else if (It.Numbers == Source::Floats) {
    makeNormal(It, static_cast<float *>(It.Output) + 2 * Item);
  } else {
    makeNormal(It, static_cast<double *>(It.Output) + 2 * Item);
  }
}
