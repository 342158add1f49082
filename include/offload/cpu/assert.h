// <assert.h> for kernels. As in C, each inclusion looks at NDEBUG again.

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#include <offload_assert.h>
#define assert(...)                                                                                \
  ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif

#if !defined(__cplusplus) && !defined(static_assert) && __STDC_VERSION__ < 202311L
#define static_assert _Static_assert
#endif
