// cuRAND's device API and its generators.

#include "../graphs.h"

#include <cmath>
#include <curand_kernel.h>

#define ANSWERS(Code, ...) EXPECT((__VA_ARGS__) == CURAND_STATUS_##Code)
#define DONE(...) ANSWERS(SUCCESS, __VA_ARGS__)

using Philox = curandStatePhilox4_32_10_t;
using Mrg = curandStateMRG32k3a_t;
using Words = std::vector<unsigned>;

// What `Fill` stores in an array of the device.
template <class T, class F> static std::vector<T> filled(size_t Count, F Fill) {
  std::vector<T> Values(Count);
  T *Memory;
  OK(cudaMalloc(&Memory, Count * sizeof(T)));
  Fill(Memory);
  OK(cudaMemcpy(Values.data(), Memory, Count * sizeof(T), cudaMemcpyDeviceToHost));
  OK(cudaFree(Memory));
  return Values;
}

template <class T>
static bool startsWith(const std::vector<T> &Values, std::vector<double> Wanted, double Tolerance) {
  for (size_t At = 0; At < Wanted.size(); ++At)
    if (!(std::fabs(Values[At] - Wanted[At]) <= Tolerance))
      return false;
  return true;
}

// The last is Random123's third known answer, whose counter is 2^66 numbers into a subsequence.
__global__ void knownAnswers(unsigned *Out) {
  const unsigned long long Keys[] = {0, ~0ull, 0x299f31d0a4093822},
                           Lows[] = {0, ~0ull, 0x85a308d3243f6a88},
                           Highs[] = {0, ~0ull, 0x0370734413198a2e};
  Philox State;
  curand_init(Keys[threadIdx.x], Highs[threadIdx.x], 0, &State);
#pragma unroll 1
  for (int Word = 0; Word < 4; ++Word)
    skipahead(Lows[threadIdx.x], &State);
  reinterpret_cast<uint4 *>(Out)[threadIdx.x] = curand4(&State);
}

