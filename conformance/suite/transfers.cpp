// Copies and fills.

#include "fixture.hpp"

#include <algorithm>

using namespace cts;
using Copies = DeviceTest;
using Fills = DeviceTest;

// No short stretch of these repeats at a power of two.
static Bytes varied(size_t Size) {
  Bytes Values(Size);
  for (size_t Index = 0; Index < Size; ++Index)
    Values[Index] = static_cast<uint8_t>(Index % 251 + Index / 65521);
  return Values;
}

TEST_F(Copies, MoveExactlyTheBytesAskedFor) {
  for (size_t Size : {1, 7, 4096, (1 << 20) + 13}) {
    Bytes Source = varied(Size + 3), Expected(Size + 10, 0xee);
    uint8_t *First = upload(Source), *Second = upload(Expected);
    ASSERT_OL(olMemcpy(nullptr, Second + 5, Device, First + 3, Device, Size));
    std::copy_n(&Source[3], Size, &Expected[5]);
    EXPECT_TRUE(download(Second, Size + 10) == Expected) << Size;
  }
}

TEST_F(Copies, RunInQueueOrderThroughEveryKindOfMemory) {
  NEEDS_QUEUED_COPIES();
  constexpr size_t Size = 300001;
  Bytes Source(Size), Result(Size);
  Gate Held(Queue);
  // The source must be read when the copy runs, not when it is added.
  enqueue(Queue, [&] { std::copy_n(varied(Size).begin(), Size, Source.begin()); });
  const void *From = Source.data();
  ol_device_handle_t FromDevice = Host;
  for (auto Kind : {OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_MANAGED,
                    OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_DEVICE}) {
    char *To = allocate<char>(Size, Kind);
    ASSERT_OL(olMemcpy(Queue, To, Device, From, FromDevice, Size));
    From = To;
    FromDevice = Device;
  }
  ASSERT_OL(olMemcpy(Queue, Result.data(), Host, From, Device, Size));
  dawdle();
  EXPECT_TRUE(Result == Bytes(Size));
  Held.open();
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_TRUE(Result == varied(Size));
}

TEST_F(Copies, GoBetweenAnyTwoDevicesInAnyQueue) {
  constexpr size_t Size = (5 << 20) + 1;
  Bytes Source = varied(Size);
  uint8_t *Here = upload(Source);
  for (ol_device_handle_t Far : allDevices()) {
    void *There = nullptr;
    ASSERT_OL(olMemAlloc(Far, OL_ALLOC_TYPE_DEVICE, Size, &There));
    for (ol_queue_handle_t In : {Queue, newQueue(Far), ol_queue_handle_t{}}) {
      if (In && Far == Host && Device == Host)
        continue;
      uint8_t *Back = upload(Bytes(Size)), Zero = 0;
      ASSERT_OL(olMemFill(In, There, 1, &Zero, Size));
      ASSERT_OL(olMemcpy(In, There, Far, Here, Device, Size));
      ASSERT_OL(olMemcpy(In, Back, Device, There, Far, Size));
      if (In)
        ASSERT_OL(olSyncQueue(In));
      EXPECT_TRUE(download(Back, Size) == Source) << text(Far, OL_DEVICE_INFO_UID);
      ASSERT_OL(olMemFree(Back));
    }
  }
}

TEST_F(Copies, OfOneAllocationInPiecesEachFindTheirOwn) {
  NEEDS_QUEUED_COPIES();
  Bytes Source = varied(8 * 1000);
  uint8_t *From = upload(Source), *To = upload(Bytes(Source.size()));
  for (size_t Piece : {3, 4, 7, 6, 0, 1, 5, 2})
    ASSERT_OL(olMemcpy(Queue, To + Piece * 1000, Device, From + Piece * 1000, Device, 1000));
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_TRUE(download(To, Source.size()) == Source);
}

TEST_F(Copies, HostToHostTakesNoQueue) {
  NEEDS(level() < 24, "a level before 24");
  int From = 5, To = 0;
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemcpy(Queue, &To, Host, &From, Host, sizeof To), "Queue");
  EXPECT_OL(olMemcpy(nullptr, &To, Host, &From, Host, sizeof To));
  EXPECT_EQ(To, 5);
}

TEST_F(Copies, OfNothingSucceed) {
  uint32_t *Data = upload(Words{1}), Source = 2;
  EXPECT_OL(olMemcpy(nullptr, Data, Device, &Source, Host, 0));
  EXPECT_OL(olMemcpy(nullptr, Data + 1, Device, &Source, Host, 0));
  EXPECT_EQ(word(Data), 1u);
}

