// Memory that other libraries and processes have a part in: aligned, adopted, exported and
// imported.

#include "fixture.hpp"

#include "cts-support/src/lib.rs.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace cts;
using Sharing = ExtensionTest;

constexpr auto Exported = OLX_EXTERNAL_MEMORY_EXPORTED;

TEST_F(Sharing, AllocationsCanHaveAnyAlignment) {
  for (auto Kind : {OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_MANAGED})
    for (size_t Alignment : {1, 256, 512, 4096, 1 << 22}) {
      void *Memory = nullptr;
      ASSERT_OL(olxMemAllocAligned(Device, Kind, 400, Alignment, &Memory));
      EXPECT_EQ(reinterpret_cast<uintptr_t>(Memory) % std::max<size_t>(Alignment, 256), 0u);
      EXPECT_EQ(info<size_t>(Memory, OL_MEM_INFO_SIZE), 400u);
      EXPECT_OL(olMemFill(nullptr, Memory, 4, Words{7}.data(), 400));
      EXPECT_EQ(download(static_cast<uint32_t *>(Memory), 100), Words(100, 7));
      EXPECT_OL(olMemFree(Memory));
    }
  void *Memory = nullptr;
  auto Kind = OL_ALLOC_TYPE_DEVICE;
  for (size_t Alignment : {0, 3, 768})
    EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemAllocAligned(Device, Kind, 8, Alignment, &Memory),
                    "power of two");
  EXPECT_OL_ERROR(OUT_OF_RESOURCES, olxMemAllocAligned(Device, Kind, 8, size_t{1} << 63, &Memory),
                  "Size");
}

TEST_F(Sharing, RegistrationPinsOnlyWhenAsked) {
  Words Data(4096, 2);
  void *Seen = nullptr;
  bool Reached = false, IsGpu = Type == OL_DEVICE_TYPE_GPU;
  ASSERT_OL(olxMemRegister(Device, Data.data(), 4096 * 4, 0, &Seen));
  EXPECT_EQ(Seen, Data.data());
  EXPECT_OL(olxMemIsAccessible(Device, Seen, 4, &Reached));
  EXPECT_EQ(Reached, !IsGpu);
  EXPECT_OL(olMemFill(Queue, Seen, 4, Words{3}.data(), 8));
  if (Device != Host)
    EXPECT_OL_ERROR(INVALID_SIZE, olMemFill(Queue, &Data[4095], 4, Words{3}.data(), 8),
                    "past the end");
  ASSERT_OL(olSyncQueue(Queue));

  ASSERT_OL(olxMemRegister(Device, &Data[1], 8, OLX_MEMORY_REGISTER_FLAG_LOCK_MEMORY, &Seen));
  run("basic", "step", shape(1, 2), StepArguments{static_cast<uint32_t *>(Seen), 2, 1});
  EXPECT_EQ(Words(Data.begin(), Data.begin() + 4), (Words{3, 10, 7, 2}));
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemRegister(Device, &Data[4095], 8, 0, &Seen), "overlaps");
  EXPECT_OL_ERROR(INVALID_ENUMERATION, olxMemRegister(Device, Data.data(), 8, 4, &Seen), "Flags");
  EXPECT_OL_ERROR(INVALID_ENUMERATION, olxMemUnregister(Device, Data.data(), 4), "Flags");
  EXPECT_OL(olxMemUnregister(Device, Data.data(), 0));
  EXPECT_OL(olxMemUnregister(Device, Data.data(), OLX_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY));
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemUnregister(Device, Data.data(), 0), "no range");
}

// native.cpp does the same with a driver's allocations.
TEST_F(Sharing, AdoptedMemoryIsKnownUntilItIsDisowned) {
  ol_device_handle_t Owner = Type == OL_DEVICE_TYPE_GPU ? Host : Device;
  auto *Data = static_cast<uint32_t *>(
      mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_OL(olxMemAdopt(Owner, OL_ALLOC_TYPE_MANAGED, Data, 400));
  EXPECT_EQ(info<void *>(Data + 99, OL_MEM_INFO_BASE), Data);
  EXPECT_EQ(info<size_t>(Data, OL_MEM_INFO_SIZE), 400u);
  EXPECT_EQ(info<ol_alloc_type_t>(Data, OL_MEM_INFO_TYPE), OL_ALLOC_TYPE_MANAGED);
  EXPECT_OL(olMemFill(Queue, Data, 4, Words{5}.data(), 400));
  EXPECT_OL_ERROR(INVALID_SIZE, olxMemcpy(Queue, Data + 99, Data, 8), "adopted range of 400 bytes");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemFree(Data), "olxMemDisown");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemAdopt(Owner, OL_ALLOC_TYPE_HOST, Data + 99, 8),
                  "overlaps");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemDisown(Data + 1), "start");
  EXPECT_OL(olxMemDisown(Data));
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemDisown(Data), "start");
  size_t Size = 0;
  EXPECT_OL_ERROR(NOT_FOUND, olGetMemInfoSize(Data, OL_MEM_INFO_SIZE, &Size), "Ptr");
  ASSERT_OL(olSyncQueue(Queue));

  // Neither giving it up nor the shutdown frees it.
  ASSERT_OL(olxMemAdopt(Owner, OL_ALLOC_TYPE_HOST, Data, 8192));
  shutDown();
  EXPECT_EQ(Words(Data + 98, Data + 102), (Words{5, 5, 0, 0}));
  munmap(Data, 8192);
}

