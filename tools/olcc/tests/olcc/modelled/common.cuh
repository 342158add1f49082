// What the generated kernels call. `t` is a thread's number in its group, and `g` the group's.

#define F(bits) __uint_as_float(bits)
#define GROUPS (gridDim.x * gridDim.y)

__device__ u32 quotient(u32 a, u32 b) {
  u32 q = a / b, r = a % b;
  return b == 0 ? 7 : q + r;
}
__device__ u32 signed_quotient(int a, int b) {
  int q = a / b;
  return b == 0 ? 9 : q;
}
__device__ u32 bits(float x) { return x != x ? 1 : __float_as_uint(x); }
__device__ u32 fold(u64 x) { return x ^ x >> 32; }
__device__ u32 mix(u32 x) { return x * x + 3 * x + 1; }

// Ways to draw a ticket.
__device__ u32 draw(u32 *counter) { return atomicAdd(counter, 1); }
__device__ u32 (*draw_by_pointer)(u32 *) = draw;
__device__ u32 draw_deep(u32 *counter, u32 depth) {
  return depth == 0 ? draw(counter)
                    : draw_deep(counter, depth - 1) ^ *(volatile u32 *)(counter + 1);
}
struct Desk {
  __device__ virtual u32 next(u32 *counter) { return draw(counter); }
};
struct OtherDesk : Desk {
  __device__ u32 next(u32 *counter) override { return -atomicSub(counter, -1u) * -1u; }
};
__device__ u32 draw_virtually(u32 *counter, bool other) {
  Desk first;
  OtherDesk second;
  return (other ? &second : &first)->next(counter);
}
__device__ u32 draw_for_warp(u32 *counter, u32 lane) {
  u32 active = __activemask(), leader = __ffs(active) - 1, first;
  if (lane == leader)
    first = atomicAdd(counter, __popc(active));
  return __shfl_sync(active, first, leader) + __popc(active & (1u << lane) - 1);
}

__device__ u32 from_thread_0(u32 value, u32 t, u32 *board) {
  if (t == 0)
    *board = value;
  __syncthreads();
  value = *board;
  __syncthreads();
  return value;
}

__device__ u32 through_restrict(u32 *__restrict__ cells, u32 own, u32 other, u32 value) {
  u32 before = cells[other];
  __syncthreads();
  cells[own] = value;
  __syncthreads();
  return cells[other] + before;
}
