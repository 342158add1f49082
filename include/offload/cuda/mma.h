// nvcuda::wmma: small matrices that are spread over a warp, and their products.
//
// One implementation serves every target. It multiplies with shuffles and plain arithmetic, and
// uses no GPU's matrix instructions.

#pragma once
#pragma GCC system_header

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#ifdef __OFFLOAD_KERNEL_LANGUAGE

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
namespace precision {
struct tf32;
}

// Rounds to the 10 bits of fraction that a product uses, with ties away from zero.
__OFFLOAD_DEVICE float __float_to_tf32(float __x) {
  return __x != __x ? __x : __uint_as_float((__float_as_uint(__x) + 0x1000) & ~0x1fff);
}

// How a type of element is stored, and what its products are summed in.
template <class _Stored, class _Sum> struct __stored_as {
  typedef _Stored __stored;
  typedef _Sum __sum;
  static __OFFLOAD_DEVICE _Sum __widen(_Stored __x) { return __x; }
  static __OFFLOAD_DEVICE _Stored __narrow(_Sum __x) { return __x; }
};
template <class _T> struct __element : __stored_as<_T, _T> {};
template <> struct __element<signed char> : __stored_as<signed char, int> {};
template <> struct __element<unsigned char> : __stored_as<unsigned char, int> {};
template <> struct __element<__half> : __stored_as<__half, float> {
  static __OFFLOAD_DEVICE float __widen(__half __x) { return __half2float(__x); }
  static __OFFLOAD_DEVICE __half __narrow(float __x) { return __float2half(__x); }
};
template <> struct __element<__nv_bfloat16> : __stored_as<__nv_bfloat16, float> {
  static __OFFLOAD_DEVICE float __widen(__nv_bfloat16 __x) { return __bfloat162float(__x); }
};
template <> struct __element<precision::tf32> : __stored_as<float, float> {
  static __OFFLOAD_DEVICE float __widen(float __x) {
    return __uint_as_float(__float_as_uint(__x) & ~0x1fff);
  }
};

// Which lane has which element, as on NVIDIA's GPUs from sm_80 on. The matrix is cut into tiles of
// 8 rows. Each row of a tile belongs to four lanes, of which each has a run of neighbours. A lane's
// elements go through the tiles downwards first. B is held as its transpose.
template <int _Rows, int _Columns, int _Run> struct __spread {
  static constexpr int __run = _Run, __count = _Rows * _Columns / 32;
  static constexpr int __down = _Rows / 8;

  // The row of tiles that an element is in, and its place among the lane's elements of that row.
  static __OFFLOAD_DEVICE constexpr int __band(int __i) { return __i / _Run % __down; }
  static __OFFLOAD_DEVICE constexpr int __place(int __i) {
    return __i / _Run / __down * _Run + __i % _Run;
  }
  static __OFFLOAD_DEVICE constexpr int __index(int __band, int __place) {
    return (__place / _Run * __down + __band) * _Run + __place % _Run;
  }

  // Where this lane's element is in memory.
  static __OFFLOAD_DEVICE size_t __offset(int __i, unsigned __stride, bool __is_by_rows) {
    unsigned __lane = __gpu_lane_id() % 32, __row = __band(__i) * 8 + __lane / 4;
    unsigned __column = (__place(__i) / _Run * 4 + __lane % 4) * _Run + __i % _Run;
    return __is_by_rows ? size_t(__row) * __stride + __column : size_t(__column) * __stride + __row;
  }
};

template <class _Use, int _M, int _N, int _K, class _T, class _Layout = void> class fragment {
  static constexpr bool __is_sum = __is_same(_Use, accumulator);
  static constexpr bool __is_half = __is_same(_T, __half), __is_double = __is_same(_T, double);
  static constexpr bool __is_deep = _K == 16 && _M * _N == 256 && _M >= 8 && _N >= 8;
  static constexpr bool __is_shallow = _K == 8 && _M == 16 && _N == 16;
  static_assert(__is_double ? _M == 8 && _N == 8 && _K == 4
                : __is_sum  ? (__is_same(_T, float) && (__is_deep || __is_shallow)) ||
                                  ((__is_half || __is_same(_T, int)) && __is_deep)
                : __is_same(_T, precision::tf32)
                    ? __is_shallow
                    : __is_deep && (__is_half || __is_same(_T, __nv_bfloat16) ||
                                    __is_same(_T, signed char) || __is_same(_T, unsigned char)),
                "wmma has no fragment of this shape and type");
  static_assert(__is_sum == __is_same(_Layout, void),
                "matrix_a and matrix_b need a layout, and an accumulator has none");

public:
  typedef _T element_type;
  typedef typename __element<_T>::__stored storage_element_type;
  typedef __spread<__is_same(_Use, matrix_b) ? _N : _M, __is_sum ? _N : _K,
                   __is_sum ? 2 : (3 + sizeof(storage_element_type)) / sizeof(storage_element_type)>
      __shape;

  // As on a GPU, a factor of halves repeats its elements until it has 16.
  enum { num_elements = __is_half && !__is_sum ? 16 : __shape::__count };
  enum { num_storage_elements = num_elements };
  storage_element_type x[num_storage_elements];
};

