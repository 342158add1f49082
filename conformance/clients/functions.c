// An image of plain functions, as clang makes for OpenMP on a CPU.

#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>

uint64_t Calls;
const uint32_t Limit = 9;
pthread_t Caller;

__attribute__((constructor)) static void start(void) { Calls = 100; }

// Stores the sum of `Count` further words, each times its position.
void weigh(uint64_t *Out, uint64_t Count, ...) {
  va_list Words;
  va_start(Words, Count);
  *Out = 0;
  for (uint64_t Index = 1; Index <= Count; ++Index)
    *Out += Index * va_arg(Words, uint64_t);
  va_end(Words);
  Calls += 1;
  Caller = pthread_self();
}

void third(float *Value) { *Value /= 3; }
