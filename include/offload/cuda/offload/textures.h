// The functions that read a texture object, and that read and write a surface object.

#pragma once

#include <offload/sampler.h>

#define __OFFLOAD_LIST(...) __VA_ARGS__

// Each returns its texel, or stores it through a pointer. The body has the object as __image.
#define __OFFLOAD_FETCH(__name, __parameters, __arguments, ...)                                    \
  template <class _T>                                                                              \
  __OFFLOAD_DEVICE _T __name(cudaTextureObject_t __object, __OFFLOAD_LIST __parameters) {          \
    using namespace __offload_texture;                                                             \
    static_assert(__channels<_T>::__count > 0,                                                     \
                  "a texel is 1, 2 or 4 integers or floats of up to 32 bits");                     \
    const __offloadImage &__image = *(const __offloadImage *)__object;                             \
    __VA_ARGS__                                                                                    \
  }                                                                                                \
  template <class _T>                                                                              \
  __OFFLOAD_DEVICE void __name(_T *__to, cudaTextureObject_t __object,                             \
                               __OFFLOAD_LIST __parameters) {                                      \
    *__to = __name<_T>(__object, __OFFLOAD_LIST __arguments);                                      \
  }

// A function that samples the first level, and its form for a given level.
#define __OFFLOAD_SAMPLE(__name, __parameters, __arguments, ...)                                   \
  __OFFLOAD_FETCH(__name, __parameters, __arguments, return __fetch<_T>(__image, __VA_ARGS__);)    \
  __OFFLOAD_FETCH(__name##Lod, (__OFFLOAD_LIST __parameters, float __level),                       \
                  (__OFFLOAD_LIST __arguments, __level),                                           \
                  return __fetch<_T>(__image, __VA_ARGS__, __level);)

// Those two, and the form that works the level out from two steps of type _Step.
#define __OFFLOAD_SAMPLE_FLAT(__name, _D, _Step, __parameters, __arguments, ...)                   \
  __OFFLOAD_SAMPLE(__name, __parameters, __arguments, __spot<_D>{__VA_ARGS__})                     \
  __OFFLOAD_FETCH(__name##Grad, (__OFFLOAD_LIST __parameters, _Step __across, _Step __down),       \
                  (__OFFLOAD_LIST __arguments, __across, __down),                                  \
                  typedef const float (&_Parts)[_D];                                               \
                  return __fetch<_T>(__image, __spot<_D>{__VA_ARGS__},                             \
                                     __detail_of(__image, (_Parts)__across, (_Parts)__down));)

// clang-format off
__OFFLOAD_SAMPLE_FLAT(tex1D, 1, float, (float __x), (__x), {__x}, 0)
__OFFLOAD_SAMPLE_FLAT(tex2D, 2, float2, (float __x, float __y), (__x, __y), {__x, __y}, 0)
__OFFLOAD_SAMPLE_FLAT(tex3D, 3, float4, (float __x, float __y, float __z), (__x, __y, __z),
                      {__x, __y, __z}, 0)
__OFFLOAD_SAMPLE_FLAT(tex1DLayered, 1, float, (float __x, int __layer), (__x, __layer),
                      {__x}, __layer_of(__image, __layer))
__OFFLOAD_SAMPLE_FLAT(tex2DLayered, 2, float2, (float __x, float __y, int __layer),
                      (__x, __y, __layer), {__x, __y}, __layer_of(__image, __layer))
__OFFLOAD_SAMPLE(texCubemap, (float __x, float __y, float __z), (__x, __y, __z),
                 __on_cube(__image, __x, __y, __z, 0))
__OFFLOAD_SAMPLE(texCubemapLayered, (float __x, float __y, float __z, int __layer),
                 (__x, __y, __z, __layer), __on_cube(__image, __x, __y, __z, __layer))

__OFFLOAD_FETCH(tex1Dfetch, (int __x), (__x),
  __texel<__channels<_T>::__count> __found = {};
  if (unsigned(__x) < unsigned(__image.levels[0].size[0]))
    __found = __load<__channels<_T>::__count>(__image, __image.levels[0].start, __x);
  return __as<_T>(__found);)

