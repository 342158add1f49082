// The device memory routines, and sharing memory with liboffload's own calls.

#include "harness.h"

#include <offload/OffloadAPI.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

void *llvm_omp_target_alloc_host(size_t, int);
void *llvm_omp_target_alloc_shared(size_t, int);
void *llvm_omp_target_alloc_device(size_t, int);
void llvm_omp_target_free_host(void *, int);
void llvm_omp_target_free_shared(void *, int);
void llvm_omp_target_free_device(void *, int);
void *llvm_omp_target_lock_mem(void *, size_t, int);
void llvm_omp_target_unlock_mem(void *, int);

#define HOST omp_get_initial_device()

SCENARIO(copyAroundTwoDevices) {
  char Text[9] = "abcdefgh", Back[9] = "........";
  char *First = omp_target_alloc(8, 0), *Second = omp_target_alloc(8, 1);
  char *Own = omp_target_alloc(8, HOST);
  CHECK_EQ(omp_target_memcpy(First, Text, 8, 0, 0, 0, HOST), 0);
  CHECK(omp_target_memset(First + 2, 'x', 2, 0) == First + 2);
  CHECK_EQ(omp_target_memcpy(Second, First, 6, 2, 1, 1, 0), 0);
#pragma omp target is_device_ptr(Second) device(1)
  Second[7] = (ON_DEVICE(), (char)'!');
  CHECK_EQ(omp_target_memcpy(Own, Second, 6, 0, 2, HOST, 1), 0);
  CHECK(omp_target_memset(Own, 'y', 1, HOST) == Own);
  CHECK_EQ(omp_target_memcpy(Back, Own, 6, 1, 0, -1, HOST), 0);
  CHECK(strcmp(Back, ".yxxef!.") == 0);
  omp_target_free(First, 0);
  omp_target_free(Second, 1);
  omp_target_free(Own, HOST);
  omp_target_free(NULL, 0);

  const char *Uids[] = {omp_get_uid_from_device(0), omp_get_uid_from_device(1),
                        omp_get_uid_from_device(HOST)};
  for (int Device = 0; Device < 3; ++Device)
    CHECK_EQ(omp_get_device_from_uid(Uids[Device]), Device);
  CHECK(!omp_get_uid_from_device(3) && omp_get_device_from_uid("nothing") == omp_invalid_device);
  CHECK_EQ(omp_get_device_num(), HOST);
}

TEST(memoryMovesBetweenAnyDevices) {
  CHECK(!*RUN(copyAroundTwoDevices, 0, "OFFLOAD_CPU_DEVICES=2"));
}

SCENARIO(misuseRoutines) {
  char Bytes[16] = {0}, *Small = omp_target_alloc(8, 0);
  const size_t Two[] = {2}, Three[] = {3}, Four[] = {4};
  CHECK(!omp_target_alloc(0, 0) && !omp_target_alloc(8, 7) && !omp_target_alloc(SIZE_MAX / 2, 0));
  CHECK_EQ(omp_target_memcpy(NULL, NULL, 0, 0, 0, 0, HOST), 0);
  CHECK(omp_target_memcpy(Small, NULL, 8, 0, 0, 0, HOST) != 0);
  CHECK(omp_target_memcpy(Small, Bytes, 9, 0, 0, 0, HOST) != 0);
  CHECK(omp_target_memcpy(Small, Bytes, 8, 0, 0, 0, 7) != 0);
  CHECK(omp_target_memcpy_async(Small, Bytes, 8, 0, 0, 0, HOST, 1, NULL) != 0);
  CHECK(omp_target_memcpy_rect(Small, Bytes, 1, 1, Two, Three, Two, Four, Four, 0, HOST) != 0);
  CHECK(!omp_target_memset(Small, 0, 9, 0) && !omp_target_is_present(Bytes, 7));
  CHECK(omp_target_disassociate_ptr(Bytes, 0) != 0);
  CHECK(omp_target_associate_ptr(Bytes, Small, 8, 0, HOST) != 0);
  omp_target_free(Small, 0);
  omp_target_free(Small, 0);
}

TEST(aMisusedRoutineFailsAndSaysWhy) {
  const char *Said = RUN(misuseRoutines, 0, "OMP_TARGET_OFFLOAD=default");
  CHECK_SAYS(Said, "omp_target_alloc: there is no device 7");
  CHECK_SAYS(Said, "omp_target_memcpy: src is null");
  CHECK_SAYS(Said, "2 elements from 3 do not fit dimension 0 of dst, which has 4");
  CHECK_SAYS(Said, "omp_target_free: ");
}

