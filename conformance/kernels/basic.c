// Thread ids, arguments, and ways for a kernel to end.

#include "types.h"

#include <gpuintrin.h>

static uint32_t globalId(void) {
  return __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
}

__gpu_kernel void empty(void) {}

// The order of two launches of this shows in the result.
__gpu_kernel void step(uint32_t *Data, uint32_t Count, uint32_t Addend) {
  uint32_t Id = globalId();
  if (Id < Count)
    Data[Id] = Data[Id] * 3 + Addend;
}

__gpu_kernel void locate(struct Position *Out) {
  uint32_t Group = 0, Thread = 0, Threads = 1;
  for (int Axis = 2; Axis >= 0; --Axis) {
    Group = Group * __gpu_num_blocks(Axis) + __gpu_block_id(Axis);
    Thread = Thread * __gpu_num_threads(Axis) + __gpu_thread_id(Axis);
    Threads *= __gpu_num_threads(Axis);
  }
  struct Position *Mine = &Out[Group * Threads + Thread];
  for (int Axis = 0; Axis < 3; ++Axis) {
    Mine->Thread[Axis] = __gpu_thread_id(Axis);
    Mine->Group[Axis] = __gpu_block_id(Axis);
    Mine->GroupSize[Axis] = __gpu_num_threads(Axis);
    Mine->GridSize[Axis] = __gpu_num_blocks(Axis);
  }
  Mine->Lane = __gpu_lane_id();
  Mine->Visits += 1;
}

__gpu_kernel void mixed(int8_t A, double B, int16_t C, double *Out, uint8_t D, float E, int64_t F,
                        uint16_t G) {
  Out[0] = A;
  Out[1] = B;
  Out[2] = C;
  Out[3] = D;
  Out[4] = E;
  Out[5] = (double)F;
  Out[6] = G;
}

__gpu_kernel void by_value(char First, struct Pair Small, struct Record Large, double *Out) {
  uint32_t Id = __gpu_thread_id_x();
  // Each thread has a copy of its own to change.
  Large.Weights[Id] += Small.Value;
  double Sum = First + Small.Tag + Large.Id + Large.Letters[2];
  for (int Index = 0; Index < 5; ++Index)
    Sum += Large.Weights[Index] * (Index + 1);
  Out[Id] = Sum;
}

__gpu_kernel void over_aligned(int *Out, struct Aligned Block) {
  Out[__gpu_thread_id_x()] = Block.Values[__gpu_thread_id_x()];
}

// These share their names with functions of the C library.
__gpu_kernel void read(uint32_t *Out) { *Out = 11; }
__gpu_kernel void write(uint32_t *Out) { *Out = 22; }

static void leaveIfOdd(uint32_t Id) {
  if (Id % 2)
    __gpu_exit();
}

__gpu_kernel void exit_early(uint32_t *Out) {
  leaveIfOdd(globalId());
  Out[globalId()] = 1;
}

__gpu_kernel void trap_at(uint32_t Id) {
  if (globalId() == Id)
    __builtin_trap();
}

__gpu_kernel void divide(float *Out, float A, float B) { Out[globalId()] = A / B; }

// Ends only if all its groups run at the same time.
__gpu_kernel void rendezvous(uint32_t *Arrived) {
  __atomic_fetch_add(Arrived, 1, __ATOMIC_RELAXED);
  while (__atomic_load_n(Arrived, __ATOMIC_RELAXED) < __gpu_num_blocks_x())
    __gpu_thread_suspend();
}
