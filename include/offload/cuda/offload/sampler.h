// A texture unit in software, as the appendix "Texture Fetching" of CUDA's guide defines it.
//
// An object is the address of an __offloadImage, which the runtime has filled in. Threads mostly
// share it, so on the CPU device a branch on one of its fields is taken by a whole vector. What
// depends on the coordinates is done with selections instead, and with indices of 32 bits.

#pragma once

#define __OFFLOAD_UNROLLED(__index, __count)                                                       \
  _Pragma("unroll") for (int __index = 0; __index < __count; ++__index)

namespace __offload_texture {
// Each channel has the bits of an int or of a float.
template <int _N> struct __texel {
  unsigned __bits[_N];
};

// A NaN gives __low.
template <class _T> __OFFLOAD_DEVICE _T __clamp(_T __x, _T __low, _T __high) {
  __x = __x > __low ? __x : __low;
  return __x < __high ? __x : __high;
}

// Weights have 8 bits after the point.
__OFFLOAD_DEFAULT float __to_fixed_point(float __x) {
  return __builtin_rintf(__x * 256) * (1.f / 256);
}

// Widens a channel of 8 or 16 bits, which are the top ones of __top.
__OFFLOAD_DEFAULT unsigned __widen(const __offloadImage &__image, unsigned __top) {
  if (__image.isHalf) {
    // The product corrects the exponent's bias. A conversion would be a call on older CPUs.
    unsigned __rest = __top << 1 >> 4;
    float __finite = __OFFLOAD_BITS(float, __rest) * 0x1p112f;
    return __OFFLOAD_BITS(unsigned, __finite) | (__rest >= 0x0f800000 ? 0x7f800000 : 0) |
           (__top & 0x80000000);
  }
  int __spare = 32 - __image.channelBits;
  int __value = __image.isSigned ? int(__top) >> __spare : int(__top >> __spare);
  if (__image.divisor == 0)
    return __value;
  float __share = float(__value) / __image.divisor;
  return __OFFLOAD_BITS(unsigned, __share < -1 ? -1.f : __share);
}

// Channels that the format lacks are zero.
template <int _N>
__OFFLOAD_DEVICE __texel<_N> __load(const __offloadImage &__image, size_t __start, int __index) {
  __texel<_N> __words = {};
  if (__image.texelBytes == 1) {
    __words.__bits[0] = ((const unsigned char *)__start)[__index];
  } else if (__image.texelBytes == 2) {
    __words.__bits[0] = ((const unsigned short *)__start)[__index];
  } else {
    int __count = __image.texelBytes >> 2;
    __OFFLOAD_UNROLLED(__i, _N) {
      if (__i == 0 || __i < __count)
        __words.__bits[__i] = ((const unsigned *)__start)[__index * __count + __i];
    }
  }
  int __width = __image.channelBits;
  if (__width == 32)
    return __words;
  __texel<_N> __wide;
  __OFFLOAD_UNROLLED(__i, _N) {
    unsigned __word = __width == 16 ? __words.__bits[__i / 2] : __words.__bits[0];
    unsigned __top = __word >> (__i * __width & 31) << ((32 - __width) & 31);
    __wide.__bits[__i] = __widen(__image, __top);
  }
  return __wide;
}

// One level of an image, and one of its layers, as _D dimensions with _N channels.
template <int _N, int _D> struct __sampler {
  const __offloadImage &__image;
  const __offloadImageLevel &__level;
  int __layer;

  // A coordinate in texels, within one period or not far beyond the edges.
  __OFFLOAD_DEVICE float __scale(int __axis, float __x) const {
    float __size = __level.size[__axis], __period = __image.period[__axis];
    if (__image.period[__axis] != 0)
      __x -= __period * __builtin_floorf(__x * (1 / __period));
    return __clamp(__x * (__image.isNormalized ? __size : 1), -1.f, 2 * __size + 1);
  }

  // Applies the address modes.
  __OFFLOAD_DEVICE __texel<_N> __at(const int (&__place)[_D]) const {
    int __index = __layer * __level.pitch[2];
    // All ones or none. LLVM would turn a selection of the border colour into a branch.
    unsigned __is_border = 0;
    __OFFLOAD_UNROLLED(__axis, _D) {
      int __i = __place[__axis], __size = __level.size[__axis];
      if (int __span = __image.period[__axis] * __size) {
        __i += __i < 0 ? __span : __i >= __span ? -__span : 0;
        __i = __i >= __size ? __span - 1 - __i : __i;
      }
      int __inside = __clamp(__i, 0, __size - 1);
      __is_border |= -(__image.hasBorder[__axis] & (__inside != __i));
      __index += __axis == 0 ? __inside : __inside * __level.pitch[__axis];
    }
    __texel<_N> __found = __load<_N>(__image, __level.start, __index);
    __OFFLOAD_UNROLLED(__i, _N) {
      __found.__bits[__i] ^= (__found.__bits[__i] ^ __image.border[__i]) & __is_border;
    }
    return __found;
  }

  // The texel that a point is in. For a blend it is the first of those around the point, which is
  // then __beyond its centre.
  __OFFLOAD_DEVICE void __locate(const float (&__point)[_D], bool __blends, int (&__first)[_D],
                                 float (&__beyond)[_D]) const {
    __OFFLOAD_UNROLLED(__axis, _D) {
      float __x = __scale(__axis, __point[__axis]), __centred = __to_fixed_point(__x - 0.5f);
      __x = __blends ? __centred : __x;
      __first[__axis] = __builtin_floorf(__x);
      __beyond[__axis] = __x - __builtin_floorf(__x);
    }
  }

  __OFFLOAD_DEVICE __texel<_N> __sample(const float (&__point)[_D]) const {
    int __first[_D], __corner = 0;
    float __beyond[_D];
    bool __blends = __image.isLinear;
    __locate(__point, __blends, __first, __beyond);
    __texel<_N> __sum = {};
    // One loop serves both filters, since each fetch in a program has a copy of it to compile.
#pragma nounroll
    do {
      int __place[_D];
      float __weight = 1;
      __OFFLOAD_UNROLLED(__axis, _D) {
        bool __is_next = __corner >> __axis & 1;
        __place[__axis] = __first[__axis] + __is_next;
        __weight *= __is_next ? __beyond[__axis] : 1 - __beyond[__axis];
        // A GPU also rounds the product for the far corner of a square, and the others get the
        // rest.
        if (__axis == 1) {
          float __far = __beyond[0] * __beyond[__axis];
          float __excess = __builtin_floorf(__far * 256 + 0.5f) * (1.f / 256) - __far;
          __weight += __is_next == (__corner & 1) ? __excess : -__excess;
        }
      }
      // Programs often sample at the centres of texels, where one corner has all the weight.
      if (!__blends | (__weight != 0))
        __add(__sum, __blends, __weight, __at(__place));
    } while (++__corner < (__blends ? 1 << _D : 1));
    return __sum;
  }

  // What is not blended keeps its bits, since it may be an integer.
  static __OFFLOAD_DEVICE void __add(__texel<_N> &__sum, bool __blends, float __weight,
                                     __texel<_N> __term) {
    __OFFLOAD_UNROLLED(__i, _N) {
      float __total = __OFFLOAD_BITS(float, __sum.__bits[__i]) +
                      __weight * __OFFLOAD_BITS(float, __term.__bits[__i]);
      __sum.__bits[__i] = __blends ? __OFFLOAD_BITS(unsigned, __total) : __term.__bits[__i];
    }
  }
};

// Where to sample.
template <int _D> struct __spot {
  float __point[_D];
  int __layer;
};

template <class _T> __OFFLOAD_DEVICE _T __as(__texel<__channels<_T>::__count> __from) {
  typedef __channels<_T> _Channels;
  typename _Channels::__type __to[_Channels::__count];
  __OFFLOAD_UNROLLED(__i, _Channels::__count) {
    if (int(_Channels::__kind) == cudaChannelFormatKindFloat)
      __to[__i] = __OFFLOAD_BITS(float, __from.__bits[__i]);
    else
      __to[__i] = __from.__bits[__i];
  }
  return __OFFLOAD_BITS(_T, __to);
}

template <class _T, int _D>
__OFFLOAD_DEVICE _T __fetch(const __offloadImage &__image, __spot<_D> __where) {
  __sampler<__channels<_T>::__count, _D> __base = {__image, __image.levels[0], __where.__layer};
  return __as<_T>(__base.__sample(__where.__point));
}

// Samples the level that is nearest to __detail, or blends the two around it.
template <class _T, int _D>
__OFFLOAD_DEVICE _T __fetch(const __offloadImage &__image, __spot<_D> __where, float __detail) {
  typedef __sampler<__channels<_T>::__count, _D> _Sampler;
  __detail = __clamp(__detail + __image.levelBias, __image.minLevel, __image.maxLevel);
  __detail = __image.blendsLevels ? __to_fixed_point(__detail) : __builtin_floorf(__detail + 0.5f);
  float __beyond = __detail - __builtin_floorf(__detail);
  __texel<__channels<_T>::__count> __sum = {};
#pragma nounroll
  for (int __step = 0; __step <= __image.blendsLevels; ++__step) {
    int __level = int(__detail) + __step;
    float __weight = __step ? __beyond : 1 - __beyond;
    _Sampler __one = {__image, __image.levels[__level], __where.__layer};
    if (__weight != 0)
      _Sampler::__add(__sum, __image.blendsLevels, __weight, __one.__sample(__where.__point));
  }
  return __as<_T>(__sum);
}

// The level at which the longer of two steps is one texel.
template <int _D>
__OFFLOAD_DEVICE float __detail_of(const __offloadImage &__image, const float (&__across)[_D],
                                   const float (&__down)[_D]) {
  float __squares[2] = {};
  __OFFLOAD_UNROLLED(__axis, _D) {
    float __size = __image.levels[0].size[__axis];
    __squares[0] += __across[__axis] * __size * (__across[__axis] * __size);
    __squares[1] += __down[__axis] * __size * (__down[__axis] * __size);
  }
  return 0.5f * log2f(__squares[0] > __squares[1] ? __squares[0] : __squares[1]);
}

__OFFLOAD_DEFAULT int __layer_of(const __offloadImage &__image, int __layer) {
  return __clamp(__layer, 0, __image.levels[0].size[2] - 1);
}

// Where a direction meets a cube. The faces are +x, -x, +y, -y, +z and -z.
__OFFLOAD_DEFAULT __spot<2> __on_cube(const __offloadImage &__image, float __x, float __y,
                                      float __z, int __cube) {
  float __far_x = __builtin_fabsf(__x), __far_y = __builtin_fabsf(__y);
  float __far_z = __builtin_fabsf(__z);
  bool __is_z = (__far_z >= __far_x) & (__far_z >= __far_y),
       __is_y = !__is_z & (__far_y >= __far_x);
  float __major = __is_z ? __z : __is_y ? __y : __x, __far = __builtin_fabsf(__major);
  float __sign = __major < 0 ? -1 : 1;
  float __s = __is_z ? __sign * __x : __is_y ? __x : -__sign * __z;
  float __t = __is_y ? __sign * __z : -__y;
  int __face = (__is_z ? 4 : __is_y ? 2 : 0) + (__major < 0);
  __cube = __clamp(__cube, 0, __image.levels[0].size[2] / 6 - 1);
  return {{(__s / __far + 1) / 2, (__t / __far + 1) / 2}, __layer_of(__image, __cube * 6 + __face)};
}
} // namespace __offload_texture
