// The matrix fragments of <mma.h>.

#include "harness.h"

#include <cuda_bf16.h>
#include <mma.h>
#include <type_traits>

// NVIDIA's compiler has all of the types only from sm_80 on.
#if defined(__OFFLOAD_KERNEL_LANGUAGE) || !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
#define HAS_FRAGMENTS 1
#endif

namespace {

// Each matrix is in the corner of a square of this size.
constexpr int Stride = 48;
struct Tf32;

template <class T> using Stored = std::conditional_t<std::is_same<T, Tf32>::value, float, T>;

// D = A * B + 2 * C. The bits of `Layouts` are set for those of A, B and the sums that are by rows.
template <class T, class Sum, int M, int N, int K, int Layouts>
__global__ void multiply(const Stored<T> *A, const Stored<T> *B, const Sum *C, Sum *D) {
#ifdef HAS_FRAGMENTS
  using namespace nvcuda::wmma;
  using Element = std::conditional_t<std::is_same<T, Tf32>::value, precision::tf32, T>;
  fragment<matrix_a, M, N, K, Element, std::conditional_t<Layouts & 1, row_major, col_major>> Left;
  fragment<matrix_b, M, N, K, Element, std::conditional_t<Layouts / 2 & 1, row_major, col_major>>
      Right;
  fragment<accumulator, M, N, K, Sum> Start, Result;
  static_assert(Result.num_elements == M * N / 32 &&
                Left.num_elements == (std::is_same<T, __half>::value ? 16 : M * K / 32));
  layout_t Layout = Layouts & 4 ? mem_row_major : mem_col_major;
  // The second warp has matrices of its own.
  int Own = threadIdx.x / 32 * Stride * Stride;
  load_matrix_sync(Left, A + Own, Stride);
  load_matrix_sync(Right, B + Own, Stride);
  load_matrix_sync(Start, C + Own, Stride, Layout);
  fill_fragment(Result, Sum(2));
  for (int Index = 0; Index < Start.num_elements; ++Index)
    Start.x[Index] *= Result.x[Index];
  mma_sync(Result, Left, Right, Start);
  store_matrix_sync(D + Own, Result, Stride, Layout);
#endif
}

// Small integers, so that every product and sum is exact.
template <class T> T *randomMatrices(int Range) {
  T *Values;
  OK(cudaMallocManaged(&Values, 2 * Stride * Stride * sizeof(T)));
  for (int Index = 0; Index < 2 * Stride * Stride; ++Index)
    Values[Index] = T(std::rand() % Range - (std::is_unsigned<T>::value ? 0 : Range / 2));
  return Values;
}

template <class T, class Sum, int M, int N, int K, int Layouts> void check(int Range = 15) {
  Stored<T> *A = randomMatrices<Stored<T>>(Range), *B = randomMatrices<Stored<T>>(Range);
  Sum *C = randomMatrices<Sum>(99), *D = randomMatrices<Sum>(1);
  multiply<T, Sum, M, N, K, Layouts><<<1, 64>>>(A, B, C, D);
  OK(cudaDeviceSynchronize());
  for (int Place = 0; Place < 2 * Stride * Stride; ++Place) {
    int Warp = Place / Stride / Stride, Row = Place / Stride % Stride, Column = Place % Stride;
    auto at = [&](auto *Matrix, bool IsByRows, int Down, int Across) {
      int Within = IsByRows ? Down * Stride + Across : Across * Stride + Down;
      return double(float(Matrix[Warp * Stride * Stride + Within]));
    };
    double Expected = 2 * at(C, Layouts & 4, Row, Column);
    for (int Inner = 0; Inner < K; ++Inner)
      Expected += at(A, Layouts & 1, Row, Inner) * at(B, Layouts & 2, Inner, Column);
    EXPECT(at(D, Layouts & 4, Row, Column) == (Row < M && Column < N ? Expected : 0));
  }
}

__global__ void saturateAndRound(int *Sums, float *Rounded) {
#ifdef HAS_FRAGMENTS
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, signed char, row_major> Left;
  fragment<matrix_b, 16, 16, 16, signed char, col_major> Right;
  fragment<accumulator, 16, 16, 16, int> Result;
  fill_fragment(Left, -100), fill_fragment(Right, 100), fill_fragment(Result, INT_MIN + 9);
  mma_sync(Result, Left, Right, Result, true);
  Sums[threadIdx.x] = Result.x[7];
  Rounded[threadIdx.x] = __float_to_tf32(1 + threadIdx.x * 0x1p-12f);
#endif
}

} // namespace

#ifdef __OFFLOAD_KERNEL_LANGUAGE
#define NEEDS_FRAGMENTS
#else
#define NEEDS_FRAGMENTS NEEDS(properties().major >= 8, "sm_80")
#endif

CASE(fragmentsOfEachShapeAndTypeMultiply) {
  NEEDS_FRAGMENTS;
  check<__half, float, 16, 16, 16, 5>();
  check<signed char, int, 8, 32, 16, 1>(256);
#ifdef LONG_FORM
  check<__half, __half, 32, 8, 16, 2>();
  check<__nv_bfloat16, float, 8, 32, 16, 7>();
  check<unsigned char, int, 32, 8, 16, 6>(256);
  check<Tf32, float, 16, 16, 8, 3>(512);
  check<double, double, 8, 8, 4, 4>(512);
#endif
}

CASE(productsSaturateAndTf32Rounds) {
  NEEDS_FRAGMENTS;
  int *Sums = upload(Ints(32));
  float *Rounded = randomMatrices<float>(1);
  saturateAndRound<<<1, 32>>>(Sums, Rounded);
  EXPECT(download(Sums, 32) == Ints(32, INT_MIN));
  EXPECT(Rounded[1] == 1 && Rounded[2] == 1 + 0x1p-10f && Rounded[5] == Rounded[2]);
}
