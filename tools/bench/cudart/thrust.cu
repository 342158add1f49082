// Times Thrust's reduce, scan and sort of 16 million keys. This file is built twice: by ol-nvcc,
// and by the host's compiler for Thrust's own OpenMP back end. It prints the median milliseconds of
// each.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <random>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <vector>

template <class Prepare, class Work> static void measure(int runs, Prepare prepare, Work work) {
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    prepare();
    const auto start = std::chrono::steady_clock::now();
    work();
    const auto time = std::chrono::steady_clock::now() - start;
    times.push_back(std::chrono::duration<double, std::milli>(time).count());
  }
  std::sort(times.begin(), times.end());
  printf("%.2f\n", times[runs / 2]);
}

static bool holds(const thrust::device_vector<unsigned> &found,
                  const std::vector<unsigned> &expected) {
  std::vector<unsigned> copy(found.size());
  thrust::copy(found.begin(), found.end(), copy.begin());
  return copy == expected;
}

int main() {
  std::vector<unsigned> keys(16 << 20), sums(keys.size());
  std::generate(keys.begin(), keys.end(), std::mt19937());
  std::partial_sum(keys.begin(), keys.end(), sums.begin());
  const thrust::device_vector<unsigned> input = keys;
  thrust::device_vector<unsigned> output(keys.size());

  unsigned total = 0;
  measure(21, [] {}, [&] { total = thrust::reduce(input.begin(), input.end()); });
  measure(21, [] {}, [&] { thrust::inclusive_scan(input.begin(), input.end(), output.begin()); });
  const bool has_sums = total == sums.back() && holds(output, sums);
  measure(5, [&] { output = input; }, [&] { thrust::sort(output.begin(), output.end()); });
  std::sort(keys.begin(), keys.end());
  if (has_sums && holds(output, keys))
    return 0;
  fputs("a result is wrong\n", stderr);
  return 1;
}