TEST(anOffsetCannotLeaveItsAllocation) {
  char Bytes[64] = {0}, *Small = omp_target_alloc(16, 0);
  const size_t Offsets[] = {9, 16, 4096, 1UL << 32}, Eight[] = {8}, Zero[] = {0};
  const size_t Huge[] = {1UL << 33};
  for (const size_t *At = Offsets; At < Offsets + 4; ++At) {
    CHECK(omp_target_memcpy(Small, Bytes, 8, *At, 0, 0, HOST) != 0);
    CHECK(omp_target_memcpy(Bytes, Small, 8, 0, *At, HOST, 0) != 0);
    CHECK(omp_target_memcpy_async(Small, Bytes, 8, *At, 0, 0, HOST, 0, NULL) != 0);
    CHECK(omp_target_memcpy_rect(Small, Bytes, 1, 1, Eight, At, Zero, Huge, Eight, 0, HOST) != 0);
    CHECK(omp_target_associate_ptr(Bytes, Small, 8, *At, 0) != 0);
  }
  CHECK(!omp_target_memset_async(Small, 0, 17, 0, 0, NULL));
  CHECK_EQ(omp_target_memcpy(Small, Bytes, 8, 8, 0, 0, HOST), 0);
  CHECK_EQ(omp_target_memcpy_rect(Small, Bytes, 1, 1, Eight, Eight, Zero, Huge, Eight, 0, HOST), 0);
}

// The device's pointer for a section lies before its copy, and here in other copies.
TEST(anOffsetLeadsFromAPointerToItsSection) {
  enum { Count = 32, Gap = 256 };
  static char Bytes[Count * Gap];
  for (int Start = Gap; Start < Count * Gap; Start += Gap) {
    char *Pointer = Bytes, Value = 7;
#pragma omp target enter data map(to : Pointer[Start : 1])
    char *Copy = omp_get_mapped_ptr(Bytes + Start, 0);
    CHECK_EQ(omp_target_memcpy(Copy - Start, &Value, 1, Start, 0, 0, HOST), 0);
#pragma omp target update from(Pointer[Start : 1])
    CHECK_EQ(Bytes[Start], 7);
  }
}

TEST(aBoxOfAnyRankIsCopied) {
  enum { Count = 3 * 4 * 5 * 6 };
  const size_t Large[] = {3, 4, 5, 6}, Volume[] = {2, 2, 3, 4}, From[] = {1, 2, 1, 2};
  const size_t Padded[] = {2, 3, 4, 4}, Origin[] = {0, 0, 0, 0}, To[] = {0, 1, 2, 0};
  int Source[Count], Back[Count] = {0}, *Device = omp_target_alloc(sizeof(int[2][3][4][4]), 0);
  for (int I = 0; I < Count; ++I)
    Source[I] = I;
  CHECK(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, 0, HOST) >= 4);
  CHECK(
      !omp_target_memcpy_rect(Device, Source, 4, 4, Volume, Origin, From, Padded, Large, 0, HOST));
  CHECK(!omp_target_memcpy_rect_async(Back, Device, 4, 4, Volume, To, Origin, Large, Padded, HOST,
                                      0, 0, NULL));
#pragma omp taskwait
  for (int I = 0; I < Count; ++I) {
    int A = I / 120, B = I / 30 % 4 - 1, C = I / 6 % 5 - 2, D = I % 6;
    bool IsInside = A < 2 && B >= 0 && B < 2 && C >= 0 && D < 4;
    CHECK_EQ(Back[I], IsInside ? (A + 1) * 120 + (B + 2) * 30 + (C + 1) * 6 + D + 2 : 0);
  }
}

TEST(asynchronousRoutinesWaitForTheirDependences) {
  int Value = 0, Back[2] = {0}, Go = 0, *Device = omp_target_alloc(sizeof Back, 0);
  omp_depend_t Order;
#pragma omp depobj(Order) depend(inout : Value)
  // The first task ends only once all the calls have returned.
#pragma omp target nowait depend(out : Value) map(from : Value) firstprivate(Device)               \
    has_device_addr(Go)
  {
    ON_DEVICE();
    while (!__atomic_load_n(&Go, __ATOMIC_ACQUIRE))
      usleep(100);
    Value = Device[0] = Device[1] = 42;
  }
  CHECK(omp_target_memset_async(Device, 1, sizeof Back, 0, 1, &Order) == Device);
  CHECK_EQ(omp_target_memcpy_async(Device, &Value, 4, 4, 0, 0, HOST, 1, &Order), 0);
  CHECK_EQ(omp_target_memcpy_async(Back, Device, 8, 0, 0, HOST, 0, 1, &Order), 0);
  __atomic_store_n(&Go, 1, __ATOMIC_RELEASE);
#pragma omp taskwait depend(in : Value)
  CHECK(Back[0] == 0x01010101 && Back[1] == 42);
}

