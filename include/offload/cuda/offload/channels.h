// The format of a texel, from its type.

#pragma once

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() {
  return cudaCreateChannelDesc(16, 0, 0, 0, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf1() { return cudaCreateChannelDescHalf(); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() {
  return cudaCreateChannelDesc(16, 16, 0, 0, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() {
  return cudaCreateChannelDesc(16, 16, 16, 16, cudaChannelFormatKindFloat);
}

namespace __offload_texture {
// How many channels a type has, and of what. One that cannot be a texel has none.
template <class _T> struct __channels {
  typedef char __type;
  enum { __count = 0, __kind = cudaChannelFormatKindNone };
};

#define __OFFLOAD_CHANNELS(_V, _T, _Count, _Kind)                                                  \
  template <> struct __channels<_V> {                                                              \
    typedef _T __type;                                                                             \
    enum { __count = _Count, __kind = cudaChannelFormatKind##_Kind };                              \
  };
#define __OFFLOAD_TEXELS(__name, _T, _Kind)                                                        \
  __OFFLOAD_CHANNELS(_T, _T, 1, _Kind)                                                             \
  __OFFLOAD_CHANNELS(__name##1, _T, 1, _Kind)                                                      \
  __OFFLOAD_CHANNELS(__name##2, _T, 2, _Kind)                                                      \
  __OFFLOAD_CHANNELS(__name##4, _T, 4, _Kind)

__OFFLOAD_CHANNELS(char, char, 1, Signed)
__OFFLOAD_TEXELS(char, signed char, Signed)
__OFFLOAD_TEXELS(uchar, unsigned char, Unsigned)
__OFFLOAD_TEXELS(short, short, Signed)
__OFFLOAD_TEXELS(ushort, unsigned short, Unsigned)
__OFFLOAD_TEXELS(int, int, Signed)
__OFFLOAD_TEXELS(uint, unsigned, Unsigned)
__OFFLOAD_TEXELS(float, float, Float)

#undef __OFFLOAD_TEXELS
#undef __OFFLOAD_CHANNELS
} // namespace __offload_texture

template <class _T> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  typedef __offload_texture::__channels<_T> _Channels;
  const int __count = _Channels::__count, __bits = 8 * sizeof(typename _Channels::__type);
  return cudaCreateChannelDesc(__count > 0 ? __bits : 0, __count > 1 ? __bits : 0,
                               __count > 2 ? __bits : 0, __count > 3 ? __bits : 0,
                               cudaChannelFormatKind(int(_Channels::__kind)));
}