// One channel of the four texels that a linear filter would blend, from the lower left one and
// anticlockwise, if y grows downwards.
__OFFLOAD_FETCH(tex2Dgather, (float __x, float __y, int __channel = 0), (__x, __y, __channel),
  __sampler<4, 2> __base = {__image, __image.levels[0], 0};
  int __first[2];
  float __beyond[2];
  __base.__locate({__x, __y}, true, __first, __beyond);
  __texel<4> __four;
  __OFFLOAD_UNROLLED(__i, 4) {
    int __place[2] = {__first[0] + (__i == 1 || __i == 2), __first[1] + (__i < 2)};
    __four.__bits[__i] = __base.__at(__place).__bits[__channel & 3];
  }
  return __as<_T>(__four);)
// clang-format on

namespace __offload_texture {
// The address of a _T in a surface, where __x counts bytes. It is null if the access is to be left
// out.
template <class _T>
__OFFLOAD_DEVICE _T *__in_surface(cudaSurfaceObject_t __object, int __x, int __y, int __z,
                                  cudaSurfaceBoundaryMode __mode) {
  const __offloadImage &__image = *(const __offloadImage *)__object;
  const __offloadImageLevel &__level = __image.levels[0];
  int __size = sizeof(_T), __last = __level.size[0] * __image.texelBytes - __size;
  int __column = __clamp(__x, 0, __last), __row = __clamp(__y, 0, __level.size[1] - 1);
  int __slice = __layer_of(__image, __z);
  bool __is_outside = (__column != __x) | (__row != __y) | (__slice != __z);
  if (__last < 0 || (__mode != cudaBoundaryModeClamp && __is_outside)) {
    if (__mode == cudaBoundaryModeTrap)
      __builtin_trap();
    return nullptr;
  }
  size_t __line = __row * __level.pitch[1] + __slice * __level.pitch[2];
  char *__address = (char *)__level.start + __line * __image.texelBytes + (__column & -__size);
  __builtin_assume(__address != nullptr);
  return (_T *)__address;
}
} // namespace __offload_texture

#define __OFFLOAD_BOUNDARY cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap
#define __OFFLOAD_SURFACE(__name, __parameters, __arguments, ...)                                  \
  template <class _T>                                                                              \
  __OFFLOAD_DEVICE _T __name##read(cudaSurfaceObject_t __object, __OFFLOAD_LIST __parameters,      \
                                   __OFFLOAD_BOUNDARY) {                                           \
    _T *__from = __offload_texture::__in_surface<_T>(__object, __VA_ARGS__, __mode);               \
    return __from ? *__from : _T();                                                                \
  }                                                                                                \
  template <class _T>                                                                              \
  __OFFLOAD_DEVICE void __name##read(_T *__to, cudaSurfaceObject_t __object,                       \
                                     __OFFLOAD_LIST __parameters, __OFFLOAD_BOUNDARY) {            \
    *__to = __name##read<_T>(__object, __OFFLOAD_LIST __arguments, __mode);                        \
  }                                                                                                \
  template <class _T>                                                                              \
  __OFFLOAD_DEVICE void __name##write(_T __value, cudaSurfaceObject_t __object,                    \
                                      __OFFLOAD_LIST __parameters, __OFFLOAD_BOUNDARY) {           \
    if (_T *__to = __offload_texture::__in_surface<_T>(__object, __VA_ARGS__, __mode))             \
      *__to = __value;                                                                             \
  }

// The faces of a cubemap are layers too.
#define __OFFLOAD_SURFACE_3D(__name)                                                               \
  __OFFLOAD_SURFACE(__name, (int __x, int __y, int __z), (__x, __y, __z), __x, __y, __z)

__OFFLOAD_SURFACE(surf1D, (int __x), (__x), __x, 0, 0)
__OFFLOAD_SURFACE(surf2D, (int __x, int __y), (__x, __y), __x, __y, 0)
__OFFLOAD_SURFACE(surf1DLayered, (int __x, int __layer), (__x, __layer), __x, 0, __layer)
__OFFLOAD_SURFACE_3D(surf3D)
__OFFLOAD_SURFACE_3D(surf2DLayered)
__OFFLOAD_SURFACE_3D(surfCubemap)
__OFFLOAD_SURFACE_3D(surfCubemapLayered)

#undef __OFFLOAD_BOUNDARY
#undef __OFFLOAD_FETCH
#undef __OFFLOAD_LIST
#undef __OFFLOAD_SAMPLE
#undef __OFFLOAD_SAMPLE_FLAT
#undef __OFFLOAD_SURFACE
#undef __OFFLOAD_SURFACE_3D
#undef __OFFLOAD_UNROLLED