template <class _Fragment>
__OFFLOAD_DEVICE void fill_fragment(_Fragment &__fragment,
                                    const typename _Fragment::storage_element_type &__value) {
#pragma unroll
  for (int __i = 0; __i < _Fragment::num_elements; ++__i)
    __fragment.x[__i] = __value;
}

// All lanes of a warp make each call together. That lets the CPU device use <gpuintrin.h>'s
// operations, which cost far less to compile than those for lanes that may be at different calls.
#ifdef __OFFLOAD_CPU__
__OFFLOAD_DEVICE void __meet() { __gpu_sync_lane(~0u); }
template <class _T> __OFFLOAD_DEVICE _T __from_lane(_T __value, unsigned __lane) {
  return __OFFLOAD_BITS(_T, __offload_read_u32(~0u, __OFFLOAD_BITS(unsigned, __value), __lane));
}
__OFFLOAD_DEVICE double __from_lane(double __value, unsigned __lane) {
  return __offload_read_f64(~0u, __value, __lane);
}
#else
__OFFLOAD_DEVICE void __meet() { __syncwarp(__offload::__whole_warp); }
template <class _T> __OFFLOAD_DEVICE _T __from_lane(_T __value, unsigned __lane) {
  return __shfl_sync(__offload::__whole_warp, __value, __lane, 32);
}
#endif

template <class _Fragment, class _T>
__OFFLOAD_DEVICE void __load(_Fragment &__fragment, const _T *__matrix, unsigned __stride,
                             bool __is_by_rows) {
  typedef typename _Fragment::__shape _Shape;
  __meet();
#pragma unroll
  for (int __i = 0; __i < _Shape::__count; ++__i) {
    const _T *__from = __matrix + _Shape::__offset(__i, __stride, __is_by_rows);
    if (sizeof(_T) >= 4 || !__is_by_rows) {
      __fragment.x[__i] = *__from;
    } else {
      // A run of small elements is one aligned word, which every target loads faster.
      typedef unsigned __attribute__((may_alias)) _Word;
      const int __within = __i % _Shape::__run;
      typename __offload::__unit<sizeof(_T)>::__type __low =
          *(const _Word *)(__from - __within) >> (8 * sizeof(_T) * __within % 32);
      __fragment.x[__i] = __OFFLOAD_BITS(_T, __low);
    }
  }
#pragma unroll
  for (int __i = _Shape::__count; __i < _Fragment::num_elements; ++__i)
    __fragment.x[__i] = __fragment.x[__i - _Shape::__count];
  __meet();
}

template <class _Use, int _M, int _N, int _K, class _T, class _Layout>
__OFFLOAD_DEVICE void load_matrix_sync(fragment<_Use, _M, _N, _K, _T, _Layout> &__fragment,
                                       const typename __element<_T>::__stored *__matrix,
                                       unsigned __stride) {
  static_assert(!__is_same(_Use, accumulator), "an accumulator is loaded with a layout");
  __load(__fragment, __matrix, __stride,
         __is_same(_Use, matrix_a) == __is_same(_Layout, row_major));
}
template <int _M, int _N, int _K, class _T>
__OFFLOAD_DEVICE void load_matrix_sync(fragment<accumulator, _M, _N, _K, _T> &__fragment,
                                       const _T *__matrix, unsigned __stride, layout_t __layout) {
  __load(__fragment, __matrix, __stride, __layout == mem_row_major);
}
template <int _M, int _N, int _K, class _T>
__OFFLOAD_DEVICE void store_matrix_sync(_T *__matrix,
                                        const fragment<accumulator, _M, _N, _K, _T> &__fragment,
                                        unsigned __stride, layout_t __layout) {
  typedef typename fragment<accumulator, _M, _N, _K, _T>::__shape _Shape;
  __meet();
#pragma unroll
  for (int __i = 0; __i < _Shape::__count; ++__i)
    __matrix[_Shape::__offset(__i, __stride, __layout == mem_row_major)] = __fragment.x[__i];
  __meet();
}

