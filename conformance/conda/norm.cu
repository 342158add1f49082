// Uses each library that the package's own need: OpenBLAS and libomp.

#include <cublas_v2.h>
#include <curand.h>

int main() {
  int Threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : Threads)
  ++Threads;

  float *Values, Norm = 0;
  cudaMalloc(&Values, 10000 * sizeof(float));
  curandGenerator_t Generator;
  curandCreateGenerator(&Generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateNormal(Generator, Values, 10000, 0, 1);
  cublasHandle_t Blas;
  cublasCreate(&Blas);
  cublasSnrm2(Blas, 10000, Values, 1, &Norm);
  return Threads != 3 || Norm < 95 || Norm > 105;
}
