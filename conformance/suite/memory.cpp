// Allocating, freeing and registering.

#include "fixture.hpp"

#include <algorithm>

using namespace cts;
using Memory = DeviceTest;

constexpr ol_alloc_type_t Kinds[] = {OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_DEVICE,
                                     OL_ALLOC_TYPE_MANAGED};

TEST_F(Memory, AnyInnerAddressDescribesTheAllocation) {
  for (ol_alloc_type_t Kind : Kinds)
    for (size_t Size : {1, 1000, 5 << 20}) {
      char *Base = allocate<char>(Size, Kind);
      EXPECT_EQ(reinterpret_cast<uintptr_t>(Base) % 256, 0u);
      for (char *Inside : {Base, Base + Size / 2, Base + Size - 1}) {
        EXPECT_EQ(info<ol_device_handle_t>(Inside, OL_MEM_INFO_DEVICE), Device);
        EXPECT_EQ(info<void *>(Inside, OL_MEM_INFO_BASE), static_cast<void *>(Base));
        EXPECT_EQ(info<size_t>(Inside, OL_MEM_INFO_SIZE), Size);
        EXPECT_EQ(info<ol_alloc_type_t>(Inside, OL_MEM_INFO_TYPE), Kind);
      }
      EXPECT_OL(olMemFree(Base));
    }
}

TEST_F(Memory, OtherAddressesAreNotFound) {
  char *Live = allocate<char>(100), *Freed = allocate<char>(100);
  ASSERT_OL(olMemFree(Freed));
  size_t Size = 0;
  for (void *Outside : std::initializer_list<void *>{Live + 100, Freed, &Size}) {
    EXPECT_OL_ERROR(NOT_FOUND, olGetMemInfo(Outside, OL_MEM_INFO_SIZE, sizeof Size, &Size), "Ptr");
    EXPECT_OL_ERROR(NOT_FOUND, olGetMemInfoSize(Outside, OL_MEM_INFO_SIZE, &Size), "Ptr");
  }
}

TEST_F(Memory, HostAndKernelsShareHostAndManagedMemory) {
  for (ol_alloc_type_t Kind : {OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_MANAGED}) {
    auto *Data = allocate<uint32_t>(500, Kind);
    std::fill_n(Data, 500, 4);
    run("basic", "step", shape(8, 64), StepArguments{Data, 500, 1});
    EXPECT_EQ(Words(Data, Data + 500), Words(500, 13));
  }
}

TEST_F(Memory, ZeroAndHugeSizesAreRefused) {
  void *Untouched = this;
  for (ol_alloc_type_t Kind : Kinds) {
    EXPECT_OL_ERROR(INVALID_SIZE, olMemAlloc(Device, Kind, 0, &Untouched), "Size");
    for (size_t Huge : {size_t{1} << 50, SIZE_MAX / 2, SIZE_MAX - 100, SIZE_MAX})
      EXPECT_OL_ERROR(OUT_OF_RESOURCES, olMemAlloc(Device, Kind, Huge, &Untouched), "");
  }
  EXPECT_EQ(Untouched, this);
  expectUsable();
}

TEST_F(Memory, BadFreesAreRefusedAndFreeNothing) {
  uint32_t *Data = upload(Words(16, 9));
  int Local = 0;
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemFree(Data + 1), "4 bytes into");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemFree(&Local), "never allocated");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemFree(addressOf(load("globals"), "Counter")), "variable");
  EXPECT_EQ(download(Data, 16), Words(16, 9));
  EXPECT_OL(olMemFree(Data));
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemFree(Data), "freed already");
  expectUsable();
}

TEST_F(Memory, ReusedMemoryKeepsNothingOfItsFormerSelf) {
  const std::vector<char> Source(4096);
  // More are freed at once than the library keeps ready, and each is like one of the round before.
  for (size_t Size : {4096, 3000, 4000, 2049, 10, 16}) {
    std::vector<char *> Live;
    for (size_t Index = 0; Index < 12; ++Index) {
      ol_alloc_type_t Kind = Kinds[(Index + Size) % 3];
      char *Base = allocate<char>(Size, Kind);
      EXPECT_EQ(std::count(Live.begin(), Live.end(), Base), 0);
      EXPECT_EQ(info<size_t>(Base + Size - 1, OL_MEM_INFO_SIZE), Size);
      EXPECT_EQ(info<ol_alloc_type_t>(Base, OL_MEM_INFO_TYPE), Kind);
      EXPECT_OL_ERROR(INVALID_SIZE, olMemcpy(nullptr, Base + 1, Device, Source.data(), Host, Size),
                      "past the end");
      Live.push_back(Base);
    }
    for (char *Base : Live)
      EXPECT_OL(olMemFree(Base));
    for (char *Base : Live) {
      size_t Found = 0;
      EXPECT_OL_ERROR(NOT_FOUND, olGetMemInfo(Base, OL_MEM_INFO_SIZE, sizeof Found, &Found), "Ptr");
      EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemFree(Base), "freed already");
    }
  }
}

