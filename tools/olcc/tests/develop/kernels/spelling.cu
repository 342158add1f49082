// Kernels as CUDA programs write them. Each checks itself with assert, and counts itself in *done.

#include <algorithm>
#include <cassert>
#include <cfloat>
#include <cmath>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <limits>
#include <math_constants.h>
#include <stdexcept>
#include <stdint.h>
#include <vector>

using namespace std;
namespace cg = cooperative_groups;

#define TEST(name) extern "C" __global__ void name(unsigned *done, int zero)
#define DONE atomicAdd(done, 1)
#define ALL 0xffffffffu
// Keeps the compiler from working out the answer.
#define LATE(x) ((x) + decltype(x)(zero))

__host__ __device__ __forceinline__ int twice(int x) { return 2 * x; }
__device__ __noinline__ int thrice(int x) { return 3 * x; }

// Host code is left out, whatever it uses.
float on_host(vector<float> values, dim3 blockDim, cudaStream_t) {
  if (values.empty())
    throw runtime_error("empty");
  printf("%d\n", twice(max(1, int(blockDim.x))));
  return exp(values[0]) + sqrtf(min(values[0], 2.0f)) + std::pow(values[0], 2) + abs(-1L);
}

// Older sources bring their own.
__device__ float atomicMax(float *place, float value) {
  int old = __float_as_int(*(volatile float *)place), assumed;
  do {
    assumed = old;
    old = atomicCAS((int *)place, assumed, __float_as_int(fmaxf(value, __int_as_float(assumed))));
  } while (assumed != old);
  return __int_as_float(old);
}

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int offset = 7;

template <class T, int N> __device__ T sum(const T *__restrict__ values) {
  T total = 0;
#pragma unroll
  for (int i = 0; i < N; ++i)
    total += __ldg(values + i);
  return total;
}

TEST(keywords) {
  __shared__ int tile[64];
  extern __shared__ __align__(16) unsigned char dynamic[];
  register int t = threadIdx.x;
  uint3 id = threadIdx;
  dim3 size = blockDim;
  assert(id.x == t && id.y == 0 && size.x == 64 && size.z == 1 && gridDim.x == 2 && blockIdx.x < 2);
  tile[t] = twice(t) + (sum<int, 4>(weights));
  reinterpret_cast<float4 *>(dynamic)[t] = make_float4(t, 1, 2, thrice(t));
  __syncthreads();
  auto mirrored = [&](int i) { return tile[63 - i] + offset; };
  assert(mirrored(t) == 2 * (63 - t) + 17 && ((float *)dynamic)[4 * (t ^ 1) + 3] == 3 * (t ^ 1));
  assert(__isShared(tile) && __isGlobal(done) && warpSize == 32);
  static_assert(alignof(float4) == 16 && alignof(double4) == 16 && alignof(char4) == 4, "");
  static_assert(alignof(int2) == 8 && sizeof(float3) == 12 && alignof(short4) == 8, "");
  __threadfence_block(), __threadfence(), __threadfence_system();
  DONE;
}

TEST(counting_barriers) {
  if (threadIdx.x < 3 || threadIdx.x >= 50) {
    DONE;
    return;
  }
  for (int bound = zero; bound < 60; bound += 20)
    assert(__syncthreads_count(threadIdx.x < bound ? 5 : 0) == max(bound - 3, 0));
  assert(__syncthreads_and(threadIdx.x < 50) && !__syncthreads_and(threadIdx.x != 40));
  assert(__syncthreads_or(threadIdx.x == 49) && !__syncthreads_or(threadIdx.x == 0));
  DONE;
}

