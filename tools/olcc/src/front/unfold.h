// The marks that keep clang from folding an operator: `value << count` becomes
// `value << __offload_shift() << count`, and `a / b` becomes `a * __offload_one() / b`.
// clang does not fold a call unless the language needs a constant.

#ifdef __cplusplus
constexpr int __offload_one() { return 1; }

// nvcc takes a wide shift in a constant expression, so the result is worked out here.
struct __offload_shift {};

template <class T> struct __offload_shifted {
  static constexpr unsigned __width = 8 * sizeof(T);
  T __value;

  template <class Count> static constexpr unsigned long long __effective(Count __count) {
#ifdef __OFFLOAD_SHIFT_COUNTS_WRAP
    return static_cast<unsigned long long>(__count) % __width;
#else
    return static_cast<unsigned long long>(static_cast<T>(__count));
#endif
  }
  template <class Count> constexpr T operator<<(Count __count) const {
    return __effective(__count) < __width ? __value << __effective(__count) : 0;
  }
  template <class Count> constexpr T operator>>(Count __count) const {
    return __effective(__count) < __width ? __value >> __effective(__count)
                                          : __value >> (__width - 1) >> 1;
  }
};

template <class T>
constexpr auto operator<<(T __value, __offload_shift) -> __offload_shifted<decltype(+__value)> {
  return {+__value};
}
#else
static inline int __offload_one(void) { return 1; }
static inline int __offload_shift(void) { return 0; }
#endif
