// The data environment: counts, modifiers, structs, pointers, and globals.

#include "harness.h"

#include <stdint.h>
#include <stdlib.h>

/// The device's value of a mapped `int`, read without mapping anything.
static int deviceValue(const int *Host) {
  int Value = 0, Device = omp_get_default_device();
  const void *Copy = omp_get_mapped_ptr(Host, Device);
  CHECK(Copy && Copy != Host);
  CHECK_EQ(omp_target_memcpy(&Value, Copy, sizeof Value, 0, 0, omp_get_initial_device(), Device),
           0);
  return Value;
}

TEST(eachMapTypeMovesItsOwnWay) {
  int To = 1, From = 2, Both = 3, Alloc = 4;
#pragma omp target map(to : To) map(from : From) map(tofrom : Both) map(alloc : Alloc)
  {
    ON_DEVICE();
    From = To + Both;
    To = Both = Alloc = 9;
  }
  CHECK(To == 1 && From == 4 && Both == 9 && Alloc == 4);
  CHECK(!IS_PRESENT(&To) && !IS_PRESENT(&From) && !IS_PRESENT(&Both) && !IS_PRESENT(&Alloc));
}

TEST(onlyTheFirstAndLastReferenceCopy) {
  int X = 1;
#pragma omp target enter data map(to : X)
  X = 2;
#pragma omp target enter data map(to : X)
#pragma omp target map(X)
  {
    ON_DEVICE();
    X += 10;
  }
#pragma omp target exit data map(from : X)
  CHECK(X == 2 && IS_PRESENT(&X));
#pragma omp target exit data map(from : X)
  CHECK(X == 11 && !IS_PRESENT(&X));
  X = 3;
#pragma omp target exit data map(from : X)
#pragma omp target update from(X)
  CHECK_EQ(X, 3);
}

TEST(alwaysCopiesAndDeleteRemoves) {
  int X = 1;
#pragma omp target enter data map(to : X)
#pragma omp target enter data map(alloc : X)
  X = 5;
#pragma omp target map(always, present, tofrom : X)
  {
    ON_DEVICE();
    ++X;
  }
  CHECK(X == 6 && IS_PRESENT(&X));
#pragma omp target exit data map(delete : X)
  CHECK(!IS_PRESENT(&X));
}

TEST(aHoldOutlastsDelete) {
  int X = 1;
#pragma omp target data map(ompx_hold, tofrom : X)
  {
#pragma omp target enter data map(to : X)
#pragma omp target exit data map(delete : X)
#pragma omp target exit data map(from : X)
#pragma omp target map(present, alloc : X)
    {
      ON_DEVICE();
      X = 7;
    }
    CHECK_EQ(X, 1);
  }
  CHECK(X == 7 && !IS_PRESENT(&X));
}

TEST(aConstructCountsItsStorageOnce) {
  int A[4] = {1, 2, 3, 4}, *P = A, *Q = A;
#pragma omp target map(from : P[0 : 4]) map(to : Q[0 : 4])
  {
    ON_DEVICE();
    P[1] = Q[2];
  }
  CHECK(A[0] == 1 && A[1] == 3 && A[3] == 4);
#pragma omp target enter data map(to : P[0 : 4], Q[1 : 2])
#pragma omp target exit data map(release : A)
  CHECK(!IS_PRESENT(A));
}

TEST(aPointerFindsTheSectionThatItIsTheBaseOf) {
  int A[8] = {0}, Other = 0, *Base = A, *Inside = A + 5, *Unmapped = &Other, *Null = NULL;
  uintptr_t Seen[2];
#pragma omp target data map(Base[4 : 3])
#pragma omp target map(from : Seen)
  {
    ON_DEVICE();
    Base[4] = 1;
    *Inside = 2;
    Seen[0] = (uintptr_t)Unmapped;
    Seen[1] = (uintptr_t)Null;
  }
  CHECK(A[4] == 1 && A[5] == 2 && Seen[0] == (uintptr_t)&Other && Seen[1] == 0);
}

TEST(anImplicitMapUsesThePartThatIsPresent) {
  int A[8] = {0};
#pragma omp target data map(A[2 : 3])
#pragma omp target
  {
    ON_DEVICE();
    A[3] = 5;
  }
  CHECK(A[3] == 5 && !IS_PRESENT(A + 3));
}

