// One bug in each kernel, on the lines that are marked with the kernel's name. `in` and `out` are
// neighbours of 64 numbers each, and `gone` was freed. A group has 64 threads and 256 dynamic
// bytes.

#define BUG(name) extern "C" __global__ void name(int *in, int *out, int *gone, int zero)
#define T threadIdx.x

BUG(past_the_end) {
  in[T + blockIdx.x] = 1; // past_the_end
}

BUG(into_a_neighbour) {
  in[T + 68] = 1; // into_a_neighbour
}

BUG(before_the_start) {
  int *p = out + 64;
  for (int i = zero; i <= 64; ++i)
    in[T] += *--p; // before_the_start
}

struct View {
  int *data;
  __device__ int &operator[](int i) const { return data[i]; }
};

BUG(through_a_struct) {
  View views[] = {{in}, {out}};
  auto at = [&](int i) -> int & { return views[zero][i]; };
  atomicAdd(&at(T * 2), 1); // through_a_struct
}

BUG(wide_copy) {
  out[T] = ((int3 *)in)[T / 3].x;
  int3 whole = ((int3 *)in)[T / 3]; // wide_copy
  out[T] = whole.x;
}

BUG(misaligned) {
  *(int4 *)(out + 2) = {}; // misaligned
}

BUG(null_pointer) {
  ((int *)size_t(zero))[T] = 1; // null_pointer
}

BUG(freed) {
  out[T] = gone[T]; // freed
}

BUG(shared_neighbour) {
  __shared__ int first[64], second[64];
  second[T] = 0;
  (zero ? second : first)[T + 1] = 1; // shared_neighbour
}

BUG(shared_through_memory) {
  __shared__ int first[64], second[64];
  int *buffers[] = {first, second};
  buffers[zero][T + 1] = 1; // shared_through_memory
}

BUG(dynamic_too_small) {
  extern __shared__ double values[];
  values[T] = 1; // dynamic_too_small
}

BUG(private_array) {
  int own[4] = {};
  own[T] = 1; // private_array
  out[T] = own[zero];
}

__constant__ int table[8];

BUG(global_array) {
  out[T] = table[T]; // global_array
}

BUG(constant_written) {
  *(int *)table = 1; // constant_written
}

BUG(missing_barrier) {
  __shared__ int tile[64];
  tile[T] = in[T];       // missing_barrier
  out[T] = tile[63 - T]; // missing_barrier
}

BUG(missing_second_barrier) {
  __shared__ int tile[64];
  for (int round = 0; round < 2; ++round) {
    tile[T] = in[T]; // missing_second_barrier
    __syncthreads();
    out[T] += tile[T ^ 32]; // missing_second_barrier
  }
}

BUG(warp_barrier_for_two_warps) {
  __shared__ int tile[64];
  tile[T] = 1; // warp_barrier_for_two_warps
  __syncwarp();
  out[T] = tile[T ^ 32]; // warp_barrier_for_two_warps
}

BUG(half_a_warp_meets) {
  __shared__ int tile[64];
  tile[T] = 1; // half_a_warp_meets
  if (T % 32 < 16) {
    __syncwarp(0xffff);
    out[T] = tile[T + 16]; // half_a_warp_meets
  }
  __syncthreads();
}

BUG(lockstep) {
  __shared__ volatile int tile[96];
  tile[T] = tile[T % 32 + 64] = 1;
  __syncthreads();
  if (T < 32)
    tile[T] = tile[T] + tile[T + 1]; // lockstep
}

BUG(fence_for_a_barrier) {
  __shared__ int tile[64];
  tile[T] = 1; // fence_for_a_barrier
  __threadfence_block();
  out[T] = tile[T / 2]; // fence_for_a_barrier
}

BUG(two_writers) {
  __shared__ char bytes[64];
  bytes[T / 2] = T; // two_writers
}

BUG(atomic_and_plain) {
  __shared__ int count;
  if (T == 0)
    count = 0;          // atomic_and_plain
  atomicAdd(&count, 1); // atomic_and_plain
}

BUG(never_written) {
  __shared__ int tile[64];
  if (T < 60 || blockIdx.x == 0)
    tile[T] = 1;
  __syncthreads();
  out[T] = tile[T]; // never_written
}

BUG(different_barriers) {
  if (T < 40)
    __syncthreads(); // different_barriers
  else
    __syncthreads(); // different_barriers
}

__device__ int descend(int depth) { return depth == -1 ? 0 : descend(depth + 1); } // runaway

BUG(runaway) { out[T] = descend(zero); }

BUG(masks_of_halves) {
  __shared__ int tile[64];
  tile[T] = T; // masks_of_halves
  __syncwarp(T & 16 ? 0xffff0000 : 0xffff);
  out[T] = tile[T ^ 16]; // masks_of_halves
}

BUG(active_mask_for_a_barrier) {
  __shared__ int tile[64];
  tile[T] = T; // active_mask_for_a_barrier
  unsigned active = __activemask();
  out[T] = tile[T ^ 1] + active; // active_mask_for_a_barrier
}

BUG(shuffle_against_vote) {
  if (T & 1)
    out[T] = __shfl_xor_sync(~0u, 1, 1); // shuffle_against_vote
  else
    out[T] = __ballot_sync(~0u, 2); // shuffle_against_vote
}

BUG(mask_too_wide) {
  if (T < 16)
    out[T] = __shfl_down_sync(~0u, 1, 16); // mask_too_wide
  __syncthreads();                         // mask_too_wide
}

BUG(read_after_an_atomic) {
  __shared__ int sum;
  sum = 0;
  __syncthreads();
  if (T == 0)
    atomicAdd(&sum, 5); // read_after_an_atomic
  out[T] = sum;         // read_after_an_atomic
}

BUG(swap_for_a_barrier) {
  __shared__ int tile[64];
  tile[T] = T; // swap_for_a_barrier
  int old = atomicCAS(in, 0, 1);
  out[T] = old + tile[T / 2]; // swap_for_a_barrier
}

BUG(volatile_search) {
  __shared__ volatile int tile[64];
  tile[T] = T; // volatile_search
  int found = 0;
  for (int i = 0; i <= T; ++i)
    if (tile[i] > 3) // volatile_search
      ++found;
  out[T] = found;
}

BUG(same_then_different) {
  __shared__ int value;
  value = 0; // same_then_different
  if (T == 63)
    value = 1; // same_then_different
}

BUG(copy_of_little) {
  __shared__ int tile[64];
  tile[0] = 1;
  __syncthreads();
  memcpy(out, tile, sizeof tile); // copy_of_little
}

BUG(null_function) {
  ((void (*)())size_t(zero))(); // null_function
}

BUG(bad_string) { printf("%s", (char *)size_t(zero + 5)); }

// The rest are correct, though each looks like one of the above.

BUG(correct_warps) {
  __shared__ int tile[64];
  tile[T] = T;
  __syncwarp();
  int next = tile[T ^ 1];
  next += __shfl_xor_sync(~0u, next, 2);
  tile[T] = next;
  if (T % 2) {
    __syncwarp(0xaaaaaaaa);
    out[T] = tile[T ^ 2];
  }
}

BUG(correct_flags_and_bytes) {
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
