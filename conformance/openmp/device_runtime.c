// Regions that need a GPU's OpenMP runtime: teams, reductions, generic mode and globals.
//
// The device's side is built against LLVM 19's runtime, and its PTX runs on the CUDA simulator.

#include "harness.h"

enum { Count = 10000 };

#pragma omp declare target
int Counter = 5;
const int Primes[] = {2, 3, 5, 7};
static int fibonacci(int N) { return N < 2 ? N : fibonacci(N - 1) + fibonacci(N - 2); }

// Its parallel region is only known when it is called.
static __attribute__((noinline)) int countThreads(int Wanted) {
  int Seen = 0;
#pragma omp parallel num_threads(Wanted)
#pragma omp atomic
  ++Seen;
  return Seen;
}
#pragma omp end declare target

TEST(teamsShareALoop) {
  static float Values[Count];
  for (int Index = 0; Index < Count; ++Index)
    Values[Index] = (float)Index;
#pragma omp target teams distribute parallel for map(Values)
  for (int Index = 0; Index < Count; ++Index) {
    ON_DEVICE();
    Values[Index] = 2 * Values[Index] + 1;
  }
  for (int Index = 0; Index < Count; ++Index)
    CHECK_EQ(Values[Index], 2 * Index + 1);
}

TEST(teamsAndThreadsKnowTheirNumbers) {
  int Seen[3][64] = {{0}};
#pragma omp target teams num_teams(3) thread_limit(64) map(Seen)
#pragma omp parallel
  Seen[omp_get_team_num()][omp_get_thread_num()] =
      1000 * omp_get_num_teams() + omp_get_num_threads() + omp_get_device_num();
  for (int Index = 0; Index < 3 * 64; ++Index)
    CHECK_EQ(Seen[Index / 64][Index % 64], 3064 + omp_get_default_device());
}

TEST(reductionsSpanTeams) {
  for (int Teams = 1; Teams < 200; Teams *= 13) {
    long Sum = 7;
    int Largest = 0;
    double Halves = 0;
#pragma omp target teams distribute parallel for num_teams(Teams) reduction(+ : Sum, Halves)       \
    reduction(max : Largest)
    for (int Index = 0; Index < Count; ++Index) {
      ON_DEVICE();
      Sum += Index;
      Halves += 0.5;
      Largest = Index * 7 % 1001 > Largest ? Index * 7 % 1001 : Largest;
    }
    CHECK_EQ(Sum, 7 + (long)Count * (Count - 1) / 2);
    CHECK_EQ(Halves, Count / 2);
    CHECK_EQ(Largest, 994);
  }
}

// One thread runs the region, and wakes the others of its team for each parallel part.
TEST(genericModeAlternatesSerialAndParallelParts) {
  int Totals[4] = {0}, Threads[2] = {0};
#pragma omp target teams distribute num_teams(2) thread_limit(64) map(Totals, Threads)
  for (int Row = 0; Row < 4; ++Row) {
    ON_DEVICE();
    int Shared[100], Step = Row + 1, Total = 0;
#pragma omp parallel for
    for (int Index = 0; Index < 100; ++Index)
      Shared[Index] = Index * Step;
    Step = fibonacci(Row + 5);
#pragma omp parallel for reduction(+ : Total)
    for (int Index = 0; Index < 100; ++Index)
      Total += Shared[99 - Index] + Step;
    Totals[Row] = Total;
    if (Row < 2)
      Threads[Row] = countThreads(32 << Row);
  }
  const int Steps[] = {5, 8, 13, 21};
  for (int Row = 0; Row < 4; ++Row)
    CHECK_EQ(Totals[Row], 4950 * (Row + 1) + 100 * Steps[Row]);
  CHECK(Threads[0] == 32 && Threads[1] == 64);
}

TEST(threadsOfATeamSynchronise) {
  int Plain = 0, Once = 0, Dynamic = 0;
#pragma omp target parallel num_threads(96) map(Plain, Once, Dynamic)
  {
    ON_DEVICE();
#pragma omp atomic
    Plain += omp_get_thread_num();
#pragma omp barrier
#pragma omp single
    Once += Plain;
#pragma omp for schedule(dynamic, 3) reduction(+ : Dynamic)
    for (int Index = 0; Index < 500; ++Index)
      Dynamic += Index;
  }
  CHECK(Plain == 95 * 48 && Once == Plain);
  CHECK_EQ(Dynamic, 499 * 250);
}

TEST(declaredVariablesLiveOnTheDevice) {
#pragma omp target teams distribute parallel for
  for (int Index = 0; Index < 400; ++Index) {
    ON_DEVICE();
#pragma omp atomic
    Counter += Primes[Index % 4];
  }
  CHECK_EQ(Counter, 5);
#pragma omp target update from(Counter)
  CHECK_EQ(Counter, 1705);
  Counter = -3;
#pragma omp target update to(Counter)
  int Seen = 0;
#pragma omp target map(from : Seen)
  Seen = Counter;
  CHECK_EQ(Seen, -3);
}
