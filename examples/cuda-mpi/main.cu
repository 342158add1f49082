// A sum over MPI ranks, each of which takes a device of its own.
//
//   ol-nvcc -ccbin mpicxx main.cu -o cuda-mpi
//   OFFLOAD_CPU_DEVICES=2 mpirun -n 2 ./cuda-mpi

#include <cstdio>
#include <mpi.h>

__global__ void addUp(unsigned long long *Sum, int First) {
  atomicAdd(Sum, First + blockIdx.x * blockDim.x + threadIdx.x);
}

static void check(cudaError_t Status) {
  if (Status == cudaSuccess)
    return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(Status));
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int Count, char **Arguments) {
  const int Share = 1024;
  int Rank, Ranks, Devices;
  MPI_Init(&Count, &Arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Ranks);
  check(cudaGetDeviceCount(&Devices));
  check(cudaSetDevice(Rank % Devices));

  unsigned long long *Own, Sum, All = 1ull * Share * Ranks;
  check(cudaMallocManaged(&Own, sizeof Sum));
  *Own = 0;
  addUp<<<Share / 256, 256>>>(Own, Rank * Share);
  check(cudaDeviceSynchronize());
  MPI_Allreduce(Own, &Sum, 1, MPI_UNSIGNED_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
  check(cudaFree(Own));

  cudaDeviceProp Device;
  check(cudaGetDeviceProperties(&Device, Rank % Devices));
  bool IsRight = Sum == All * (All - 1) / 2;
  std::printf("rank %d: the sum is %s on device %d, %s\n", Rank, IsRight ? "correct" : "wrong",
              Rank % Devices, Device.name);
  MPI_Finalize();
  return !IsRight;
}
