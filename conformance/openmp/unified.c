// `requires unified_shared_memory`, which holds for a whole program.

#include "harness.h"

#include <stdint.h>

#pragma omp requires unified_shared_memory

int Global = 1, Linked = 2;
#pragma omp declare target enter(Global) link(Linked)

TEST(regionsUseTheHostsMemory) {
  int A[2] = {0}, X = 0, *P = A;
  Global = 5;
#pragma omp target map(to : X) map(present, alloc : A)
  {
    ON_DEVICE();
    X = P[1] = A[0] = Global++ + Linked++;
  }
  CHECK(X == 7 && A[0] == 7 && A[1] == 7 && Global == 6 && Linked == 3);
#pragma omp target data map(A) use_device_ptr(P)
  CHECK(P == A && !IS_PRESENT(A) && omp_target_is_accessible(A, sizeof A, 0));
  CHECK(omp_target_memcpy(&X, &Global, 4, 0, 0, 0, omp_get_initial_device()) == 0 && X == 6);
}

TEST(closeMakesARealCopy) {
  int Data[2] = {0};
  struct {
    int First, Second, *Data;
  } S = {1, 2, Data};
#pragma omp target enter data map(close, to : S)
#pragma omp target map(S, S.Data[0 : 2])
  S.First = S.Second = S.Data[1] = (ON_DEVICE(), 9);
  CHECK(S.First == 1 && Data[1] == 9 && IS_PRESENT(&S));
#pragma omp target exit data map(from : S.First)
  CHECK(S.First == 9 && S.Second == 2 && !IS_PRESENT(&S));
#pragma omp target map(close, to : S.First) map(close, tofrom : S.Second)
  S.Second = (ON_DEVICE(), S.First++);
  CHECK(S.First == 9 && S.Second == 9 && !IS_PRESENT(&S));
}

TEST(aPointerToACloseCopyGoesBackToTheOriginal) {
  int Data[2] = {0};
  struct {
    int First, *Data;
  } S = {1, Data};
#pragma omp target data map(close, to : S)
  for (int Round = 1; Round <= 2; ++Round) {
#pragma omp target map(close, tofrom : Global, Linked, S.Data[0 : 2])
    Global = Linked = S.Data[0] = (ON_DEVICE(), 7);
    CHECK(Global == 7 && Linked == 7 && Data[0] == 7);
    Global = Linked = Data[0] = Round;
#pragma omp target map(Linked, S.Data[0 : 2])
    S.Data[1] = (ON_DEVICE(), Global++ + Linked++ + S.Data[0]);
    CHECK(Data[1] == 3 * Round && Global == Round + 1 && Linked == Round + 1);
  }
}