TEST_F(Memory, FreedMemoryIsNotReusedWhileWorkIsPending) {
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  // Small blocks would be handed out again, and large ones unmapped.
  for (uint32_t Count : {256u, 1u << 20}) {
    uint32_t *Doomed = upload(Words(Count, 1));
    Gate Held(Queue);
    launch(Queue, Step, shape(Count / 256, 256), StepArguments{Doomed, Count, 0xbad});
    ASSERT_OL(olMemFree(Doomed));
    // A second release must wait too, although the queue has taken no work since the first.
    ASSERT_OL(olMemFree(allocate<char>(1)));
    std::vector<uint32_t *> Fresh(4);
    for (uint32_t *&Each : Fresh)
      EXPECT_NE(Each = upload(Words(Count, 5)), Doomed);
    Held.open();
    ASSERT_OL(olSyncQueue(Queue));
    for (uint32_t *Each : Fresh)
      EXPECT_TRUE(download(Each, Count) == Words(Count, 5));
  }
}

TEST_F(Memory, PendingCopiesStillReadFreedSources) {
  NEEDS_QUEUED_COPIES();
  constexpr size_t Count = 1 << 16;
  uint32_t *Sources[] = {upload(Words(Count, 1)), upload(Words(Count, 2))};
  Words Results[] = {Words(Count), Words(Count)};
  ol_queue_handle_t Gone = newQueue();
  Gate Held(Gone);
  for (int Index : {0, 1})
    ASSERT_OL(olMemcpy(Gone, Results[Index].data(), Host, Sources[Index], Device, Count * 4));
  ol_event_handle_t Done = newEvent(Gone);
  ASSERT_OL(olDestroyQueue(Gone));
  for (uint32_t *Source : Sources) {
    ASSERT_OL(olMemFree(Source));
    upload(Words(Count, 7));
  }
  Held.open();
  ASSERT_OL(olSyncEvent(Done));
  EXPECT_TRUE(Results[0] == Words(Count, 1) && Results[1] == Words(Count, 2));
}

TEST_F(Memory, RegisteredMemoryIsWithinReach) {
  Words Data(1024, 2);
  void *Pinned = nullptr;
  size_t Size = 0;
  ASSERT_OL(olMemRegister(Device, Data.data(), 4096, 0, &Pinned));
  run("basic", "step", shape(4, 256), StepArguments{static_cast<uint32_t *>(Pinned), 1024, 0});
  EXPECT_EQ(Data, Words(1024, 6));
  EXPECT_OL_ERROR(NOT_FOUND, olGetMemInfoSize(Data.data(), OL_MEM_INFO_SIZE, &Size), "Ptr");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemFree(Data.data()), "Address");
  EXPECT_OL(olMemUnregister(Device, Pinned));
}

TEST_F(Memory, RegistrationIsCounted) {
  Bytes Data(8192);
  void *Whole = nullptr, *Part = nullptr;
  ASSERT_OL(olMemRegister(Device, &Data[1000], 4000, 0xffff, &Whole));
  ASSERT_OL(olMemRegister(Device, &Data[1500], 3500, 0, &Part));
  EXPECT_EQ(static_cast<char *>(Part) - static_cast<char *>(Whole), 500);
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemUnregister(Device, &Data[5000]), "no range");
  EXPECT_OL(olMemUnregister(Device, &Data[4999]));
  EXPECT_OL(olMemUnregister(Device, &Data[1000]));
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemUnregister(Device, &Data[1000]), "no range");
}

TEST_F(Memory, BadRegistrationsAreRefused) {
  Bytes Data(8192);
  void *Pinned = nullptr;
  ASSERT_OL(olMemRegister(Device, &Data[1000], 4000, 0, &Pinned));
  for (auto [Start, Size] : {std::pair{0, 1001}, {4999, 2}, {1000, 4001}, {0, 8192}})
    EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemRegister(Device, &Data[Start], Size, 0, &Pinned),
                    "overlaps");
  EXPECT_OL_ERROR(INVALID_SIZE, olMemRegister(Device, &Data[6000], 0, 0, &Pinned), "Size");
  EXPECT_OL_ERROR(INVALID_SIZE, olMemRegister(Device, &Data[6000], SIZE_MAX, 0, &Pinned), "Ptr");
  EXPECT_OL(olMemUnregister(Device, &Data[1000]));
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemUnregister(Device, &Data[1000]), "Ptr");
}

