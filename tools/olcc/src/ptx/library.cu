// What PTX's instructions need of a target, and those that take more than a few lines of IR.
//
// It is written in CUDA, so the headers give it a meaning on the CPU device and on AMD's GPUs.

#define PTX extern "C" __device__ __attribute__((always_inline, nodebug))

using __offload::__mode;

PTX unsigned __offload_ptx_tid(int Axis) { return __gpu_thread_id(Axis); }
PTX unsigned __offload_ptx_ntid(int Axis) { return __gpu_num_threads(Axis); }
PTX unsigned __offload_ptx_ctaid(int Axis) { return __gpu_block_id(Axis); }
PTX unsigned __offload_ptx_nctaid(int Axis) { return __gpu_num_blocks(Axis); }
PTX unsigned __offload_ptx_lane() { return __offload::__lane(); }
PTX unsigned __offload_ptx_is_shared(void *Place) { return __isShared(Place); }
PTX unsigned __offload_ptx_is_local(void *Place) { return __isLocal(Place); }
PTX unsigned __offload_ptx_is_constant(void *Place) { return __isConstant(Place); }
PTX unsigned __offload_ptx_is_global(void *Place) { return __isGlobal(Place); }
extern __shared__ char __offload_dynamic[];
PTX void *__offload_ptx_dynamic_start() { return __offload_dynamic; }
PTX void __offload_ptx_exit() { __gpu_exit(); }
PTX void __offload_ptx_sleep() { __gpu_thread_suspend(); }
PTX void __offload_ptx_fence_group() { __threadfence_block(); }
PTX void __offload_ptx_fence_system() { __threadfence_system(); }

#ifdef __AMDGPU__
// That counter runs at 100 MHz.
PTX unsigned long __offload_ptx_time() { return __builtin_readsteadycounter() * 10; }
PTX unsigned __offload_ptx_dynamic_bytes() {
  constexpr int HiddenDynamicSize = 120;
  return *(const unsigned *)((const char *)__builtin_amdgcn_implicitarg_ptr() + HiddenDynamicSize);
}
PTX void __offload_ptx_unaligned_barrier(unsigned) { __syncthreads(); }
#else
extern "C" {
__device__ int clock_gettime(int, timespec *);
__device__ char *__offload_shared_end();
__device__ void __offload_barrier_unaligned();
}
PTX unsigned long __offload_ptx_time() {
  timespec Now;
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return Now.tv_sec * 1000000000UL + Now.tv_nsec;
}
PTX unsigned __offload_ptx_dynamic_bytes() {
  return max(__offload_shared_end() - __offload_dynamic, 0L);
}
PTX void __offload_ptx_unaligned_barrier(unsigned) { __offload_barrier_unaligned(); }
#endif

// Warps.

PTX unsigned __offload_ptx_active_mask() { return __activemask(); }
PTX void __offload_ptx_sync_warp(unsigned Mask) { __syncwarp(Mask); }
PTX unsigned __offload_ptx_ballot(unsigned Mask, unsigned Holds) {
  return __ballot_sync(Mask, static_cast<int>(Holds));
}
PTX unsigned __offload_ptx_shuffle(unsigned Mask, unsigned Value, unsigned Lane) {
  return __shfl_sync(Mask, Value, Lane);
}
PTX unsigned __offload_ptx_match(unsigned Mask, unsigned Value) {
  return __match_any_sync(Mask, Value);
}

#define REDUCTION(Name, Operation, Type)                                                           \
  PTX unsigned __offload_ptx_reduce_##Name(unsigned Mask, unsigned Value) {                        \
    return __reduce_##Operation##_sync(Mask, static_cast<Type>(Value));                            \
  }
REDUCTION(add, add, unsigned)
REDUCTION(and, and, unsigned)
REDUCTION(or, or, unsigned)
REDUCTION(xor, xor, unsigned)
REDUCTION(smin, min, int)
REDUCTION(smax, max, int)
REDUCTION(umin, min, unsigned)
REDUCTION(umax, max, unsigned)

// Barriers. One for the whole group is the target's own, whatever its number.

PTX void __offload_ptx_barrier(unsigned) { __syncthreads(); }
PTX unsigned __offload_ptx_barrier_count(unsigned Holds) {
  return __syncthreads_count(static_cast<int>(Holds));
}

namespace {

// A barrier for some of a group's warps.
struct alignas(8) Barrier {
  // So far in this round: the threads, in whole warps, and those whose predicate holds.
  unsigned short Arrived, Holding;
  // The last value of `Holding` in the round before.
  unsigned short Result;
  unsigned short Round;
};

constexpr unsigned BarrierCount = 16;
__shared__ unsigned long Barriers[BarrierCount];

__device__ __attribute__((always_inline, nodebug)) Barrier read(unsigned Number) {
  return __builtin_bit_cast(Barrier, __atomic_load_n(&Barriers[Number], __ATOMIC_ACQUIRE));
}

// Counts a warp in, and gives the round that it belongs to.
__device__ __attribute__((always_inline, nodebug)) unsigned
arrive(unsigned Number, unsigned Threads, unsigned Holding) {
  unsigned long Seen = __atomic_load_n(&Barriers[Number], __ATOMIC_RELAXED);
  Barrier Next;
  do {
    Next = __builtin_bit_cast(Barrier, Seen);
    Next.Arrived += warpSize;
    Next.Holding += Holding;
    if (Next.Arrived >= Threads)
      Next = {0, 0, Next.Holding, static_cast<unsigned short>(Next.Round + 1)};
  } while (!__atomic_compare_exchange_n(&Barriers[Number], &Seen,
                                        __builtin_bit_cast(unsigned long, Next), false,
                                        __ATOMIC_ACQ_REL, __ATOMIC_RELAXED));
  return __builtin_bit_cast(Barrier, Seen).Round;
}

} // namespace

