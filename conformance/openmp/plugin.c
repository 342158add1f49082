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

// The program's own regions use these.
#pragma omp begin declare target
int Gain = 1;
int amplify(int Value) { return Value * Gain; }
#pragma omp end declare target

void setGain(int Value) {
#pragma omp target
  Gain = (ON_DEVICE(), Value);
}

int Table[2];
#pragma omp declare target link(Table)

int readTable(void) {
  int Value = 0;
#pragma omp target map(Table, Value)
  Value = (ON_DEVICE(), Table[1]);
  return Value;
}
