// A tiled matrix product, written as for a GPU. Each group computes one tile of C = A * B, staging
// the matching tiles of A and B through shared memory.

#include "matmul.h"

#include <gpuintrin.h>

static __gpu_local float TileA[TILE][TILE] __attribute__((loader_uninitialized));
static __gpu_local float TileB[TILE][TILE] __attribute__((loader_uninitialized));

__gpu_kernel void matmul(const float *A, const float *B, float *C, int N) {
  int X = (int)__gpu_thread_id_x();
  int Y = (int)__gpu_thread_id_y();
  int Column = (int)__gpu_block_id_x() * TILE + X;
  int Row = (int)__gpu_block_id_y() * TILE + Y;

  float Sum = 0;
  for (int Start = 0; Start < N; Start += TILE) {
    TileA[Y][X] = Row < N && Start + X < N ? A[Row * N + Start + X] : 0;
    TileB[Y][X] = Column < N && Start + Y < N ? B[(Start + Y) * N + Column] : 0;
    __gpu_sync_threads();
    for (int K = 0; K < TILE; ++K)
      Sum += TileA[Y][K] * TileB[K][X];
    __gpu_sync_threads();
  }
  if (Row < N && Column < N)
    C[Row * N + Column] = Sum;
}
