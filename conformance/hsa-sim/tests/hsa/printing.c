// The simulator runs a kernel's build for the CPU, whose printf is the CPU device's. So these
// kernels call what olcc turns printf and assert into for an AMD GPU, and their CPU build has its
// source.

#include <gpuintrin.h>
#include <stddef.h>

#ifdef __OFFLOAD_CPU__
#include "../../../../tools/olcc/src/amd/print.c" // NOLINT(bugprone-suspicious-include)
#else
int __offload_print(const char *, const void *, size_t);
void __offload_report_assertion(const char *, const char *, unsigned);
#endif

__gpu_kernel void conversions(void) {
  // The host could not read this later, and it has no end.
  char Own[3] = {'a', 'b', 'c'};
  struct {
    int Whole;
    double Real;
    int Width, Precision;
    const char *Short, *Null;
    int Letter;
    long Long;
    const char *Text;
  } All = {-7, 2.5, 4, 2, Own, NULL, 'x', 1L << 40, "text"};
  int Used = __offload_print("> %d %.2f %%s [%*.*s] %s %c %lld %s %s\n", &All, sizeof All);
  __offload_print("> %d\n", &Used, sizeof Used);
}

__gpu_kernel void count(size_t First, size_t Lines) {
  for (size_t Line = __gpu_thread_id_x(); Line < Lines; Line += __gpu_num_threads_x()) {
    size_t Number = First + Line;
    __offload_print("> %zu\n", &Number, sizeof Number);
  }
}

__gpu_kernel void say(const char *Text) {
  __offload_print("> first\n", NULL, 0);
  __offload_print("> %s\n", (const void *)&Text, sizeof Text);
}

__gpu_kernel void fail(void) {
  __offload_print("> before\n", NULL, 0);
  __offload_report_assertion("i < n", "a.cu", 3);
  __builtin_trap();
}
