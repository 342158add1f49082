// Times the cheapest constructs, and prints a line of `nanoseconds name` for each case.

#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

enum { Words = 1024, LiveMappings = 10000, Batch = 2000, Batches = 25 };

typedef int Arrays[4][Words];

static void emptyRegion(Arrays Data) {
  (void)Data;
#pragma omp target
  ON_DEVICE();
}

static void fourArrays(Arrays Data) {
  int *A = Data[0], *B = Data[1], *C = Data[2], *D = Data[3];
#pragma omp target map(A[0 : Words], B[0 : Words], C[0 : Words], D[0 : Words])
  A[0] = (ON_DEVICE(), B[0] + C[0] + D[0]);
}

static void enterAndExit(Arrays Data) {
#pragma omp target enter data map(to : Data[0][0 : Words])
#pragma omp target exit data map(from : Data[0][0 : Words])
}

static void update(Arrays Data) {
#pragma omp target update to(Data[0][0 : Words])
}

static int compare(const void *Left, const void *Right) {
  return (*(const double *)Left > *(const double *)Right) -
         (*(const double *)Left < *(const double *)Right);
}

/// The median over batches, each of which lasts until every thread has done its operations.
static double measure(void (*Operation)(Arrays), int Threads) {
  double Times[Batches];
#pragma omp parallel num_threads(Threads) if (Threads > 1)
  {
    int (*Data)[Words] = calloc(1, sizeof(Arrays));
    CHECK(Data && omp_get_num_threads() == Threads);
    for (int I = 0; I < 4; ++I) {
#pragma omp target enter data map(to : Data[I][0 : Words]) if (Operation != enterAndExit)
    }
    for (int Round = 0; Round < Batches; ++Round) {
#pragma omp barrier
      double Start = omp_get_wtime();
      for (int I = 0; I < Batch; ++I)
        Operation(Data);
#pragma omp barrier
#pragma omp master
      Times[Round] = (omp_get_wtime() - Start) * 1e9 / Batch;
    }
    for (int I = 0; I < 4; ++I) {
#pragma omp target exit data map(delete : Data[I][0 : Words])
    }
    free(Data);
  }
  qsort(Times, Batches, sizeof *Times, compare);
  return Times[Batches / 2];
}

static void measureAll(const char *Setting, int Threads) {
  printf("%.1f empty region%s\n", measure(emptyRegion, Threads), Setting);
  printf("%.1f region with four present arrays%s\n", measure(fourArrays, Threads), Setting);
  printf("%.1f enter and exit of 4 KiB%s\n", measure(enterAndExit, Threads), Setting);
  printf("%.1f update of 4 KiB%s\n", measure(update, Threads), Setting);
}

SCENARIO(printTimes) {
  measureAll("", 1);
  measureAll(", two threads", 2);
  static int Others[LiveMappings][16];
  for (int I = 0; I < LiveMappings; ++I) {
#pragma omp target enter data map(alloc : Others[I][0 : 16])
  }
  measureAll(", 10,000 live mappings", 1);
}
