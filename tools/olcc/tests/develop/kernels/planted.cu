// One bug in each kernel, which is gone if `fixed` is true. A comment before the kernel has the
// parts of its report, and the lines that the report must name end in `// here`.
//
// `in` and `out` are neighbours of 64 written numbers each, `fresh` has 64 that nobody wrote, and
// `gone` was freed. `in[i]` is `i`, and `out[i]` zero. There are two groups of 64 threads, each
// with 256 dynamic bytes.

#define BUG(name)                                                                                  \
  extern "C" __global__ void name(int *in, int *out, int *fresh, int *gone, int fixed, int zero)
#define T threadIdx.x
#define FIRST_GROUP_ONLY                                                                           \
  if (blockIdx.x != 0)                                                                             \
  return
#define SYNC_IF_FIXED                                                                              \
  if (fixed)                                                                                       \
  __syncthreads()

// Addresses.

// out of bounds: the write of 4 bytes | offset 256 of the allocation | thread [63, 0, 0]
BUG(past_the_end) {
  FIRST_GROUP_ONLY;
  out[T + !fixed] = 1; // here
}

// out of bounds | offset 272 of the allocation
BUG(into_a_neighbour) {
  FIRST_GROUP_ONLY;
  in[T + (fixed ? 0 : 68)] = 1; // here
}

// out of bounds: the read | offset -4 of | (256 bytes)
BUG(before_the_start) {
  FIRST_GROUP_ONLY;
  int *p = out + 64;
  for (int i = fixed; i <= 64; ++i)
    in[T] += *--p; // here
}

struct View {
  int *data;
  __device__ int &operator[](int i) const { return data[i]; }
};

// out of bounds: the atomic write | thread [32, 0, 0]
BUG(through_a_struct) {
  View views[] = {{in}, {out}};
  auto at = [&](int i) -> int & { return views[zero][i]; };
  atomicAdd(&at(T << !fixed), 1); // here
}

// out of bounds: the read of 12 bytes | offset 252
BUG(wide_copy) {
  FIRST_GROUP_ONLY;
  int3 whole = ((int3 *)in)[T / (3 + fixed)]; // here
  out[T] = whole.x;
}

// misaligned address | a multiple of 16
BUG(misaligned) {
  *(int4 *)(out + (fixed ? 4 : 2)) = {}; // here
}

// invalid address | null pointer
BUG(null_pointer) {
  (fixed ? out : (int *)size_t(zero))[T] = 1; // here
}

// use of freed memory: the read
BUG(freed) {
  FIRST_GROUP_ONLY;
  out[T] = (fixed ? in : gone)[T]; // here
}

// offset 256 of shared variable `first`
BUG(shared_neighbour) {
  __shared__ int first[64], second[64];
  second[T] = 0;
  (zero ? second : first)[T + !fixed] = 1; // here
}

// offset 256 of shared variable `first`
BUG(shared_through_memory) {
  __shared__ int first[64], second[64];
  int *buffers[] = {first, second};
  buffers[zero][T + !fixed] = 1; // here
}

// offset 256 of dynamic shared memory (256 bytes)
BUG(dynamic_too_small) {
  extern __shared__ double values[];
  values[T >> fixed] = 1; // here
}

// offset 16 of variable `own` (16 bytes) | thread [4, 0, 0]
BUG(private_array) {
  FIRST_GROUP_ONLY;
  int own[4] = {};
  own[fixed ? T % 4 : T] = 1; // here
  out[T] = own[zero];
}

__constant__ int table[8];

// offset 32 of variable `table`
BUG(global_array) {
  FIRST_GROUP_ONLY;
  out[T] = table[fixed ? T % 8 : T]; // here
}

// write to a constant
BUG(constant_written) {
  *(fixed ? out : (int *)table) = 1; // here
}

__device__ void nothing() {}

// goes to 0x0, which is no code
BUG(null_function) {
  (fixed ? nothing : (void (*)())size_t(zero))(); // here
}

// printf was given no string
BUG(bad_string) { printf("%s", fixed ? "" : (char *)size_t(zero + 5)); }