TEST_F(Sharing, OnlySomeoneElsesMemoryIsAdopted) {
  auto Kind = OL_ALLOC_TYPE_DEVICE;
  void *Unusable = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *Ours = allocate<char>(64);
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemAdopt(Device, Kind, Unusable, 4096), "Ptr");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemAdopt(Device, Kind, Ours + 8, 8), "Ptr");
  EXPECT_OL_ERROR(INVALID_SIZE, olxMemAdopt(Device, Kind, Unusable, ~size_t{0}), "address space");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemDisown(Ours), "adopted");
  munmap(Unusable, 4096);
}

TEST_F(Sharing, AnImportIsTheSameMemoryAndOutlivesItsExport) {
  void *Original = nullptr, *Imported = nullptr;
  int Descriptor = -1;
  size_t Size = 0;
  ASSERT_OL(olxMemAllocExportable(Device, 400, &Original));
  ASSERT_OL(olxMemExport(Original, &Descriptor, &Size));
  EXPECT_GE(Size, 400u);
  EXPECT_EQ(fcntl(Descriptor, F_GETFD), FD_CLOEXEC);
  ASSERT_OL(olxMemImport(Device, Exported, Descriptor, 400, &Imported));
  EXPECT_EQ(close(Descriptor), 0);
  EXPECT_NE(Imported, Original);
  EXPECT_EQ(info<size_t>(Imported, OL_MEM_INFO_SIZE), 400u);

  ASSERT_OL(olMemFill(nullptr, Original, 4, Words{2}.data(), 400));
  run("basic", "step", shape(4, 32), StepArguments{static_cast<uint32_t *>(Imported), 100, 1});
  EXPECT_EQ(download(static_cast<uint32_t *>(Original), 100), Words(100, 7));
  EXPECT_OL(olMemFree(Original));
  EXPECT_EQ(download(static_cast<uint32_t *>(Imported), 100), Words(100, 7));
  EXPECT_OL(olMemFree(Imported));
}

TEST_F(Sharing, LeavesNoDescriptorOpen) {
  size_t Before = 0;
  for (int Round = 0; Round < 10; ++Round) {
    void *Original = nullptr, *Imported = nullptr;
    int Descriptor = -1;
    ASSERT_OL(olxMemAllocExportable(Device, 4096, &Original));
    ASSERT_OL(olxMemExport(Original, &Descriptor, nullptr));
    ASSERT_OL(olxMemImport(Device, Exported, Descriptor, 4096, &Imported));
    close(Descriptor);
    ASSERT_OL(olMemFree(Imported));
    ASSERT_OL(olMemFree(Original));
    Before = Round == 0 ? process_usage().descriptors : Before;
  }
  EXPECT_EQ(process_usage().descriptors, Before);
}

TEST_F(Sharing, BadDescriptorsAndSizesAreRefused) {
  void *Original = nullptr, *Imported = nullptr;
  int Descriptor = -1, Pipe[2];
  size_t Size = 0;
  EXPECT_OL_ERROR(OUT_OF_RESOURCES, olxMemAllocExportable(Device, size_t{1} << 60, &Original),
                  "Size");
  ASSERT_OL(olxMemAllocExportable(Device, 4096, &Original));
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemExport(allocate<char>(8), &Descriptor, nullptr),
                  "olxMemAllocExportable");
  EXPECT_OL_ERROR(INVALID_ARGUMENT,
                  olxMemExport(static_cast<char *>(Original) + 1, &Descriptor, nullptr), "start");
  ASSERT_OL(olxMemExport(Original, &Descriptor, &Size));
  for (size_t TooLarge : {Size + 1, Size * 16, ~size_t{0}})
    EXPECT_OL_ERROR(INVALID_SIZE, olxMemImport(Device, Exported, Descriptor, TooLarge, &Imported),
                    "Size");
  EXPECT_OL_ERROR(UNSUPPORTED,
                  olxMemImport(Host, OLX_EXTERNAL_MEMORY_OPAQUE_FD, Descriptor, 8, &Imported),
                  "Vulkan");
  ASSERT_EQ(pipe(Pipe), 0);
  EXPECT_EQ(close(Descriptor), 0);
  for (int Bad : {-1, Descriptor, Pipe[0]})
    EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemImport(Device, Exported, Bad, 4096, &Imported),
                    "Descriptor");
  EXPECT_EQ(close(Pipe[0]) | close(Pipe[1]), 0);
  EXPECT_EQ(Imported, nullptr);
}