// Adds the sum of the products to an element of C. Saturation leaves the result finite.
template <class _C> __OFFLOAD_DEVICE int __finish(int __products, int __start, bool __saturates) {
  return __saturates ? __builtin_elementwise_add_sat(__products, __start)
                     : int(unsigned(__products) + unsigned(__start));
}
template <class _C, class _T>
__OFFLOAD_DEVICE _T __finish(_T __products, _T __start, bool __saturates) {
  const _T __most = sizeof(_C) == 2 ? 65504 : sizeof(_C) == 4 ? __FLT_MAX__ : __DBL_MAX__;
  _T __sum = __products + __start;
  return !__saturates ? __sum : __sum != __sum ? 0 : ::min(::max(__sum, -__most), __most);
}

// D = A * B + C, where D and C may be the same.
template <int _M, int _N, int _K, class _T, class _LayoutA, class _LayoutB, class _C, class _D>
__OFFLOAD_DEVICE void mma_sync(fragment<accumulator, _M, _N, _K, _D> &__d,
                               const fragment<matrix_a, _M, _N, _K, _T, _LayoutA> &__a,
                               const fragment<matrix_b, _M, _N, _K, _T, _LayoutB> &__b,
                               const fragment<accumulator, _M, _N, _K, _C> &__c,
                               bool __saturates = false) {
  typedef typename fragment<matrix_a, _M, _N, _K, _T, _LayoutA>::__shape _ShapeA;
  typedef typename fragment<matrix_b, _M, _N, _K, _T, _LayoutB>::__shape _ShapeB;
  typedef typename fragment<accumulator, _M, _N, _K, _C>::__shape _ShapeC;
  typedef typename __element<_T>::__sum _Sum;
  static_assert(__is_same(_Sum, typename __element<_C>::__sum) &&
                    __is_same(_Sum, typename __element<_D>::__sum),
                "these accumulators are not for factors of this type");

  _Sum __left[_ShapeA::__count], __right[_ShapeB::__count], __sums[_ShapeC::__count] = {};
#pragma unroll
  for (int __i = 0; __i < _ShapeA::__count; ++__i)
    __left[__i] = __element<_T>::__widen(__a.x[__i]);
#pragma unroll
  for (int __i = 0; __i < _ShapeB::__count; ++__i)
    __right[__i] = __element<_T>::__widen(__b.x[__i]);

  // A row of A and a column of B are each spread over four lanes, in the same way. Each round takes
  // what the first of the four has, of the rows and the columns that this lane needs, and moves the
  // other parts down by a lane. Thus no shuffle depends on the round, and on the CPU device each is
  // a permutation of registers.
  const unsigned __lane = __gpu_lane_id() % 32, __first = __lane / 4 * 4;
  const unsigned __next = __first + (__lane + 1) % 4;
#pragma nounroll
  for (int __round = 0; __round < 4; ++__round) {
    _Sum __rows[_ShapeA::__count], __columns[2][_ShapeB::__count];
#pragma unroll
    for (int __i = 0; __i < _ShapeA::__count; ++__i) {
      __rows[__i] = __from_lane(__left[__i], __first);
      __left[__i] = __from_lane(__left[__i], __next);
    }
#pragma unroll
    for (int __i = 0; __i < _ShapeB::__count; ++__i) {
      __columns[0][__i] = __from_lane(__right[__i], __lane % 4 * 8);
      __columns[1][__i] = __from_lane(__right[__i], __lane % 4 * 8 + 4);
      __right[__i] = __from_lane(__right[__i], __next);
    }
#pragma unroll
    for (int __k = 0; __k < _K / 4; ++__k)
#pragma unroll
      for (int __i = 0; __i < _ShapeC::__count; ++__i)
        __sums[__i] += __rows[_ShapeA::__index(_ShapeC::__band(__i), __k)] *
                       __columns[__i % 2][_ShapeB::__index(_ShapeC::__place(__i) / 2, __k)];
  }
#pragma unroll
  for (int __i = 0; __i < _ShapeC::__count; ++__i)
    __d.x[__i] = __element<_D>::__narrow(
        __finish<_D>(__sums[__i], __element<_C>::__widen(__c.x[__i]), __saturates));
}

} // namespace wmma
} // namespace nvcuda

#endif