TEST_F(Copies, PastTheEndAreRefusedAndWriteNothing) {
  uint8_t *Data = upload(Bytes(100, 1));
  Bytes Local(200, 2);
  EXPECT_OL_ERROR(INVALID_SIZE, olMemcpy(nullptr, Data, Device, Local.data(), Host, 101), "DstPtr");
  EXPECT_OL_ERROR(INVALID_SIZE, olMemcpy(nullptr, Local.data(), Host, Data + 99, Device, 2),
                  "SrcPtr");
  for (size_t Wrapping : {SIZE_MAX, SIZE_MAX - reinterpret_cast<uintptr_t>(Data) + 2})
    EXPECT_OL_ERROR(INVALID_SIZE, olMemcpy(nullptr, Data, Device, Local.data(), Host, Wrapping),
                    "");
  EXPECT_OL_ERROR(INVALID_SIZE, olMemcpy(nullptr, &Local[0], Host, &Local[1], Host, SIZE_MAX), "");
  EXPECT_EQ(download(Data, 100), Bytes(100, 1));
  EXPECT_EQ(Local, Bytes(200, 2));
}

TEST_F(Copies, OfFreedOrUnknownDeviceMemoryAreRefused) {
  NEEDS(Device != Host, "a device that does not accept all host memory");
  char *Freed = allocate<char>(64), Local[64] = {};
  ASSERT_OL(olMemFree(Freed));
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemcpy(Queue, Freed, Device, Local, Host, 64), "DstPtr");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemcpy(Queue, Local, Host, Local + 8, Device, 8), "SrcPtr");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemFill(Queue, Freed, 1, Local, 64), "freed");
  expectUsable();
}

TEST_F(Copies, MayOverlapOnTheCpu) {
  NEEDS_CPU();
  constexpr size_t Size = 2 << 20;
  Bytes Expected = varied(Size);
  uint8_t *Data = upload(Expected);
  ASSERT_OL(olMemcpy(nullptr, Data + 1000, Device, Data, Device, Size - 1000));
  std::copy_backward(Expected.begin(), Expected.end() - 1000, Expected.end());
  EXPECT_TRUE(download(Data, Size) == Expected);
}

TEST_F(Fills, RepeatAnyPatternAtAnyAlignment) {
  for (size_t PatternSize : {1, 2, 3, 4, 8, 12, 1000, 200003})
    for (size_t Offset : {0, 1, 2}) {
      size_t Size = (Offset == 1 ? 400000 / PatternSize + 1 : 3) * PatternSize;
      Bytes Pattern = varied(PatternSize), Expected(Size + 8, 0xee);
      uint8_t *Data = upload(Expected);
      ASSERT_OL(olMemFill(Queue, Data + Offset, PatternSize, Pattern.data(), Size));
      ASSERT_OL(olSyncQueue(Queue));
      for (size_t At = 0; At < Size; At += PatternSize)
        std::copy_n(Pattern.data(), PatternSize, &Expected[Offset + At]);
      EXPECT_TRUE(download(Data, Size + 8) == Expected) << PatternSize << " at " << Offset;
      ASSERT_OL(olMemFree(Data));
    }
}

TEST_F(Fills, CopyThePatternDuringTheCall) {
  for (auto Kind : {OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_MANAGED}) {
    auto *Data = allocate<uint64_t>(100, Kind);
    uint64_t Pattern = 0x0102030405060708;
    Gate Held(Queue);
    ASSERT_OL(olMemFill(Queue, Data, sizeof Pattern, &Pattern, 800));
    Pattern = 0;
    Held.open();
    ASSERT_OL(olSyncQueue(Queue));
    EXPECT_EQ(download(Data, 100), std::vector<uint64_t>(100, 0x0102030405060708));
  }
}

TEST_F(Fills, WithoutAQueueFinishAtOnce) {
  uint32_t *Data = upload(Words(100, 1)), Pattern = 0xa1b2c3d4;
  Gate Unrelated(Queue);
  ASSERT_OL(olMemFill(nullptr, Data, 4, &Pattern, 400));
  EXPECT_EQ(download(Data, 100), Words(100, Pattern));
}

TEST_F(Fills, OfBadSizesAreRefusedAndWriteNothing) {
  uint32_t *Data = upload(Words(4, 1)), Pattern = 2, Local = 0;
  EXPECT_OL(olMemFill(Queue, Data, 4, &Pattern, 0));
  EXPECT_OL_ERROR(INVALID_SIZE, olMemFill(Queue, Data, 4, &Pattern, 6), "multiple");
  EXPECT_OL_ERROR(INVALID_SIZE, olMemFill(Queue, Data, 0, &Pattern, 4), "PatternSize");
  EXPECT_OL_ERROR(INVALID_SIZE, olMemFill(Queue, Data + 1, 4, &Pattern, 16), "past the end");
  EXPECT_OL_ERROR(INVALID_SIZE, olMemFill(Queue, Data, 4, &Pattern, SIZE_MAX - 3), "past the end");
  EXPECT_OL_ERROR(INVALID_SIZE, olMemFill(Queue, Data, SIZE_MAX, &Pattern, SIZE_MAX), "PatternPtr");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemFill(nullptr, &Local, 4, &Pattern, 4), "Ptr");
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(download(Data, 4), Words(4, 1));
}
