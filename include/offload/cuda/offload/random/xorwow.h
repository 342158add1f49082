// XORWOW, from Marsaglia's "Xorshift RNGs" (2003): a shift register of 160 bits, plus a counter.
//
// A step of the register is a linear map T over GF(2). By Cayley-Hamilton T^n is the polynomial
// x^n mod P at T, where P is T's characteristic polynomial. So a jump of any length is a sum of
// some of the next 160 states, as in Haramoto and others' "Efficient jump ahead" (2008).

#pragma once

#include <offload/random/state.h>
#include <offload/random/xorwow_jumps.h>

typedef struct curandStateXORWOW {
  unsigned d, v[5];
  __OFFLOAD_SPARE_NORMALS;
} curandStateXORWOW_t;

namespace __offload {
const unsigned __xorwow_increment = 362437;

__OFFLOAD_ANYWHERE void __xorshift(unsigned (&__v)[5]) {
  unsigned __t = __v[0] ^ __v[0] >> 2;
  __v[0] = __v[1], __v[1] = __v[2], __v[2] = __v[3], __v[3] = __v[4];
  __v[4] ^= __v[4] << 4 ^ __t ^ __t << 1;
}

// Jumps once for each hexadecimal digit of the count.
__OFFLOAD_LONG void __xorwow_jump(unsigned (&__state)[5], unsigned long long __count,
                                  bool __of_subsequences) {
  unsigned __v[5] = {__state[0], __state[1], __state[2], __state[3], __state[4]};
  for (unsigned __place = __of_subsequences ? 16 : 0; __count; __count >>= 4, ++__place) {
    if (__count % 16 == 0)
      continue;
    const unsigned *__polynomial = __xorwow_polynomial(__place, __count % 16);
    unsigned __sum[5] = {};
    for (int __word = 0; __word < 5; ++__word) {
      unsigned __terms = __polynomial[__word];
      for (int __bit = 0; __bit < 32; ++__bit, __terms >>= 1) {
        for (int __i = 0; __i < 5; ++__i)
          __sum[__i] ^= __v[__i] & -(__terms & 1);
        __xorshift(__v);
      }
    }
    for (int __i = 0; __i < 5; ++__i)
      __v[__i] = __sum[__i];
  }
  for (int __i = 0; __i < 5; ++__i)
    __state[__i] = __v[__i];
}
} // namespace __offload

__OFFLOAD_ANYWHERE unsigned curand(curandStateXORWOW *__s) {
  __offload::__xorshift(__s->v);
  return __s->v[4] + (__s->d += __offload::__xorwow_increment);
}

__OFFLOAD_ANYWHERE void skipahead(unsigned long long __count, curandStateXORWOW *__s) {
  __offload::__xorwow_jump(__s->v, __count, false);
  __s->d += __offload::__xorwow_increment * unsigned(__count);
}

// A subsequence has 2^67 numbers, after which the counter is where it was.
__OFFLOAD_ANYWHERE void skipahead_sequence(unsigned long long __count, curandStateXORWOW *__s) {
  __offload::__xorwow_jump(__s->v, __count, true);
}

// The seed is mixed into Marsaglia's starting values with the constants that NVIDIA's sequences
// have.
__OFFLOAD_ANYWHERE void curand_init(unsigned long long __seed, unsigned long long __subsequence,
                                    unsigned long long __offset, curandStateXORWOW *__s) {
  unsigned __low = (unsigned(__seed) ^ 0xaad26b49) * 1099087573u;
  unsigned __high = (unsigned(__seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
  *__s = {6615241 + __low + __high,
          {123456789 + __low, 362436069 ^ __low, 521288629 + __high, 88675123 ^ __high,
           5783321 + __low}};
  skipahead_sequence(__subsequence, __s);
  skipahead(__offset, __s);
}
