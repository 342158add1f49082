// What the cases for Thrust, CUB and libcu++ share. Each holds a result against the C++ library's.

#pragma once

#include "../cudart/harness.h"

#include <algorithm>
#include <numeric>
#include <random>

// Enough for dozens of blocks that look back at each other, and no multiple of any tile.
constexpr int Many = 100003;

template <class T> std::vector<T> randomValues(int Count, int Limit) {
  std::mt19937 Random(Count + Limit);
  std::vector<T> Values(Count);
  for (T &Value : Values)
    Value = T(Random() % Limit);
  return Values;
}

template <class T> struct Array {
  explicit Array(size_t Count) : Array(std::vector<T>(Count)) {}
  explicit Array(const std::vector<T> &Values) : Size(Values.size()) {
    OK(cudaMalloc(&Data, Size * sizeof(T)));
    OK(cudaMemcpy(Data, Values.data(), Size * sizeof(T), cudaMemcpyHostToDevice));
  }
  Array(const Array &) = delete;
  ~Array() { OK(cudaFree(Data)); }

  std::vector<T> first(size_t Count) const {
    std::vector<T> Values(Count);
    OK(cudaMemcpy(Values.data(), Data, Count * sizeof(T), cudaMemcpyDeviceToHost));
    return Values;
  }
  std::vector<T> all() const { return first(Size); }

  T *Data;
  size_t Size;
};

// Calls one of CUB's device algorithms: to ask for the size of its storage, and then to run.
#define RUN(Algorithm, ...)                                                                        \
  do {                                                                                             \
    size_t Bytes = 0;                                                                              \
    OK(Algorithm(nullptr, Bytes, __VA_ARGS__));                                                    \
    Array<char> Storage(Bytes);                                                                    \
    OK(Algorithm(Storage.Data, Bytes, __VA_ARGS__));                                               \
    OK(cudaDeviceSynchronize());                                                                   \
  } while (0)