TEST_F(Memory, RegistrationKeepsItsAllocation) {
  NEEDS_CPU();
  constexpr size_t Size = 40 << 20;
  char *Data = allocate<char>(Size);
  void *Pinned = nullptr;
  EXPECT_OL_ERROR(INVALID_SIZE, olMemRegister(Device, Data, Size + 1, 0, &Pinned), "allocation");
  ASSERT_OL(olMemRegister(Device, Data, Size, 0, &Pinned));
  ASSERT_OL(olMemFree(Data));
  EXPECT_OL(olMemFill(nullptr, Data + Size - 4, 1, "x", 4));
  ASSERT_OL(olMemUnregister(Device, Data));
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemFill(nullptr, Data, 1, "x", 4), "freed");
}

TEST_F(Memory, UnmappedMemoryCannotBeRegistered) {
  NEEDS_CPU();
  void *Pinned = nullptr;
  EXPECT_OL_ERROR(INVALID_ARGUMENT,
                  olMemRegister(Device, reinterpret_cast<void *>(64), 8, 0, &Pinned), "mapped");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemRegister(Device, &Pinned, size_t{1} << 40, 0, &Pinned),
                  "mapped");
}

TEST_F(Memory, RangeCanBeRegisteredAgainWhileWorkIsPending) {
  Words Data(1024, 1);
  void *Pinned = nullptr;
  ASSERT_OL(olMemRegister(Device, Data.data(), 4096, 0, &Pinned));
  Gate Held(Queue);
  uint32_t Pattern = 8;
  ASSERT_OL(olMemFill(Queue, Pinned, 4, &Pattern, 4096));
  ASSERT_OL(olMemUnregister(Device, Data.data()));
  ASSERT_OL(olMemRegister(Device, Data.data(), 4096, 0, &Pinned));
  Held.open();
  ASSERT_OL(olSyncQueue(Queue));
  run("basic", "step", shape(4, 256), StepArguments{static_cast<uint32_t *>(Pinned), 1024, 0});
  EXPECT_EQ(Data, Words(1024, 24));
  EXPECT_OL(olMemUnregister(Device, Data.data()));
}

static bool isAccessible(ol_device_handle_t Device, const void *Start, size_t Size) {
  bool Answer = false;
  REQUIRE_OL(olxMemIsAccessible(Device, Start, Size, &Answer));
  return Answer;
}

TEST_F(Memory, IsAccessibleInWholeAndInPartButNotPastItsEnd) {
  NEEDS_EXTENSIONS();
  for (auto Kind : {OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_MANAGED}) {
    SCOPED_TRACE(printed(Kind));
    char *Data = allocate<char>(1000, Kind);
    bool Answer = false;
    EXPECT_TRUE(isAccessible(Device, Data, 1000));
    EXPECT_TRUE(isAccessible(Device, Data + 999, 1));
    EXPECT_FALSE(isAccessible(Device, Data, 1001));
    EXPECT_FALSE(isAccessible(Device, Data + 999, 2));
    EXPECT_FALSE(isAccessible(Device, Data + 1, SIZE_MAX));
    EXPECT_EQ(isAccessible(Host, Data, 1000),
              Kind != OL_ALLOC_TYPE_DEVICE || Type != OL_DEVICE_TYPE_GPU);
    EXPECT_OL_ERROR(INVALID_SIZE, olxMemIsAccessible(Device, Data, 0, &Answer), "Size");
    ASSERT_OL(olMemFree(Data));
    EXPECT_EQ(isAccessible(Device, Data, 1000), Device == Host);
  }
}

TEST_F(Memory, OfTheHostIsAccessibleWhileItIsRegistered) {
  NEEDS_EXTENSIONS();
  Bytes Data(8192);
  void *Pinned = nullptr;
  EXPECT_EQ(isAccessible(Device, Data.data(), 100), Device == Host);
  ASSERT_OL(olMemRegister(Device, Data.data(), 4096, 0, &Pinned));
  EXPECT_TRUE(isAccessible(Device, static_cast<char *>(Pinned) + 96, 4000));
  EXPECT_EQ(isAccessible(Device, Pinned, 4097), Device == Host);
  EXPECT_EQ(isAccessible(Device, Data.data(), 4096), Pinned == Data.data());
  EXPECT_TRUE(isAccessible(Host, Data.data(), 8192));
  ASSERT_OL(olMemUnregister(Device, Data.data()));
  EXPECT_EQ(isAccessible(Device, Pinned, 4096), Device == Host);
}