CASE(randomPhiloxHasItsAuthorsAnswers) {
  EXPECT(filled<unsigned>(12, [](unsigned *Out) { knownAnswers<<<1, 3>>>(Out); }) ==
         Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8, 0x408f276d, 0x41c83b0e, 0xa20bc7c6,
               0x6d5451fd, 0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

__global__ void firstNumbers(float *Out, unsigned long long Seed, bool IsNormal) {
  curandState State;
  curand_init(Seed, threadIdx.x, 0, &State);
#pragma unroll 1
  for (int At = 0; At < 2; ++At)
    Out[2 * threadIdx.x + At] = IsNormal ? 1 + 2 * curand_normal(&State) : curand_uniform(&State);
}

// The numbers here and below are outputs of NVIDIA's library that have been published.
CASE(randomXorwowHasPublishedNumbers) {
  auto First = [](unsigned long long Seed, bool IsNormal) {
    return filled<float>(4, [&](float *Out) { firstNumbers<<<1, 2>>>(Out, Seed, IsNormal); });
  };
  EXPECT(startsWith(First(0, false), {0.740219, 0.438451, 0.920994, 0.460364}, 1e-6));
  EXPECT(startsWith(First(1234, true), {2.561947, -2.603156, 0.438303, 2.127093}, 1e-5));
}

static curandGenerator_t newGenerator(curandRngType_t Type, bool IsOnHost,
                                      unsigned long long Offset = 0) {
  curandGenerator_t It;
  DONE((IsOnHost ? curandCreateGeneratorHost : curandCreateGenerator)(&It, Type));
  // With it MRG32k3a has a twentieth of the states to seed. The first numbers are the same.
  DONE(curandSetGeneratorOrdering(It, CURAND_ORDERING_PSEUDO_LEGACY));
  DONE(curandSetPseudoRandomGeneratorSeed(It, 1234));
  DONE(curandSetGeneratorOffset(It, Offset));
  return It;
}

// What `Generate` stores for a new generator.
template <class T, class F>
static std::vector<T> generated(curandRngType_t Type, bool IsOnHost, size_t Count, F Generate,
                                unsigned long long Offset = 0) {
  curandGenerator_t It = newGenerator(Type, IsOnHost, Offset);
  std::vector<T> Values(Count);
  if (IsOnHost)
    DONE(Generate(It, Values.data(), Count));
  else
    Values = filled<T>(Count, [&](T *Out) { DONE(Generate(It, Out, Count)); });
  DONE(curandDestroyGenerator(It));
  return Values;
}

const curandRngType_t Types[] = {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_PHILOX4_32_10,
                                 CURAND_RNG_PSEUDO_MRG32K3A};

CASE(randomGeneratorsHavePublishedNumbers) {
  const std::vector<double> Uniform[] = {
      {0.145468, 0.820181, 0.550399, 0.294830, 0.914733, 0.868979},
      {0.127208, 0.853469, 0.265649, 0.796055, 0.816736, 0.324165},
      {0.786752, 0.152112, 0.934182, 0.986567, 0.988028, 0.304493}};
  const std::vector<double> LogNormal[] = {
      {12.961029, 0.074040, 1.550074, 8.390443, 0.359635, 6.221920},
      {0.107208, 31.763277, 0.119902, 6.884295, 8.473219, 1.534504},
      {1.321401, 0.833133, 0.087416, 0.447883, 5.407566, 3.552269}};
  auto Shaped = [](curandGenerator_t It, float *Out, size_t Count) {
    return curandGenerateLogNormal(It, Out, Count, 1, 2);
  };
  for (int Type = 0; Type < 3; ++Type)
    for (bool IsOnHost : {false, true}) {
      EXPECT(startsWith(generated<float>(Types[Type], IsOnHost, 6, curandGenerateUniform),
                        Uniform[Type], 1e-6));
      EXPECT(startsWith(generated<float>(Types[Type], IsOnHost, 6, Shaped), LogNormal[Type], 1e-4));
    }
}

CASE(randomCallsAndOffsetsContinueTheSequence) {
  for (curandRngType_t Type : Types) {
    const size_t Round = Type == CURAND_RNG_PSEUDO_PHILOX4_32_10 ? 4 * 65536 : 4096,
                 Count = Round + 1000;
    Words Whole = generated<unsigned>(Type, true, Count, curandGenerate);
    auto InPieces = [](curandGenerator_t It, unsigned *Out, size_t Count) {
      DONE(curandGenerate(It, Out, 3));
      DONE(curandGenerate(It, Out + 3, 0));
      DONE(curandGenerate(It, Out + 3, Count - 8));
      return curandGenerate(It, Out + Count - 5, 5);
    };
    EXPECT(generated<unsigned>(Type, false, Count, InPieces) == Whole);
    for (size_t Offset : {Round - 3, Round + 6})
      EXPECT(generated<unsigned>(Type, true, Count - Offset, curandGenerate, Offset) ==
             Words(Whole.begin() + Offset, Whole.end()));
  }
}

// Whether a sample has this mean and variance, within five standard errors or so.
template <class T>
static bool hasMoments(const std::vector<T> &Values, double Mean, double Variance) {
  double Sum = 0, Squares = 0, Count = Values.size();
  for (T Value : Values)
    Sum += Value - Mean, Squares += (Value - Mean) * (Value - Mean);
  return std::fabs(Sum / Count) < 5 * std::sqrt(Variance / Count) &&
         std::fabs(Squares / Count / Variance - 1) < 10 / std::sqrt(Count);
}

CASE(randomGeneratorsHaveTheirDistributions) {
  const size_t Count = 10000;
  auto Normal = [](curandGenerator_t It, double *Out, size_t Count) {
    return curandGenerateNormalDouble(It, Out, Count, 3, 2);
  };
  auto Poisson = [](curandGenerator_t It, unsigned *Out, size_t Count) {
    return curandGeneratePoisson(It, Out, Count, 3.5);
  };
  for (curandRngType_t Type : Types) {
    auto Uniform = generated<double>(Type, false, Count, curandGenerateUniformDouble);
    EXPECT(hasMoments(Uniform, 0.5, 1.0 / 12) &&
           Uniform == generated<double>(Type, true, Count, curandGenerateUniformDouble));
    EXPECT(hasMoments(generated<double>(Type, Type != Types[0], Count, Normal), 3, 4));
  }
  EXPECT(hasMoments(generated<unsigned>(Types[0], false, Count, Poisson), 3.5, 3.5));
}

CASE(randomGeneratorsKeepToTheirStream) {
  curandGenerator_t It = newGenerator(Types[0], false);
  cudaStream_t Stream = newStream(cudaStreamNonBlocking);
  int *Out = upload({0, 0});
  DONE(curandGenerateSeeds(It));
  OK(cudaDeviceSynchronize());
  DONE(curandSetStream(It, Stream));
  Gate Held(Stream);
  DONE(curandGenerate(It, reinterpret_cast<unsigned *>(Out), 1));
  dawdle();
  EXPECT(download(Out)[0] == 0);
  Held.open();
  OK(cudaStreamSynchronize(Stream));
  EXPECT(download(Out)[0] != 0 && download(Out, 2)[1] == 0);

  ANSWERS(LENGTH_NOT_MULTIPLE, curandGenerateNormal(It, reinterpret_cast<float *>(Out), 1, 0, 1));
  ANSWERS(OUT_OF_RANGE, curandGeneratePoisson(It, reinterpret_cast<unsigned *>(Out), 1, -1));
  ANSWERS(OUT_OF_RANGE, curandSetGeneratorOrdering(It, CURAND_ORDERING_QUASI_DEFAULT));
  ANSWERS(TYPE_ERROR, curandSetQuasiRandomGeneratorDimensions(It, 2));
  ANSWERS(NOT_INITIALIZED, curandGenerateSeeds(nullptr));
}

CASE(randomGraphsGiveNewNumbersEachTime) {
  const size_t Round = 4096;
  curandGenerator_t It = newGenerator(Types[0], false);
  cudaStream_t Stream = newStream();
  DONE(curandSetStream(It, Stream));
  DONE(curandGenerateSeeds(It));
  Words Second = filled<unsigned>(Round, [&](unsigned *Out) {
    cudaGraphExec_t Graph =
        instantiate(captured(Stream, [&] { DONE(curandGenerate(It, Out, Round)); }));
    OK(cudaGraphLaunch(Graph, Stream));
    OK(cudaGraphLaunch(Graph, Stream));
  });
  EXPECT(Second == generated<unsigned>(Types[0], true, Round, curandGenerate, Round));
}