TEST(copiesAreAlignedAsTheirOriginals) {
  static struct {
    char Tag;
    int First;
    _Alignas(1024) double Wide;
  } S;
  static _Alignas(64) char Bytes[64];
  uintptr_t Misaligned = 1;
#pragma omp target map(S.First, S.Wide, Bytes[3 : 9]) map(from : Misaligned)
  {
    ON_DEVICE();
    volatile uintptr_t Wide = (uintptr_t)&S.Wide, Array = (uintptr_t)Bytes;
    Misaligned = Wide % 1024 + Array % 64;
  }
  CHECK_EQ(Misaligned, 0);
}

struct Node {
  int Before, Value;
  int *Data;
  struct Node *Next;
};

TEST(membersShareOneCount) {
  struct Node S = {1, 2, NULL, NULL};
#pragma omp target enter data map(to : S.Before, S.Value)
  S.Value = 9;
#pragma omp target map(S.Value)
  {
    ON_DEVICE();
    S.Value *= 10;
  }
  CHECK(S.Value == 9 && !IS_PRESENT(&S.Next));
#pragma omp target exit data map(from : S.Value) map(release : S.Before)
  CHECK(S.Value == 20 && !IS_PRESENT(&S.Before));
}

TEST(eachSideKeepsItsOwnAttachedPointers) {
  int Data[4] = {1, 2, 3, 4};
  struct Node Second = {0, 0, Data, NULL}, First = {0, 1, NULL, &Second};
#pragma omp target data map(First, First.Next[0 : 1], First.Next->Data[1 : 2])
  {
    First.Value = 10;
#pragma omp target update to(First)
#pragma omp target
    {
      ON_DEVICE();
      First.Next->Data[2] += First.Value++;
    }
#pragma omp target update from(First)
    CHECK(First.Value == 11 && First.Next == &Second && Data[2] == 3);
  }
  CHECK(First.Next == &Second && Second.Data == Data && Data[2] == 13);
  CHECK(!IS_PRESENT(&First) && !IS_PRESENT(&Second) && !IS_PRESENT(Data + 1));
}

TEST(aPointerIsAttachedOnlyWhenOneSideIsNew) {
  int Data[2] = {0};
  struct Node S = {0, 0, Data, NULL};
  uintptr_t Seen = 0;
#pragma omp target enter data map(to : S)
#pragma omp target enter data map(to : Data)
#pragma omp target enter data map(to : S.Data[0 : 2])
#pragma omp target map(from : Seen)
  Seen = (ON_DEVICE(), (uintptr_t)S.Data);
  CHECK(Seen == (uintptr_t)Data);
#pragma omp target exit data map(delete : Data)
#pragma omp target enter data map(to : S.Data[0 : 2])
#pragma omp target map(from : Seen)
  Seen = (ON_DEVICE(), (uintptr_t)S.Data);
  CHECK(Seen == (uintptr_t)omp_get_mapped_ptr(Data, omp_get_default_device()));
}

TEST(firstprivateCopiesAreTheRegionsOwn) {
  int Large[1000] = {[999] = 3}, Sum = 0;
  double Half = 0.5;
  struct Node S = {1, 2, NULL, NULL};
#pragma omp target enter data map(to : S)
  S.Value = 20;
#pragma omp target firstprivate(Large, S, Half) map(from : Sum)
  {
    ON_DEVICE();
    Sum = Large[999] + S.Value + (int)(Half * 200);
    Large[999] = S.Value = 0;
  }
  CHECK(Sum == 123 && Large[999] == 3 && S.Value == 20 && deviceValue(&S.Value) == 2);
}

TEST(aRegionTakesManyArguments) {
  int A = 1, B = 2, C = 3, D = 4, E = 5, F = 6, G = 7, H = 8, I = 9, J = 10, K = 11, L = 12;
  int M = 13, N = 14, O = 15, P = 16, Q = 17, R = 18, Sum = 0;
#pragma omp target map(from : Sum) map(to : A, C, E, G, I, K, M, O, Q)
  Sum = (ON_DEVICE(), A + B + C + D + E + F + G + H + I + J + K + L + M + N + O + P + Q * R);
  CHECK_EQ(Sum, 136 + 17 * 18);
}

TEST(deviceAddressesReachTheProgram) {
  int A[4] = {0}, X = 0, Other = 0, *P = A, *Unmapped = &Other;
  void *const Host[] = {A + 1, &X};
#pragma omp target data map(P[1 : 2], X) use_device_ptr(P, Unmapped) use_device_addr(X)
  {
    CHECK(P + 1 == omp_get_mapped_ptr(Host[0], 0) && &X == omp_get_mapped_ptr(Host[1], 0));
    CHECK(Unmapped == &Other);
#pragma omp target is_device_ptr(P) has_device_addr(X)
    P[1] = X = (ON_DEVICE(), 6);
    CHECK_EQ(A[1], 0);
  }
  CHECK(A[1] == 6 && X == 6);
}

