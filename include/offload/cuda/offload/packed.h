// The functions that treat a word as several small integers.

#pragma once

#include <offload/integers.h>

// __dp2a multiplies two halves by the low or the high two bytes.
#define __OFFLOAD_HALF_DOT(__name, _T, _Halves, _Bytes, __first, __second)                         \
  __OFFLOAD_DEFAULT _T __name(_Halves __a, _Bytes __b, _T __sum) {                                 \
    return unsigned(__sum) + (__a.x * __b.__first + __a.y * __b.__second);                         \
  }                                                                                                \
  __OFFLOAD_DEFAULT _T __name(_T __a, _T __b, _T __sum) {                                          \
    return __name(__OFFLOAD_BITS(_Halves, __a), __OFFLOAD_BITS(_Bytes, __b), __sum);               \
  }
#define __OFFLOAD_DOT(_T, _Halves, _V)                                                             \
  __OFFLOAD_HALF_DOT(__dp2a_lo, _T, _Halves, _V, x, y)                                             \
  __OFFLOAD_HALF_DOT(__dp2a_hi, _T, _Halves, _V, z, w)                                             \
  __OFFLOAD_DEFAULT _T __dp4a(_V __a, _V __b, _T __sum) {                                          \
    return unsigned(__sum) + (__a.x * __b.x + __a.y * __b.y + __a.z * __b.z + __a.w * __b.w);      \
  }                                                                                                \
  __OFFLOAD_DEFAULT _T __dp4a(_T __a, _T __b, _T __sum) {                                          \
    return __dp4a(__OFFLOAD_BITS(_V, __a), __OFFLOAD_BITS(_V, __b), __sum);                        \
  }
__OFFLOAD_DOT(int, short2, char4)
__OFFLOAD_DOT(unsigned, ushort2, uchar4)

// The functions that treat a word as four bytes or two halves.
#define __OFFLOAD_PACKED(__name, _T, __result)                                                     \
  __OFFLOAD_DEFAULT unsigned __name(unsigned __left, unsigned __right) {                           \
    const int __bits = 8 * sizeof(_T), __least = (_T) - 1 < 0 ? -(1 << (__bits - 1)) : 0;          \
    const int __ones = (1 << __bits) - 1, __most = __least + __ones;                               \
    unsigned __word = 0;                                                                           \
    _Pragma("unroll") for (int __at = 0; __at < 32; __at += __bits) {                              \
      int __a = (_T)(__left >> __at), __b = (_T)(__right >> __at);                                 \
      __word |= unsigned((__result) & __ones) << __at;                                             \
    }                                                                                              \
    return __word;                                                                                 \
  }
