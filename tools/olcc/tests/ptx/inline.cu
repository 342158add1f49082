// Inline PTX as libraries write it. Each kernel maps four words of each thread in place.

#define KERNEL(name)                                                                               \
  __device__ void name##_of(unsigned (&w)[4]);                                                     \
  extern "C" __global__ void name(unsigned (*words)[4]) { name##_of(words[threadIdx.x]); }         \
  __device__ void name##_of(unsigned (&w)[4])

KERNEL(statements) {
  unsigned a = w[0], b = w[1], c = w[2], d = w[3], carry;
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(c));
  asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(b) : "r"(d));
  asm volatile("addc.u32 %0, 0, 0;" : "=r"(carry));
  w[0] = a, w[1] = b, w[2] = carry, w[3] = 0;
}

__device__ unsigned first(unsigned a, unsigned b) {
  asm volatile("sub.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}

__device__ unsigned next(unsigned a, unsigned b) {
  asm volatile("subc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}

KERNEL(helpers) {
  w[0] = first(w[0], threadIdx.x);
  for (int i = 1; i < 4; ++i)
    w[i] = next(w[i], 1);
}

template <int Table> __device__ unsigned logic(unsigned a, unsigned b, unsigned c) {
  unsigned d;
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(d) : "r"(a), "r"(b), "r"(c), "n"(Table));
  return d;
}

KERNEL(constraints) {
  unsigned long long wide;
  unsigned short low, high;
  float single;
  double twice;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(wide) : "r"(w[0]), "n"(77));
  asm("mov.b32 {%0, %1}, %2;" : "=h"(low), "=h"(high) : "r"(w[1]));
  asm("cvt.rn.f32.u16 %0, %1;" : "=f"(single) : "h"(low));
  asm("{ cvt.f64.f32 %0, %1; add.f64 %0, %0, %0; }" : "=d"(twice) : "f"(single));
  // AMD's GPUs have no instruction for this.
  asm("tanh.approx.f32 %0, %0;" : "+f"(single));
  w[3] = logic<0x96>(w[1], w[2], w[3]), w[0] = wide >> 32, w[1] = high + (single > 0.5f);
  w[2] = twice;
}

__device__ unsigned halvings(unsigned n) {
  unsigned count = 0;
  asm("{\n\t.reg .pred p;\n"
      "again: setp.ne.u32 p, %1, 0;\n\t"
      "@p add.u32 %0, %0, 1;\n\t"
      "shr.u32 %1, %1, 1;\n\t"
      "@p bra again;\n}"
      : "+r"(count), "+r"(n));
  return count;
}

KERNEL(scopes) {
  w[0] = halvings(w[0]), w[1] = halvings(w[1]);
  asm("mov.u32 %0, %%laneid;" : "=r"(w[2]));
  asm volatile("{ .reg .b32 t; .reg .pred p; shfl.sync.up.b32 t|p, %0, 1, 0, -1;"
               "@p add.u32 %0, %0, t; }"
               : "+r"(w[3]));
}

KERNEL(shared) {
  __shared__ unsigned before[64], after[64];
  unsigned from = __cvta_generic_to_shared(before);
  unsigned to = __cvta_generic_to_shared(after + threadIdx.x);
  before[threadIdx.x] = w[0];
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(to), "r"(w[1]) : "memory");
  asm volatile("bar.sync 0;" ::: "memory");
  asm volatile("ld.shared.u32 %0, [%1+252];" : "=r"(w[0]) : "r"(from - 4 * threadIdx.x) : "memory");
  w[1] = after[63 - threadIdx.x];
  asm volatile("red.add.u32 [%0], 5;" ::"l"(w + 2) : "memory");
}