int Global = 5, Linked[2] = {1, 2}, *GlobalPointer;
#pragma omp declare target enter(Global, GlobalPointer) link(Linked)

int readGlobals(void) { return Global * 100 + Linked[1]; }
int onWhichSide(void) { return omp_is_initial_device() ? -1 : Global; }
#pragma omp declare target enter(onWhichSide) indirect

TEST(aDeclaredVariableHasItsOwnValueAndStays) {
  int Seen = 0, Data[2] = {0};
  Global = 6;
  Linked[1] = 7;
  GlobalPointer = Data;
  CHECK(IS_PRESENT(&Global) && !IS_PRESENT(Linked));
#pragma omp target map(Global, Linked, GlobalPointer[0 : 2]) map(from : Seen)
  {
    ON_DEVICE();
    Seen = readGlobals();
    Linked[0] = GlobalPointer[1] = ++Global;
  }
  CHECK(Seen == 507 && Linked[0] == 6 && Data[1] == 6 && !IS_PRESENT(Linked));
  Global = 8;
#pragma omp target exit data map(delete : Global)
  CHECK_EQ(deviceValue(&Global), 6);
#pragma omp target update to(Global)
  CHECK_EQ(deviceValue(&Global), 8);
}

TEST(anIndirectFunctionRunsAsTheDevicesVersion) {
  int (*volatile Chosen)(void) = onWhichSide;
  int (*Function)(void) = Chosen, Seen = 0;
  Global = 6;
#pragma omp target map(from : Seen)
  Seen = (ON_DEVICE(), Function());
  CHECK_EQ(Seen, 5);
  uintptr_t Number = (uintptr_t)Function, Kept = 0;
#pragma omp target firstprivate(Function, Number) map(from : Seen, Kept)
  {
    Seen = (ON_DEVICE(), Function());
    Kept = Number;
  }
  CHECK(Seen == 5 && Kept == Number);
}

SCENARIO(useThreeDevices) {
  CHECK(omp_get_num_devices() == 3 && omp_get_initial_device() == 3);
  int X = 0, Numbers[2];
  for (int Device = 0; Device < 3; ++Device) {
    X = Device * 10;
#pragma omp target enter data map(to : X) device(Device)
#pragma omp target device(Device)
    Global += (ON_DEVICE(), Device);
  }
  for (int Device = 0; Device < 3; ++Device) {
#pragma omp target parallel num_threads(2) device(Device) map(from : Numbers)
    Numbers[omp_get_thread_num()] = (ON_DEVICE(), omp_get_device_num());
#pragma omp target update from(X, Global) device(Device)
    CHECK(X == Device * 10 && Global == 5 + Device);
    CHECK(Numbers[0] == Device && Numbers[1] == Device);
  }
  CHECK_EQ(omp_get_default_device(), 2);
#pragma omp target exit data map(delete : X)
  CHECK(omp_target_is_present(&X, 1) && !omp_target_is_present(&X, 2));
}

TEST(eachDeviceHasItsOwnData) {
  CHECK_EQ(omp_get_num_devices(), 1);
  RUN(useThreeDevices, 0, "OFFLOAD_CPU_DEVICES=3", "OMP_DEFAULT_DEVICE=2");
}

TEST(itemsInTheSameStorageComeInAnyOrder) {
  int A[10] = {0}, *P = A + 2, *Q = A + 8;
#pragma omp target map(to : P[0 : 2], Q[0 : 1]) map(tofrom : A)
  P[0] = Q[0] = A[7] = (ON_DEVICE(), 1);
  CHECK(A[2] == 1 && A[7] == 1 && A[8] == 1);
#pragma omp target map(P[0 : 2])
  P[0] = A[7] = (ON_DEVICE(), 2);
  CHECK(A[2] == 2 && A[7] == 2);
#pragma omp target map(Q[0 : 2], P[0 : 7])
  P[0] = Q[1] = (ON_DEVICE(), Q == P + 6 ? 3 : 0);
  CHECK(A[2] == 3 && A[9] == 3 && !IS_PRESENT(P) && !IS_PRESENT(Q));
}
