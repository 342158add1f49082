// Philox4x32-10, from Salmon and others' "Parallel random numbers: as easy as 1, 2, 3" (2011): a
// cipher of a counter. The key is the seed, and the counter's upper half is the subsequence.

#pragma once

#include <offload/random/state.h>

typedef struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  // How many words of the output have been used.
  unsigned STATE;
  __OFFLOAD_SPARE_NORMALS;
} curandStatePhilox4_32_10_t;

__OFFLOAD_ANYWHERE uint4 curand_Philox4x32_10(uint4 __c, uint2 __key) {
  // Unrolled at each call, the rounds make a kernel's vector code several times slower to compile.
#if defined(__CUDA_ARCH__) && defined(__OFFLOAD_CPU__)
#pragma unroll 1
#endif
  for (int __round = 0; __round < 10; ++__round, __key.x += 0x9e3779b9, __key.y += 0xbb67ae85) {
    unsigned long long __p = 0xd2511f53ull * __c.x, __q = 0xcd9e8d57ull * __c.z;
    __c = make_uint4(__q >> 32 ^ __c.y ^ __key.x, __q, __p >> 32 ^ __c.w ^ __key.y, __p);
  }
  return __c;
}

namespace __offload {
// Adds to both halves of the counter.
__OFFLOAD_ANYWHERE void __philox_advance(curandStatePhilox4_32_10 *__s, unsigned long long __low,
                                         unsigned long long __high) {
  unsigned long long __before = (unsigned long long)__s->ctr.y << 32 | __s->ctr.x;
  __low += __before;
  __high += ((unsigned long long)__s->ctr.w << 32 | __s->ctr.z) + (__low < __before);
  __s->ctr = make_uint4(__low, __low >> 32, __high, __high >> 32);
  __s->output = curand_Philox4x32_10(__s->ctr, __s->key);
}
} // namespace __offload

__OFFLOAD_ANYWHERE unsigned curand(curandStatePhilox4_32_10 *__s) {
  uint4 __o = __s->output;
  unsigned __at = __s->STATE;
  __s->STATE = (__at + 1) % 4;
  if (__at == 3)
    __offload::__philox_advance(__s, 1, 0);
  return __at == 0 ? __o.x : __at == 1 ? __o.y : __at == 2 ? __o.z : __o.w;
}

// The same as four calls of curand.
__OFFLOAD_ANYWHERE uint4 curand4(curandStatePhilox4_32_10 *__s) {
  uint4 __old = __s->output;
  __offload::__philox_advance(__s, 1, 0);
  uint4 __new = __s->output;
  return __s->STATE == 0   ? __old
         : __s->STATE == 1 ? make_uint4(__old.y, __old.z, __old.w, __new.x)
         : __s->STATE == 2 ? make_uint4(__old.z, __old.w, __new.x, __new.y)
                           : make_uint4(__old.w, __new.x, __new.y, __new.z);
}

__OFFLOAD_ANYWHERE void skipahead(unsigned long long __count, curandStatePhilox4_32_10 *__s) {
  unsigned __used = __s->STATE + __count % 4;
  __s->STATE = __used % 4;
  __offload::__philox_advance(__s, __count / 4 + __used / 4, 0);
}

__OFFLOAD_ANYWHERE void skipahead_sequence(unsigned long long __count,
                                           curandStatePhilox4_32_10 *__s) {
  __offload::__philox_advance(__s, 0, __count);
}

__OFFLOAD_ANYWHERE void curand_init(unsigned long long __seed, unsigned long long __subsequence,
                                    unsigned long long __offset, curandStatePhilox4_32_10 *__s) {
  *__s = {};
  __s->key = make_uint2(__seed, __seed >> 32);
  __s->STATE = __offset % 4;
  __offload::__philox_advance(__s, __offset / 4, __subsequence);
}
