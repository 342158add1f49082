// The elementary functions for the CPU device, which leaves large angles to the C library.

#ifndef OFFLOAD_HOST_HPP
#define OFFLOAD_HOST_HPP

#include "maths.hpp"

// `cold` keeps these out of `olcc -v`.
[[gnu::cold, gnu::const]] float library_sin(float) __asm__("sinf");
[[gnu::cold, gnu::const]] float library_cos(float) __asm__("cosf");
[[gnu::cold, gnu::const]] double library_sin(double) __asm__("sin");
[[gnu::cold, gnu::const]] double library_cos(double) __asm__("cos");

namespace maths {

template <class T> T large_sin(T x) { return library_sin(x); }
template <class T> T large_cos(T x) { return library_cos(x); }

} // namespace maths

#endif