// stack overflow
__device__ int descend(int depth) { return depth == -1 ? 0 : descend(depth + 1); } // here
BUG(runaway) { out[T] = descend(fixed ? -3 : zero); }

// Races on shared memory.

// race on shared memory | `tile`
BUG(missing_barrier) {
  FIRST_GROUP_ONLY;
  __shared__ int tile[64];
  tile[T] = in[T]; // here
  SYNC_IF_FIXED;
  out[T] = tile[63 - T]; // here
}

// race on shared memory | `tile`
BUG(missing_second_barrier) {
  FIRST_GROUP_ONLY;
  __shared__ int tile[64];
  for (int round = 0; round < 2; ++round) {
    tile[T] = in[T]; // here
    __syncthreads();
    out[T] += tile[T ^ 32]; // here
    SYNC_IF_FIXED;
  }
}

// race on shared memory: the write | the read by thread [0, 0, 0]
BUG(warp_barrier_for_two_warps) {
  __shared__ int tile[64];
  tile[T] = 1; // here
  __syncwarp();
  out[T] = tile[T ^ (fixed ? 16 : 32)]; // here
}

// race on shared memory | the write by thread [16, 0, 0]
BUG(half_a_warp_meets) {
  __shared__ int tile[64];
  tile[T] = 1; // here
  if (T % 32 < 16) {
    __syncwarp(0xffff);
    out[T] = tile[T ^ (fixed ? 8 : 16)]; // here
  }
  __syncthreads();
}

// race on shared memory | the write by thread [16, 0, 0]
BUG(masks_of_halves) {
  __shared__ int tile[64];
  tile[T] = 1; // here
  __syncwarp(T & 16 ? 0xffff0000 : 0xffff);
  out[T] = tile[T ^ (fixed ? 8 : 16)]; // here
}

// race on shared memory
BUG(lockstep) {
  __shared__ volatile int tile[64];
  tile[T] = 1;
  __syncthreads();
  if (T < 32) {
    int sum = tile[T] + tile[T + 1]; // here
    if (fixed)
      __syncwarp();
    tile[T] = sum; // here
  }
}

// race on shared memory | the write by thread [0, 0, 0]
BUG(fence_for_a_barrier) {
  __shared__ int tile[64];
  tile[T] = 1; // here
  __threadfence_block();
  SYNC_IF_FIXED;
  out[T] = tile[T / 2]; // here
}

// race on shared memory: the write of 1 byte at | the write by thread [0, 0, 0]
BUG(two_writers) {
  __shared__ char bytes[64];
  bytes[T >> !fixed] = T; // here
}

// race on shared memory: the atomic write | the write by thread [0, 0, 0]
BUG(atomic_and_plain) {
  __shared__ int count;
  if (T == 0)
    count = 0; // here
  SYNC_IF_FIXED;
  atomicAdd(&count, 1); // here
}

// race on shared memory
BUG(active_mask_for_a_barrier) {
  __shared__ int tile[64];
  tile[T] = 1; // here
  unsigned active = __activemask();
  if (fixed)
    __syncwarp();
  out[T] = tile[T ^ 1] + (active != 0); // here
}

// race on shared memory
BUG(vote_for_a_barrier) {
  __shared__ int tile[64];
  tile[T] = 1; // here
  if (fixed)
    __syncwarp();
  if (__any_sync(~0u, zero == 0))
    out[T] = tile[T ^ 31]; // here
}

// race on shared memory
BUG(shuffle_for_a_barrier) {
  __shared__ int tile[64];
  tile[T] = 1; // here
  int other = __shfl_xor_sync(~0u, T, 1);
  if (fixed)
    __syncwarp();
  out[T] = tile[other]; // here
}

// race on shared memory | the write by thread [0, 0, 0]
BUG(swap_for_a_barrier) {
  __shared__ int tile[64];
  tile[T] = 1; // here
  int old = atomicCAS(in, 0, 1);
  SYNC_IF_FIXED;
  out[T] = (old < 5) + tile[T / 2]; // here
}