#define __OFFLOAD_UNSIGNED(__name, __result)                                                       \
  __OFFLOAD_PACKED(__name##2, unsigned short, __result)                                            \
  __OFFLOAD_PACKED(__name##4, unsigned char, __result)
#define __OFFLOAD_BOTH_SIGNS(__name, __suffix, __result)                                           \
  __OFFLOAD_UNSIGNED(__name##u##__suffix, __result)                                                \
  __OFFLOAD_PACKED(__name##s##__suffix##2, short, __result)                                        \
  __OFFLOAD_PACKED(__name##s##__suffix##4, signed char, __result)
__OFFLOAD_UNSIGNED(__vadd, __a + __b)
__OFFLOAD_UNSIGNED(__vsub, __a - __b)
__OFFLOAD_UNSIGNED(__vavgu, (__a + __b + 1) / 2)
__OFFLOAD_UNSIGNED(__vhaddu, (__a + __b) / 2)
__OFFLOAD_UNSIGNED(__vcmpeq, -(__a == __b))
__OFFLOAD_UNSIGNED(__vcmpne, -(__a != __b))
__OFFLOAD_BOTH_SIGNS(__vadd, s, min(max(__a + __b, __least), __most))
__OFFLOAD_BOTH_SIGNS(__vsub, s, min(max(__a - __b, __least), __most))
__OFFLOAD_BOTH_SIGNS(__vabsdiff, , abs(__a - __b))
__OFFLOAD_BOTH_SIGNS(__vmin, , min(__a, __b))
__OFFLOAD_BOTH_SIGNS(__vmax, , max(__a, __b))
__OFFLOAD_BOTH_SIGNS(__vcmplt, , -(__a < __b))
__OFFLOAD_BOTH_SIGNS(__vcmple, , -(__a <= __b))
__OFFLOAD_BOTH_SIGNS(__vcmpgt, , -(__a > __b))
__OFFLOAD_BOTH_SIGNS(__vcmpge, , -(__a >= __b))
__OFFLOAD_UNSIGNED(__vseteq, __a == __b)
__OFFLOAD_UNSIGNED(__vsetne, __a != __b)
__OFFLOAD_BOTH_SIGNS(__vsetlt, , __a < __b)
__OFFLOAD_BOTH_SIGNS(__vsetle, , __a <= __b)
__OFFLOAD_BOTH_SIGNS(__vsetgt, , __a > __b)
__OFFLOAD_BOTH_SIGNS(__vsetge, , __a >= __b)
// Halves round away from zero.
__OFFLOAD_PACKED(__vavgs2, short, (__a + __b + (__a + __b >= 0)) >> 1)
__OFFLOAD_PACKED(__vavgs4, signed char, (__a + __b + (__a + __b >= 0)) >> 1)
#define __OFFLOAD_DERIVED(__n, __sum_of_parts)                                                     \
  __OFFLOAD_DEFAULT unsigned __vneg##__n(unsigned __a) { return __vsub##__n(0, __a); }             \
  __OFFLOAD_DEFAULT unsigned __vnegss##__n(unsigned __a) { return __vsubss##__n(0, __a); }         \
  __OFFLOAD_DEFAULT unsigned __vabs##__n(unsigned __a) { return __vabsdiffs##__n(__a, 0); }        \
  __OFFLOAD_DEFAULT unsigned __vabsss##__n(unsigned __a) {                                         \
    return __vmaxs##__n(__a, __vnegss##__n(__a));                                                  \
  }                                                                                                \
  __OFFLOAD_DEFAULT unsigned __vsads##__n(unsigned __a, unsigned __b) {                            \
    return __sum_of_parts(__vabsdiffs##__n(__a, __b), 0x01010101u, 0u);                            \
  }                                                                                                \
  __OFFLOAD_DEFAULT unsigned __vsadu##__n(unsigned __a, unsigned __b) {                            \
    return __sum_of_parts(__vabsdiffu##__n(__a, __b), 0x01010101u, 0u);                            \
  }
__OFFLOAD_DERIVED(2, __dp2a_lo)
__OFFLOAD_DERIVED(4, __dp4a)

// The extremes for dynamic programming, of a word or of each of its halves. The __vib forms also
// say whether the first operand won, as it does in a tie.
#define __OFFLOAD_EXTREME(__which, __kind, _T, __pick, __sum)                                      \
  __OFFLOAD_DEFAULT _T __vi##__which##3_##__kind(_T __a, _T __b, _T __c) {                         \
    return __pick(__pick(__a, __b), __c);                                                          \
  }                                                                                                \
  __OFFLOAD_DEFAULT _T __viadd##__which##_##__kind(_T __a, _T __b, _T __c) {                       \
    return __pick(__sum, __c);                                                                     \
  }
#define __OFFLOAD_RELU(__which, __kind, _T, __pick, __most)                                        \
  __OFFLOAD_DEFAULT _T __vi##__which##_##__kind##_relu(_T __a, _T __b) {                           \
    return __most(__pick(__a, __b), 0);                                                            \
  }                                                                                                \
  __OFFLOAD_DEFAULT _T __vi##__which##3_##__kind##_relu(_T __a, _T __b, _T __c) {                  \
    return __most(__vi##__which##3_##__kind(__a, __b, __c), 0);                                    \
  }                                                                                                \
  __OFFLOAD_DEFAULT _T __viadd##__which##_##__kind##_relu(_T __a, _T __b, _T __c) {                \
    return __most(__viadd##__which##_##__kind(__a, __b, __c), 0);                                  \
  }
#define __OFFLOAD_EXTREMES_OF_SIGN(__which, __sign, _T)                                            \
  __OFFLOAD_EXTREME(__which, __sign##32, _T, __which, _T(unsigned(__a) + unsigned(__b)))           \
  __OFFLOAD_EXTREME(__which, __sign##16x2, unsigned, __v##__which##__sign##2, __vadd2(__a, __b))   \
  __OFFLOAD_DEFAULT _T __vib##__which##_##__sign##32(_T __a, _T __b, bool *__won) {                \
    *__won = __which(__a, __b) == __a;                                                             \
    return __which(__a, __b);                                                                      \
  }                                                                                                \
  __OFFLOAD_DEFAULT unsigned __vib##__which##_##__sign##16x2(unsigned __a, unsigned __b,           \
                                                             bool *__high_won, bool *__low_won) {  \
    unsigned __winners = __v##__which##__sign##2(__a, __b);                                        \
    *__high_won = (__winners ^ __a) >> 16 == 0, *__low_won = (__winners ^ __a) << 16 == 0;         \
    return __winners;                                                                              \
  }
#define __OFFLOAD_ALL_EXTREMES(__which)                                                            \
  __OFFLOAD_EXTREMES_OF_SIGN(__which, s, int)                                                      \
  __OFFLOAD_EXTREMES_OF_SIGN(__which, u, unsigned)                                                 \
  __OFFLOAD_RELU(__which, s32, int, __which, max)                                                  \
  __OFFLOAD_RELU(__which, s16x2, unsigned, __v##__which##s2, __vmaxs2)
__OFFLOAD_ALL_EXTREMES(min)
__OFFLOAD_ALL_EXTREMES(max)
