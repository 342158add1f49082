// A shared object with offload code of its own, whose image imports nothing from libomp.

#include "harness.h"

#include <pthread.h>

__attribute__((visibility("protected"))) int Count = 100;
#pragma omp declare target enter(Count)

/// Adds to the device's count and to the mapped `Value`. Gives the thread that ran the region.
pthread_t addCount(int *Value) {
  pthread_t Thread;
#pragma omp target map(Value[0 : 1]) map(from : Thread)
  {
    ON_DEVICE();
    *Value += ++Count;
    Thread = pthread_self();
  }
  return Thread;
}