// race on shared memory
BUG(volatile_search) {
  __shared__ volatile int tile[64];
  tile[T] = T; // here
  SYNC_IF_FIXED;
  int found = 0;
  for (int i = 0; i <= T; ++i)
    if (tile[i] > 3) // here
      ++found;
  out[T] = found;
}

// race on shared memory | thread [63, 0, 0]
BUG(same_then_different) {
  __shared__ int value;
  value = 0; // here
  SYNC_IF_FIXED;
  if (T == 63)
    value = 1; // here
}

// plain read beside atomics | the atomic write by thread [0, 0, 0]
BUG(read_after_an_atomic) {
  __shared__ int sum;
  sum = 0;
  __syncthreads();
  if (T == 0)
    atomicAdd(&sum, 5); // here
  SYNC_IF_FIXED;
  out[T] = sum; // here
}

// Races on global memory.

// race on global memory | no barrier
BUG(sum_without_atomics) {
  FIRST_GROUP_ONLY;
  out[fixed ? T : T % 8] += 1; // here
}

// race on global memory | group [1, 0, 0], thread [0, 0, 0]: | by group [0, 0, 0], thread [0, 0, 0]
BUG(groups_add_to_one_place) {
  if (T == 0)
    out[fixed ? blockIdx.x : 0] += 1; // here
}

// race on global memory: the write | the write by group [0, 0, 0]
BUG(group_left_out_of_the_index) {
  if (T < 32)
    out[T + fixed * 32 * blockIdx.x] = blockIdx.x; // here
}

// race on global memory
BUG(stencil_in_place) {
  FIRST_GROUP_ONLY;
  int sum = in[T] + in[(T + 1) % 64]; // here
  (fixed ? out : in)[T] = sum;        // here
}

// race on global memory: the read | nothing separates
BUG(barrier_for_two_groups) {
  if (T == 0)
    in[blockIdx.x] = 7; // here
  __syncthreads();
  if (T == 1)
    out[blockIdx.x] = in[fixed ? blockIdx.x : 0]; // here
}

// race on global memory | the read by group [0, 0, 0]
BUG(overwritten_while_others_read) {
  int scale = in[0]; // here
  __syncthreads();
  if (blockIdx.x == 1 && T == 0)
    in[fixed] = scale + 1; // here
}

// race on global memory: the atomic write
BUG(cleared_in_the_same_kernel) {
  if (blockIdx.x == 0 && T == 0 && !fixed)
    out[0] = 0; // here
  __syncthreads();
  atomicAdd(out, 1); // here
}

// race on global memory
BUG(last_group_without_a_fence) {
  if (T != 0)
    return;
  in[blockIdx.x] = 5; // here
  if (fixed)
    __threadfence();
  else
    __threadfence_block();
  if (atomicAdd(out, 1) == 1) {
    out[1] = in[0] + in[1]; // here
    out[0] = 0;
  }
}

// race on global memory
BUG(signal_before_the_barrier) {
  __shared__ bool is_last;
  if (blockIdx.x == 0)
    in[T] = 5; // here
  SYNC_IF_FIXED;
  if (T == 0) {
    __threadfence();
    is_last = atomicAdd(out, 1) == 1;
  }
  __syncthreads();
  if (is_last && T >= 32)
    out[T] = in[T]; // here
}

// race on global memory
BUG(lock_without_a_fence) {
  if (T != 0)
    return;
  while (atomicCAS(out, 0, 1) != 0) {
  }
  out[1] += 1; // here
  if (fixed)
    __threadfence();
  atomicExch(out, 0);
}

__device__ short counts[64];

// race on global memory | of variable `counts`
BUG(device_variable) {
  FIRST_GROUP_ONLY;
  counts[T >> !fixed] = T; // here
}

// race on global memory | of the allocation
BUG(byte_within_a_word) {
  FIRST_GROUP_ONLY;
  out[T] = in[T]; // here
  SYNC_IF_FIXED;
  ((char *)in)[(T ^ 1) * 4 + 3] = 1; // here
}

