// The source of each image-vN.bin and bundle-vN.bin. Those were released, so they are never
// rebuilt. It has arguments, a variable, a constructor, both kinds of shared memory, a barrier and
// a shuffle.

#include <gpuintrin.h>

int Bias;

__attribute__((constructor)) static void setBias(void) { Bias = 1000; }

static __gpu_local int Fixed[64] __attribute__((loader_uninitialized));
extern __gpu_local int Dynamic[];

__gpu_kernel void mix(char Factor, int *Out) {
  unsigned Thread = __gpu_thread_id_x(), Group = __gpu_block_id_x();
  Fixed[Thread] = (int)Thread * Factor;
  Dynamic[Thread] = (int)Group;
  __gpu_sync_threads();
  int Neighbour =
      (int)__gpu_shuffle_idx_u32(__gpu_lane_mask(), __gpu_lane_id() ^ 1, Thread, __gpu_num_lanes());
  Out[Group * 64 + Thread] = Fixed[63 - Thread] + Dynamic[63 - Thread] * 10000 + Neighbour + Bias;
}
