// Shows which elements an update has moved.

#pragma once

#include "harness.h"

#include <signal.h>
#include <string.h>

/// Gives the device a copy in which each element is its index, and zeroes the original.
static inline void enterNumbered(int *Elements, int Count) {
  for (int I = 0; I < Count; ++I)
    Elements[I] = I;
#pragma omp target enter data map(always, to : Elements[0 : Count])
  memset(Elements, 0, Count * sizeof(int));
}

/// Checks that just the elements in `Moved`, which ends with 0, have come back, and zeroes them.
static inline void checkMoved(int *Elements, int Count, const int *Moved) {
  for (int I = 0; I < Count; ++I)
    CHECK_EQ(Elements[I], I > 0 && I == *Moved ? *Moved++ : 0);
  CHECK_EQ(*Moved, 0);
  memset(Elements, 0, Count * sizeof(int));
}
#define CHECK_MOVED(Object, ...)                                                                   \
  checkMoved((int *)&(Object), sizeof(Object) / (sizeof(int)), (const int[]){__VA_ARGS__, 0})