TEST(anAssociationIsPresentUntilItIsUndone) {
  int A[4] = {1, 2, 3, 4}, *Storage = omp_target_alloc(32, 0);
  CHECK_EQ(omp_target_associate_ptr(A, Storage, sizeof A, 8, 0), 0);
  CHECK_EQ(omp_target_associate_ptr(A, Storage, sizeof A, 8, 0), 0);
  CHECK_EQ(omp_target_associate_ptr(A, Storage, 4, 8, 0), 0);
  CHECK(omp_target_associate_ptr(A, Storage, sizeof A, 0, 0) != 0);
  CHECK(omp_get_mapped_ptr(A + 1, 0) == Storage + 3 && omp_get_mapped_ptr(A, HOST) == A);
#pragma omp target update to(A)
#pragma omp target map(A)
  A[1] += (ON_DEVICE(), Storage != NULL);
#pragma omp target exit data map(delete : A)
  CHECK(A[1] == 2 && IS_PRESENT(A + 3) && !IS_PRESENT(A + 4));
#pragma omp target update from(A)
#pragma omp target data map(ompx_hold, alloc : A)
  CHECK(omp_target_disassociate_ptr(A, 0) != 0);
  CHECK(A[1] == 3 && omp_target_disassociate_ptr(A, 0) == 0 && !omp_get_mapped_ptr(A, 0));
#pragma omp target data map(A)
  CHECK(omp_target_disassociate_ptr(A, 0) != 0);
}

TEST(sharedMemoryIsUsedFromBothSides) {
  char *Shared = llvm_omp_target_alloc_shared(64, 0), *Pinned = llvm_omp_target_alloc_host(8, 0);
  char *Device = llvm_omp_target_alloc_device(8, 0);
  memset(Shared, 'a', 64);
  CHECK(omp_target_is_accessible(Shared, 64, 0) && omp_target_is_accessible(Shared + 60, 4, 0));
  CHECK(!omp_target_is_accessible(Shared + 60, 5, 0) && omp_target_is_accessible(Pinned, 8, 0));
  CHECK(!omp_target_is_accessible(NULL, 1, 0) && omp_target_is_accessible(&Shared, 8, HOST));
  CHECK(omp_target_memcpy(Pinned, Shared, 8, 4096, 0, HOST, 0) != 0);
  CHECK(omp_target_memset(Shared + 8, 'b', 8, 0));
  CHECK_EQ(omp_target_memcpy(Shared + 16, Shared, 4, 4, 14, 0, HOST), 0);
#pragma omp target is_device_ptr(Shared, Pinned, Device)
  Pinned[0] = Device[0] = (ON_DEVICE(), Shared[63] = Shared[20]);
  CHECK(memcmp(Shared + 15, "baaaabbaaa", 10) == 0 && Shared[63] == 'b' && Pinned[0] == 'b');
  llvm_omp_target_free_shared(Shared, 0);
  llvm_omp_target_free_host(Pinned, 0);
  llvm_omp_target_free_device(Device, 0);
  CHECK(!omp_target_is_accessible(Shared, 1, 0));
}

TEST(libompsAllocatorsAndPausesReachTheDevice) {
  int *Shared = omp_alloc(16, llvm_omp_target_shared_mem_alloc), Plain[4], Kept = 3;
  CHECK(omp_target_is_accessible(Shared, 16, 0));
  omp_free(Shared, llvm_omp_target_shared_mem_alloc);
  CHECK(llvm_omp_target_lock_mem(Plain, sizeof Plain, 0) == Plain);
  CHECK(omp_target_is_accessible(Plain, sizeof Plain, 0));
  llvm_omp_target_unlock_mem(Plain, 0);
#pragma omp target enter data map(to : Kept)
  CHECK(omp_pause_resource(omp_pause_soft, 0) == 0 && IS_PRESENT(&Kept));
  CHECK(omp_pause_resource(omp_pause_soft, 7) != 0);
}

TEST(olCallsShareDevicesAndAllocations) {
  int *FromOpenMP = omp_target_alloc(12, 0), *FromOl = NULL, Seven = 7, Back = 0;
  ol_device_handle_t Device = NULL;
  size_t Size = 0;
  CHECK(!olInit() && !olGetMemInfo(FromOpenMP, OL_MEM_INFO_DEVICE, sizeof(void *), &Device));
  CHECK(!olGetMemInfo(FromOpenMP, OL_MEM_INFO_SIZE, sizeof Size, &Size) && Size == 12);
  CHECK(!olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 8, (void **)&FromOl));
  CHECK(!olMemFill(NULL, FromOpenMP, sizeof Seven, &Seven, 12));
  CHECK(!olShutDown());
#pragma omp target is_device_ptr(FromOpenMP, FromOl)
  FromOl[1] = (ON_DEVICE(), FromOpenMP[2] * 6);
  CHECK(omp_target_memcpy(&Back, FromOl, 4, 0, 4, HOST, 0) == 0 && Back == 42);
  CHECK(!olMemFree(FromOpenMP));
  omp_target_free(FromOl, 0);
  CHECK(olGetMemInfo(FromOl, OL_MEM_INFO_SIZE, sizeof Size, &Size));
}
