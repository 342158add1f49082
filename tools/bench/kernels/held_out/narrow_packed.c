// The same job as narrow.c. Two float4 go in, and one int4 of packed pairs comes out.

#include <gpuintrin.h>

#include "../dialect.h"

static inline int pack(float low, float high) {
  return (int)(to_bf16(0.5f * low) | (unsigned)to_bf16(0.5f * high) << 16);
}

KERNEL run(GLOBAL int4 *out, GLOBAL const float4 *in, int n) {
  for (int i = INDEX(0); i < n / 8; i += GRID_THREADS(0)) {
    float4 p = in[2 * i], q = in[2 * i + 1];
    out[i] = make_int4(pack(p.x, p.y), pack(p.z, p.w), pack(q.x, q.y), pack(q.z, q.w));
  }
}