// plain read beside atomics
BUG(peek_before_an_atomic) {
  if (fixed || out[0] < int(T)) // here
    atomicMax(out, T);          // here
}

// Values that nobody wrote.

// the write at | uninitialised shared memory | offset 240 | group [1, 0, 0], thread [60, 0, 0]
BUG(never_written) {
  __shared__ int tile[64];
  if (T < 60 || blockIdx.x == 0 || fixed)
    tile[T] = 1;
  __syncthreads();
  out[T] = tile[T]; // here
}

// uninitialised shared memory
BUG(copy_of_little) {
  __shared__ int tile[64];
  tile[fixed ? T : 0] = 1;
  __syncthreads();
  memcpy(out, tile, sizeof tile); // here
}

// the write at | uninitialised device memory
BUG(sum_into_fresh_memory) {
  FIRST_GROUP_ONLY;
  if (fixed)
    fresh[T] = 0;
  fresh[T] += in[T]; // here
}

// the atomic write at | uninitialised device memory
BUG(histogram_never_cleared) {
  atomicAdd((fixed ? out : fresh) + in[T] % 8, 1); // here
}

// the branch at | uninitialised device memory
BUG(unwritten_flag) {
  if ((fixed ? in : fresh)[T] != 5) // here
    out[T] = 1;
}

// the address at | uninitialised device memory
BUG(unwritten_index) {
  int index = (fixed ? in : fresh)[T] & 63; // here
  out[T] = in[index];                       // here
}

// uninitialised device memory | offset 4
BUG(unwritten_field) {
  FIRST_GROUP_ONLY;
  if (T >= 32)
    return;
  fresh[2 * T] = 1;
  int2 pair = ((int2 *)fresh)[T];   // here
  out[T] = fixed ? pair.x : pair.y; // here
}

// uninitialised shared memory | offset 240
BUG(through_shared_memory) {
  FIRST_GROUP_ONLY;
  __shared__ int tile[64];
  tile[T] = T < 60 ? in[T] : fresh[T];
  __syncthreads();
  if (T < 60 || !fixed)
    out[T] = tile[T]; // here
}

// uninitialised shared memory
BUG(through_a_shuffle) {
  __shared__ int per_warp[32];
  if (T % 32 == 0)
    per_warp[T / 32] = 1;
  __syncthreads();
  int sum = per_warp[T % 32]; // here
  for (int step = 1; step < 32; step *= 2) {
    int below = __shfl_up_sync(~0u, sum, step);
    sum += T % 32 >= step ? below : 0;
  }
  if (T == (fixed ? 1 : 31))
    out[0] = sum; // here
}

// uninitialised device memory
BUG(through_a_private_array) {
  FIRST_GROUP_ONLY;
  int own[40] = {};
  own[T % 40] = fresh[T];         // here
  out[T] = own[(T + fixed) % 40]; // here
}

// the output at | uninitialised device memory
BUG(printed) {
  if (T == 0 && blockIdx.x == 0)
    printf("%.0d", (fixed ? out : fresh)[0]); // here
}

// a variable that was never set
BUG(sum_never_cleared) {
  int sum;
  if (fixed)
    sum = 0;
  for (int i = 0; i <= zero + 3; ++i)
    sum += in[i];
  out[T] = sum; // here
}

// Barriers and masks.

// threads wait at different barriers | thread [40, 0, 0]
BUG(different_barriers) {
  if (T < 40 || fixed)
    __syncthreads(); // here
  else
    __syncthreads(); // here
}

// a lane that never comes
BUG(shuffle_against_vote) {
  if (T & 1)
    out[T] = __shfl_xor_sync(fixed ? 0xaaaaaaaa : ~0u, 1, 0); // here
  else
    out[T] = __ballot_sync(fixed ? 0x55555555 : ~0u, 2); // here
}

// a lane that never comes | thread [16, 0, 0]
BUG(mask_too_wide) {
  if (T < 16)
    out[T] = __shfl_xor_sync(fixed ? 0xffff : ~0u, 1, 8); // here
  __syncthreads();                                        // here
}

// A kernel's own heap.

