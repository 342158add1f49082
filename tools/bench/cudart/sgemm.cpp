// Times cublasSgemm beside OpenBLAS's own sgemm on all cores.

#include <cublas_v2.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>

extern "C" void sgemm_(const char *, const char *, const int *, const int *, const int *,
                       const float *, const float *, const int *, const float *, const int *,
                       const float *, float *, const int *);

// The GFLOPS of the fastest of many products.
template <class F> static double fastest(int Side, F Multiply) {
  using Clock = std::chrono::steady_clock;
  // Either side's threads spin for a while after their work.
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  std::chrono::duration<double> Best = std::chrono::hours(1);
  for (auto End = Clock::now() + std::chrono::seconds(1), Start = Clock::now(); Start < End;
       Start = Clock::now()) {
    Multiply();
    Best = std::min<decltype(Best)>(Best, Clock::now() - Start);
  }
  return 2e-9 * Side * Side * Side / Best.count();
}

int main() {
  cublasHandle_t Handle;
  bool IsRight = cublasCreate(&Handle) == CUBLAS_STATUS_SUCCESS;
  for (int Side : {256, 1024, 2048}) {
    const size_t Count = size_t(Side) * Side;
    const float One = 1, Zero = 0;
    float *A;
    if (cudaMallocManaged(&A, 3 * Count * sizeof(float)) != cudaSuccess)
      return 1;
    float *B = A + Count, *C = B + Count;
    std::fill(A, C + Count, 0.5f);
    double Ours = fastest(Side, [&] {
      cublasSgemm(Handle, CUBLAS_OP_N, CUBLAS_OP_N, Side, Side, Side, &One, A, Side, B, Side, &Zero,
                  C, Side);
      cudaDeviceSynchronize();
    });
    IsRight &= std::all_of(C, C + Count, [&](float It) { return It * 4 == float(Side); });
    double Direct = fastest(Side, [&] {
      sgemm_("N", "N", &Side, &Side, &Side, &One, A, &Side, B, &Side, &Zero, C, &Side);
    });
    std::printf("| `cublasSgemm`, %d square | %.0f GFLOPS, %.0f%% of OpenBLAS's %.0f |\n", Side,
                Ours, 100 * Ours / Direct, Direct);
    cudaFree(A);
  }
  return !IsRight;
}
