// What the threads of a group do together: shared memory, barriers and atomics.

#include "types.h"

#include <gpuintrin.h>

static __gpu_local uint32_t Fixed[SHARED_WORDS] __attribute__((loader_uninitialized));
extern __gpu_local uint32_t Dynamic[];

static uint32_t *groupSlice(uint32_t *Data) {
  return Data + __gpu_block_id_x() * __gpu_num_threads_x();
}

__gpu_kernel void reverse(uint32_t *Data) {
  uint32_t Id = __gpu_thread_id_x();
  Fixed[Id] = groupSlice(Data)[Id];
  __gpu_sync_threads();
  groupSlice(Data)[Id] = Fixed[__gpu_num_threads_x() - 1 - Id];
}

// An inclusive prefix sum, with barriers in a loop.
__gpu_kernel void scan(uint32_t *Data) {
  uint32_t Id = __gpu_thread_id_x();
  Dynamic[Id] = groupSlice(Data)[Id];
  for (uint32_t Distance = 1; Distance < __gpu_num_threads_x(); Distance *= 2) {
    __gpu_sync_threads();
    uint32_t Left = Id >= Distance ? Dynamic[Id - Distance] : 0;
    __gpu_sync_threads();
    Dynamic[Id] += Left;
  }
  groupSlice(Data)[Id] = Dynamic[Id];
}

// Fills both kinds of shared memory, then sums what other threads wrote.
__gpu_kernel void both_kinds(uint32_t *Sums, uint32_t DynamicWords) {
  uint32_t Id = __gpu_thread_id_x(), Threads = __gpu_num_threads_x(), Sum = 0;
  for (uint32_t At = Id; At < SHARED_WORDS; At += Threads)
    Fixed[At] = __gpu_block_id_x();
  for (uint32_t At = Id; At < DynamicWords; At += Threads)
    Dynamic[At] = At;
  __gpu_sync_threads();
  for (uint32_t At = Id; At < SHARED_WORDS; At += Threads)
    Sum += Fixed[SHARED_WORDS - 1 - At];
  for (uint32_t At = Id; At < DynamicWords; At += Threads)
    Sum += Dynamic[DynamicWords - 1 - At];
  __atomic_fetch_add(&Sums[__gpu_block_id_x()], Sum, __ATOMIC_RELAXED);
}

// A thread that has returned no longer counts at a barrier.
__gpu_kernel void barrier_after_return(uint32_t *Out, uint32_t Staying) {
  uint32_t Id = __gpu_thread_id_x();
  if (Id >= Staying)
    return;
  Fixed[Id] = Id * Id;
  __gpu_sync_threads();
  Out[Id] = Fixed[Staying - 1 - Id];
}

__gpu_kernel void address_spaces(uint32_t *Out) {
  uint32_t Private = 0;
  void *Pointers[3] = {(void *)Fixed, &Private, Out};
  for (int Index = 0; Index < 3; ++Index)
    Out[Index] = __gpu_is_ptr_local(Pointers[Index]) + 2 * __gpu_is_ptr_private(Pointers[Index]);
}

__gpu_kernel void tally(struct Totals *Out) {
  uint32_t Id = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
  __atomic_fetch_add(&Out->Count, 1, __ATOMIC_RELAXED);
  __atomic_fetch_add(&Out->Sum64, (uint64_t)Id << 20, __ATOMIC_RELAXED);
  __atomic_fetch_or(&Out->Bits, 1u << Id % 31, __ATOMIC_RELAXED);
  __atomic_fetch_max(&Out->Highest, (int32_t)Id - 100, __ATOMIC_RELAXED);
  __atomic_fetch_min(&Out->Lowest, (int32_t)Id - 100, __ATOMIC_RELAXED);
  __atomic_fetch_add(&Out->FloatSum, 0.5f, __ATOMIC_RELAXED);
  uint32_t Seen = __atomic_load_n(&Out->Swapped, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(&Out->Swapped, &Seen, Seen + 2, 0, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED)) {
  }
}

__gpu_kernel void histogram(uint32_t *Data, uint32_t *Bins) {
  uint32_t Id = __gpu_thread_id_x();
  if (Id < HISTOGRAM_BINS)
    Fixed[Id] = 0;
  __gpu_sync_threads();
  __atomic_fetch_add(&Fixed[groupSlice(Data)[Id] % HISTOGRAM_BINS], 1, __ATOMIC_RELAXED);
  __gpu_sync_threads();
  if (Id < HISTOGRAM_BINS)
    __atomic_fetch_add(&Bins[Id], Fixed[Id], __ATOMIC_RELAXED);
}