TEST(shuffles) {
  int lane = threadIdx.x % 32;
#pragma nounroll
  for (int width = 32; width != zero; width /= 2) {
    int first = lane / width * width, own = lane % width;
    assert(__shfl_sync(ALL, lane, 37, width) == first + 37 % width);
    assert(__shfl_sync(ALL, lane, lane - 1, width) == first + (own + width - 1) % width);
    assert(__shfl_up_sync(ALL, lane, 3, width) == (own >= 3 ? lane - 3 : lane));
    assert(__shfl_down_sync(ALL, lane, 3, width) == (own + 3 < width ? lane + 3 : lane));
    assert(__shfl_xor_sync(ALL, lane, 5, width) == ((lane ^ 5) < first + width ? lane ^ 5 : lane));
  }
  assert(__shfl_xor_sync(ALL, lane + 0.1, 1) == (lane ^ 1) + 0.1);
  assert(__shfl_sync(ALL, (long long)lane << 40, 3) == 3ll << 40 && __shfl(lane, 9) == 9);
  if (lane % 2)
    assert(__shfl_sync(0xaaaaaaaa, lane * 0.5f, 7) == 3.5f && __activemask() == 0xaaaaaaaa);
  DONE;
}

TEST(votes) {
  int lane = threadIdx.x % 32, agreed;
  unsigned half = lane < 16 ? 0xffff : 0xffff0000;
  assert(__ballot_sync(ALL, lane % 4 == 1) == 0x22222222 && __ballot_sync(half, 2) == half);
  assert(__any_sync(half, lane == 3) == (lane < 16) && __all_sync(half, lane != 3) == (lane >= 16));
  assert(__match_any_sync(ALL, lane / 4) == 15u << lane / 4 * 4);
  assert(__match_any_sync(half, (long long)(lane % 2) << 32) == (0x55555555u << lane % 2 & half));
  assert(__match_any_sync(ALL, lane % 2 ? 0.0f : -0.0f) == 0x55555555u << lane % 2);
  assert(__match_all_sync(half, lane / 16, &agreed) == half && agreed);
  assert(__match_all_sync(ALL, lane / 16, &agreed) == 0 && !agreed);
  assert(__reduce_add_sync(ALL, lane) == 496 && __reduce_min_sync(half, -lane) == -(lane | 15));
  assert(__reduce_max_sync(ALL, unsigned(lane - 1)) == ALL);
  DONE;
}

template <class T> __device__ void integer_atomics() {
  __shared__ T v[8];
  T t = threadIdx.x, top = T(1) << (8 * sizeof(T) - 1);
  if (t < 8)
    v[t] = t == 4 ? ~T(0) : 5;
  __syncthreads();
  atomicAdd(v, t), atomicSub_block(v + 1, 1), atomicMin(v + 2, top | t), atomicMax(v + 3, top | t);
  atomicAnd(v + 4, ~(t & 6)), atomicOr_system(v + 5, t), atomicXor(v + 6, t * (t < 3));
  int winners = __syncthreads_count(atomicCAS(v + 7, 5, top) == 5);
  assert(v[0] == 2021 && v[1] == T(-59) && v[4] == ~T(6) && v[5] == 63 && v[6] == 6);
  assert(v[2] == (top < 0 ? top : 5) && v[3] == (top < 0 ? 5 : top | 63));
  assert(winners == 1 && v[7] == top);
}

TEST(atomics) {
  integer_atomics<int>(), integer_atomics<unsigned long long>();
  __shared__ unsigned up, down;
  __shared__ float single, most, last;
  __shared__ double twice;
  __shared__ __half small;
  up = down = 0, single = most = last = twice = 0, small = 0;
  __syncthreads();
  atomicInc(&up, 9), atomicDec(&down, 9), atomicAdd(&single, 0.5f), atomicAdd(&twice, 0.25);
  atomicMax(&most, threadIdx.x), atomicAdd(&small, __float2half(2));
  assert(__syncthreads_count(atomicExch(&last, 1.5f) == 0) == 1);
  assert(up == 4 && down == 6 && single == 32 && twice == 16 && most == 63 && __heq(small, 128));
  DONE;
}