// out of bounds | offset 16 of the block from the `malloc`
BUG(heap_overrun) {
  int *block = (int *)malloc(16); // here
  block[4 - fixed] = 1;           // here
  free(block);
}

// use of freed memory | the block from the `malloc`
BUG(heap_used_after_delete) {
  int *block = new int(1); // here
  if (!fixed)
    delete block;
  *block = 2; // here
  if (fixed)
    delete block;
}

// invalid free | which was freed
BUG(freed_twice) {
  void *block = malloc(16); // here
  free(block);
  free(fixed ? nullptr : block); // here
}

// invalid free | offset 4 of the block
BUG(freed_from_within) {
  int *block = (int *)malloc(16); // here
  free(block + !fixed);           // here
  free(fixed ? nullptr : block);
}

// invalid free | of the allocation at
BUG(freed_for_the_host) {
  free(fixed ? nullptr : in); // here
}

// uninitialised device memory | the block from the `malloc`
BUG(heap_never_written) {
  int *block = (int *)malloc(16); // here
  block[0] = 1;
  out[T] = block[!fixed]; // here
  free(block);
}

// The rest are correct, though each looks like one of the above.

BUG(correct_warps) {
  __shared__ int tile[64];
  tile[T] = T;
  __syncwarp();
  int next = tile[T ^ 1];
  next += __shfl_xor_sync(~0u, next, 2);
  __syncwarp();
  tile[T] = next;
  if (T % 2) {
    __syncwarp(0xaaaaaaaa);
    out[T] = tile[T ^ 2];
  }
}

BUG(correct_flags_and_bytes) {
  FIRST_GROUP_ONLY;
  struct Padded {
    char c;
    double d;
  };
  __shared__ Padded records[64];
  __shared__ bool found, bytes[64];
  found = true, bytes[T] = T % 2, records[T].c = 1, records[T].d = 2;
  if (T >= 48)
    return;
  __syncthreads();
  Padded copy = records[63 - T];
  if (T < 16)
    ((Padded *)fresh)[T] = copy;
  out[T] = found + bytes[63 - T] + copy.c + (in + 64)[-1];
}

BUG(correct_lock_and_message) {
  __shared__ int lock, total, message;
  __shared__ volatile int ready;
  if (T == 0)
    lock = total = ready = 0;
  __syncthreads();
  for (bool done = false; !done;)
    if ((done = atomicCAS(&lock, 0, 1) == 0)) {
      total += T;
      atomicExch(&lock, 0);
    }
  if (T == 63) {
    message = 5;
    __threadfence_block();
    ready = 1;
  }
  while (!ready) {
  }
  out[T] = message;
}

BUG(correct_idioms) {
  __shared__ float most;
  __shared__ int tile[64];
  __shared__ struct {
    unsigned low : 4, high : 4;
  } fields[64];
  most = 0, fields[T].low = 1;
  __syncthreads();
  int old = __float_as_int(most), assumed;
  do {
    assumed = old;
    old = atomicCAS((int *)&most, assumed, __float_as_int(fmaxf(T, __int_as_float(assumed))));
  } while (old != assumed);
  if (T & 1) {
    tile[T] = 1;
    __syncwarp();
    out[T] = tile[T ^ 1];
  } else {
    tile[T] = 2;
    __syncwarp();
    out[T] = tile[T ^ 1] + fields[63 - T].low;
  }
}

BUG(correct_message_between_groups) {
  volatile int *ready = out;
  if (blockIdx.x == 0) {
    fresh[T] = T;
    __threadfence();
    __syncthreads();
    if (T == 0)
      *ready = 1;
  } else {
    while (T == 0 && !*ready) {
    }
    __syncthreads();
    in[T] = fresh[63 - T];
  }
}

BUG(correct_unused_values) {
  FIRST_GROUP_ONLY;
  int unset, loaded = fresh[T] * 3;
  if (T == 0)
    unset = 4;
  __shared__ int tile[64];
  tile[T] = loaded;
  out[T] = (T < zero ? tile[T] : 1) + __shfl_sync(~0u, T < 32 ? unset : 2, 0);
}