// A kernel that may use such barriers starts with this.
PTX void __offload_ptx_clear_barriers() {
  if (threadIdx.x + threadIdx.y + threadIdx.z == 0)
    for (unsigned long &Word : Barriers)
      Word = 0;
  __syncthreads();
}

// One lane acts for its warp. Gives the sum of the warps' `Holding`, if it waits.
PTX unsigned __offload_ptx_partial_barrier(unsigned Number, unsigned Threads, unsigned Holding,
                                           unsigned Waits) {
  Number %= BarrierCount;
  __threadfence_block();
  unsigned Leader = __builtin_ctz(__ballot_sync(~0U, 1)), Round = 0;
  if (__offload::__lane() == Leader)
    Round = arrive(Number, Threads, Holding);
  if (!Waits)
    return 0;
  Round = __shfl_sync(~0U, Round, Leader);
  Barrier Now;
  do
    Now = read(Number);
  while (Now.Round == Round);
  return Now.Result;
}

PTX void __offload_ptx_barrier_for_arrivals(unsigned Number) {
  __offload_ptx_partial_barrier(Number, blockDim.x * blockDim.y * blockDim.z, 0, 1);
}

// Rounding other than to nearest.

#define ROUNDED(Type, Suffix)                                                                      \
  PTX Type __offload_ptx_add_##Suffix(__mode How, Type A, Type B) {                                \
    return __offload::__add(How, A, B);                                                            \
  }                                                                                                \
  PTX Type __offload_ptx_mul_##Suffix(__mode How, Type A, Type B) {                                \
    return __offload::__mul(How, A, B);                                                            \
  }                                                                                                \
  PTX Type __offload_ptx_div_##Suffix(__mode How, Type A, Type B) {                                \
    return __offload::__div(How, A, B);                                                            \
  }                                                                                                \
  PTX Type __offload_ptx_sqrt_##Suffix(__mode How, Type A) { return __offload::__sqrt(How, A); }   \
  PTX Type __offload_ptx_fma_##Suffix(__mode How, Type A, Type B, Type C) {                        \
    return __offload::__fma(How, A, B, C);                                                         \
  }
ROUNDED(float, f32)
ROUNDED(double, f64)

// The exact sum, as a float.
PTX float __offload_ptx_narrow(__mode How, double A, double B) {
  __offload::__split_sum(A, B);
  return __offload::__narrow(How, A, B);
}

// Of the two floats around the exact sum, the one whose last bit is set. Rounding that to a
// narrower type gives what rounding the sum would.
PTX float __offload_ptx_narrow_to_odd(double A, double B) {
  __offload::__split_sum(A, B);
  float Cut = __offload::__narrow(__offload::__rz, A, B);
  unsigned IsInexact = Cut != A || B < 0 || B > 0;
  return __builtin_bit_cast(float, __builtin_bit_cast(unsigned, Cut) | IsInexact);
}

// Takes the bits of the nearest 16-bit float, and the exact number less that one.
PTX unsigned __offload_ptx_redirect(__mode How, unsigned Nearest, float Error) {
  return __offload::__redirect<short>(How, static_cast<unsigned short>(Nearest), Error);
}

// The nearest finite float of 8 bits, of which `Fraction` are its fraction.
PTX unsigned __offload_ptx_to_float8(float Number, unsigned Fraction, float Largest) {
  unsigned Sign = __builtin_bit_cast(unsigned, Number) >> 31 << 7;
  unsigned Bias = (1U << (6 - Fraction)) - 1, Dropped = 23 - Fraction;
  float Size = fminf(fabsf(Number), Largest);
  // In multiples of the least number, which is the step among the subnormal ones.
  float Steps = rintf(Size * static_cast<float>(1U << (Bias - 1 + Fraction)));
  unsigned Bits = __builtin_bit_cast(unsigned, Size);
  unsigned Rounded = (Bits + (1U << (Dropped - 1)) - 1 + (Bits >> Dropped & 1)) >> Dropped;
  // A subnormal number that rounds up to the least normal one still goes by those steps.
  bool IsSmall = Steps <= static_cast<float>(1U << Fraction);
  unsigned Code = IsSmall ? static_cast<unsigned>(Steps) : Rounded - ((127 - Bias) << Fraction);
  return isnan(Number) ? 0x7f : Sign | Code;
}

// Bits.

PTX unsigned __offload_ptx_find_set_bit(unsigned Mask, unsigned Base, int Offset) {
  if (Offset == 0)
    return Base < 32 && (Mask >> Base & 1) ? Base : ~0U;
  unsigned Left = Offset < 0 ? -static_cast<unsigned>(Offset) : Offset;
  for (unsigned Place = Base; Place < 32; Place += Offset < 0 ? -1 : 1)
    if ((Mask >> Place & 1) && --Left == 0)
      return Place;
  return ~0U;
}