TEST(integers) {
  unsigned x = LATE(0x80f00100u), none = zero;
  assert(__popc(x) == 6 && __clz(x >> 4) == 4 && __clz(none) == 32 && __clzll(none) == 64);
  assert(__ffs(x) == 9 && __ffs(none) == 0 && __brev(x) == 0x00800f01 &&
         __popcll(~0ull + none) == 64);
  assert(__mul24(LATE(0x1ffffff), 3) == -3 && __umul24(x, 2) == 0x1e00200);
  assert(__mulhi(x, 4) == -2 && __umulhi(x, 4) == 2 && __mul64hi(LATE(-1ll), 5) == -1);
  assert(__umul64hi(~0ull + none, ~0ull) == ~1ull && __sad(LATE(-3), 4, 1) == 8);
  assert(__hadd(LATE(INT_MAX), INT_MAX) == INT_MAX && __rhadd(LATE(-3), 0) == -1);
  assert(__byte_perm(x, 0x44332211, 0x7403) == 0x44110080 && __fns(x, 0, 2) == 20);
  assert(__funnelshift_l(x, 1, 36) == 0x18 && __funnelshift_rc(x, 7, 99) == 7);
  assert(__dp4a(LATE(0x01ff0203), 0x01020304, 1) == 18 && __vaddus4(x, x) == 0xffff0200);
  assert(__vsubss2(x, 0x70000001) == 0x800000ff && __vcmpgts4(x, 0) == 0xff00);
  assert(__dp2a_lo(LATE(-0x1fffd), 0x010405fe, 1) == -15 && __dp2a_hi(x, 0x02030000u, 1u) == 66785);
  assert(__vabsss4(x) == 0x7f100100 && __vnegss2(LATE(0x80000001)) == 0x7fffffff);
  assert(__vavgs4(x, 0x0101) == 0xc0f80101 && __vavgs2(LATE(0xffff0001), 0) == 0xffff0001);
  assert(__vsetlts4(x, 0) == 0x01010000 && __vsetgeu2(x, 0x8000ffff) == 0x10000);
  assert(__vsadu2(x, 0) == 0x81f0 && __vsads2(x, 0) == 0x8010);
  bool high, low;
  assert(__vibmax_s16x2(x, 0x100, &high, &low) == 0x100 && !high && low);
  assert(__vimin3_u32(x, 7, 9) == 7 && __viaddmax_s16x2_relu(x, 0x10001, 0xffff0000) == 0x101);
  assert(min(LATE(-1), 1u) == 1 && max(LATE(2.0f), NAN) == 2 && std::min<long>(x, 3) == 3);
  assert(max(LATE(0.5f), 0) == 0.5f && min(sizeof x, LATE(9)) == 4);
  enum { limit = 3 };
  assert(min(LATE(9), limit) == 3 && __vabs4(x) == 0x80100100 && __vseteq4(x, 0) == 1);
  static_assert(is_same<decltype(min(1.0f, 2.0)), double>::value, "");
  static_assert(is_same<decltype(sqrt(1.0f) + rsqrt(1.0f) + fabs(1.0f)), float>::value, "");
  assert(__double2hiint(LATE(1.0)) == 0x3ff00000 && abs(LATE(-2ll)) == 2 && abs(LATE(-.5f)) == .5f);
  DONE;
}

__constant__ int fixed[3];
__device__ float4 sums;

TEST(rarer_names) {
  __shared__ float2 pair;
  assert(__isConstant(fixed + LATE(2)) && !__isGlobal(fixed) && __isGlobal(&sums));
  assert(!__isConstant(&sums) && !__isConstant(&pair) && !__isConstant(done));
  pair = {};
  __syncthreads();
  atomicAdd_block(&pair, make_float2(1, 2));
  float4 before = atomicAdd(&sums, make_float4(1, 0, 0, 2));
  __syncthreads();
  assert(pair.x == 64 && pair.y == 128 && before.y == 0 && atomicAdd(&sums.w, 0) >= 128);
  double parts[] = {LATE(3e300), 0, 4e300};
  float small[] = {LATE(2.0f), 1, 2};
  assert(fabs(norm(3, parts) / 5e300 - 1) < 1e-15 && rnormf(3, small) == 1.0f / 3);
  assert(fabs(jn(50, LATE(-40.0)) / 6.818524353176831e-4 - 1) < 1e-13 && isnan(jnf(LATE(-1), 1)));
  assert(fabsf(ynf(2, LATE(1.0f)) + 1.6506826f) < 1e-6f && cyl_bessel_i0(LATE(0.0f)) == 1);
  assert(fabs(cyl_bessel_i1(LATE(-1.0)) + 0.565159103992485) < 1e-15);
  DONE;
}

TEST(conversions) {
  float big = LATE(3e9f), nan = LATE(CUDART_NAN_F);
  assert(__float2int_rn(LATE(2.5f)) == 2 && __float2int_rd(LATE(-0.5f)) == -1);
  assert(__float2int_ru(LATE(0.1f)) == 1 && __float2uint_rz(-big) == 0 && __float2int_rz(nan) == 0);
  assert(__float2int_rz(big) == INT_MAX && __float2int_rz(-big) == INT_MIN);
  assert(__float2uint_rn(big) == 3000000000u && __double2ll_rn(LATE(1e30)) == LLONG_MAX);
  assert(__saturatef(nan) == 0 && __saturatef(big) == 1 && isnan(nan) && !std::isinf(big));
  assert(numeric_limits<float>::max() == FLT_MAX && llrintf(big) == 3000000000);
  DONE;
}

TEST(short_floats) {
  half third = __float2half(LATE(1.0f) / 3), one = LATE(1);
  assert(__half_as_ushort(third) == 0x3555 &&
         __half_as_ushort(__float2half_ru(LATE(1.0f) / 3)) == 0x3556);
  assert(__hisinf(__float2half(LATE(7e4f))) && __half2float(__float2half_rz(LATE(7e4f))) == 65504);
  assert(__half_as_ushort(__double2half(LATE(1.00048828125) + 1e-12)) == 0x3c01);
  assert(third + third + third == one && third < one && __half2int_ru(third) == 1);
  half2 pair = __hfma2(__floats2half2_rn(LATE(1.5f), 2), __half2half2(4), make_half2(one, -one));
  assert(__low2float(pair) == 7 && __half22float2(pair * pair).y == 49);
  assert(__hbeq2(__shfl_xor_sync(ALL, pair, 1), pair) && (float)hsqrt(__int2half_rn(LATE(9))) == 3);
  volatile half kept = third;
  kept = ++third;
  assert(float(kept) > 1.3f && half(kept) == third-- && third < one);
  __nv_bfloat16 wide = (__nv_bfloat16)LATE(257.0f);
  assert((float)wide == 256 && __bfloat162float(__float2bfloat16(LATE(259.0f))) == 260);
  wide += __float2bfloat16_rn(2);
  assert(__bfloat16_as_ushort(wide) == 0x4381 && sizeof(__nv_bfloat162) == 4);
  cuComplex quotient = cuCdivf(make_cuComplex(LATE(-5.0f), 10), make_cuFloatComplex(3, 4));
  assert(fabsf(cuCrealf(quotient) - 1) + fabsf(cuCimagf(quotient) - 2) < 1e-6f);
  DONE;
}

__device__ int last_of(cg::thread_group group, int *slots, int value) {
  slots[group.thread_rank()] = value;
  group.sync();
  return slots[group.size() - 1];
}

TEST(groups) {
  __shared__ int slots[2][64];
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  auto eight = cg::tiled_partition<8>(warp);
  int t = block.thread_rank();
  assert(warp.meta_group_rank() == t / 32 && warp.meta_group_size() == 2);
  assert(eight.meta_group_rank() == t % 32 / 8 && eight.ballot(t % 8 < 2) == 3);
  assert(cg::reduce(warp, t, cg::greater<int>{}) == (t | 31) && eight.shfl(t, 1) == t / 8 * 8 + 1);
  assert(cg::reduce(eight, 1.5f, cg::plus<float>()) == 12 &&
         cg::exclusive_scan(eight, 2) == t % 8 * 2);
  assert(last_of(block, slots[0], t) == 63 && cg::this_grid().thread_rank() == blockIdx.x * 64 + t);
  assert(last_of(cg::tiled_partition(block, 4), slots[1] + t / 4 * 4, t) == (t | 3));
  cg::sync(block);
  if (t % 4 == 1) {
    cg::coalesced_group active = cg::coalesced_threads();
    assert(active.size() == 8 && active.thread_rank() == t % 32 / 4);
    assert(active.shfl(t, 2) == t / 32 * 32 + 9 && active.ballot(t % 8 == 1) == 0x55);
  }
  DONE;
}
