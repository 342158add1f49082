// Sharing queues, events and memory with a library that uses the GPU's driver by itself.

#include "driver.hpp"

#include <thread>

using namespace cts;

class Native : public DeviceTest {
protected:
  static constexpr uint32_t Stored = Driver::Stored;

  void SetUp() override {
    DeviceTest::SetUp();
    NEEDS_EXTENSIONS();
    NEEDS(Type == OL_DEVICE_TYPE_GPU, "a driver");
    if (text(platformOf(Device), OLX_PLATFORM_INFO_RUNTIME_NAME) == "hsa") {
      Foreign = hsaDriver(Device);
    } else {
      Foreign = std::make_unique<CudaDriver>(Device);
      Cuda = static_cast<CudaDriver *>(Foreign.get());
    }
    Step = kernel(load("basic"), "step");
    Data = upload(Words{1, 1});
  }

  void TearDown() override {
    Foreign.reset();
    DeviceTest::TearDown();
  }

  static void *nativeOf(ol_queue_handle_t Ours) {
    void *Theirs = nullptr;
    REQUIRE_OL(olxGetQueueNativeHandle(Ours, &Theirs));
    return Theirs;
  }

  static void *nativeOf(ol_event_handle_t Ours) {
    void *Theirs = nullptr;
    REQUIRE_OL(olxGetEventNativeHandle(Ours, &Theirs));
    return Theirs;
  }

  ol_queue_handle_t wrap(void *Stream, olx_ownership_t Ownership) {
    ol_queue_handle_t Made = nullptr;
    REQUIRE_OL(olxWrapNativeQueue(Device, Stream, Ownership, &Made));
    return Made;
  }

  void step(ol_queue_handle_t In) { launch(In, Step, shape(1, 1), StepArguments{Data, 1, 1}); }

  void setData(uint32_t Value) { REQUIRE_OL(olMemFill(nullptr, Data, 4, &Value, 4)); }

  // Foreign work that stores to `Word` only after a while.
  void storeLate(ol_queue_handle_t In, uint32_t *Word) {
    REQUIRE_OL(olxFlushQueue(In));
    Foreign->pause(nativeOf(In));
    Foreign->store(nativeOf(In), Word);
  }

  // An event of another queue of the device, which completes only after a while.
  ol_event_handle_t lateEvent() {
    ol_queue_handle_t Slow = newQueue();
    Foreign->pause(nativeOf(Slow));
    return newEvent(Slow);
  }

  // Each kind of command must see what foreign work before it has stored.
  void expectCommandsAfterForeignWork(ol_queue_handle_t In) {
    auto *Pinned = allocate<uint32_t>(1, OL_ALLOC_TYPE_HOST);
    uint32_t Pageable = 0, Seven = 7;
    auto after = [&](uint32_t *Word, const std::function<void()> &Command) {
      setData(1);
      *Pinned = Pageable = 0;
      storeLate(In, Word);
      Command();
      REQUIRE_OL(olSyncQueue(In));
    };
    after(Data, [&] { step(In); });
    EXPECT_EQ(word(Data), Stored * 3 + 1);
    after(Data, [&] { REQUIRE_OL(olMemFill(In, Data, 4, &Seven, 4)); });
    EXPECT_EQ(word(Data), 7U);
    after(Data, [&] { REQUIRE_OL(olMemcpy(In, Pinned, Host, Data, Device, 4)); });
    EXPECT_EQ(*Pinned, Stored);
    after(Data, [&] { REQUIRE_OL(olMemcpy(In, &Pageable, Host, Data, Device, 4)); });
    EXPECT_EQ(Pageable, Stored);
    after(Pinned, [&] { REQUIRE_OL(olxMemcpy(In, &Pageable, Pinned, 4)); });
    EXPECT_EQ(Pageable, Stored);
    after(Pinned, [&] { enqueue(In, [&] { Pageable = *Pinned; }); });
    EXPECT_EQ(Pageable, Stored);
  }

  std::unique_ptr<Driver> Foreign;
  // The same, if it is that.
  CudaDriver *Cuda = nullptr;
  ol_symbol_handle_t Step = nullptr;
  uint32_t *Data = nullptr;
};

#define NEEDS_CUDA() NEEDS(Cuda, "CUDA streams")

TEST_F(Native, CommandsComeAfterForeignWork) { expectCommandsAfterForeignWork(Queue); }

TEST_F(Native, WaitsAndEventsComeAfterForeignWork) {
  storeLate(Queue, Data);
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(word(Data), Stored);

  const std::function<void()> Waits[] = {
      [&] { REQUIRE_OL(olSyncEvent(newEvent(Queue))); },
      [&] { REQUIRE_OL(olxSyncDevice(Device)); },
      [&] {
        for (bool Finished = false; !Finished; std::this_thread::yield())
          REQUIRE_OL(olxQueryQueue(Queue, &Finished));
      },
  };
  for (const auto &Wait : Waits) {
    setData(1);
    storeLate(Queue, Data);
    Wait();
    EXPECT_EQ(word(Data), Stored);
  }

  for (ol_queue_handle_t Dependent : {newQueue(), newQueue(Host)}) {
    uint32_t Seen = 0;
    setData(1);
    storeLate(Queue, Data);
    ol_event_handle_t Behind = newEvent(Queue);
    ASSERT_OL(olWaitEvents(Dependent, &Behind, 1));
    enqueue(Dependent, [&] { Seen = word(Data); });
    ASSERT_OL(olSyncQueue(Dependent));
    EXPECT_EQ(Seen, Stored);
  }
}

TEST_F(Native, ForeignWorkComesAfterWhatWasFlushed) {
  Words Large(1 << 18, 5);
  uint32_t *Target = upload(Large);
  const std::function<void(ol_queue_handle_t)> Commands[] = {
      [&](auto In) { launch(In, Step, shape(1, 1), StepArguments{Target, 1, 1}); },
      [&](auto In) { REQUIRE_OL(olMemcpy(In, Target, Device, Data, Device, 4)); },
      [&](auto In) { REQUIRE_OL(olMemcpy(In, Target, Device, Large.data(), Host, 1 << 20)); },
      [&](auto In) {
        enqueue(In, [&] { REQUIRE_OL(olMemFill(nullptr, Target, 4, &Large[0], 4)); });
      },
  };
  ol_queue_handle_t OnHost = newQueue(Host);
  // The handle may be taken before the commands are added, or after the flush.
  for (bool IsEarly : {true, false}) {
    for (bool IsHeld : {true, false}) {
      for (const auto &Command : Commands) {
        ol_queue_handle_t In = newQueue();
        if (IsEarly)
          nativeOf(In);
        if (IsHeld)
          enqueue(OnHost, dawdle);
        ol_event_handle_t Late = IsHeld ? newEvent(OnHost) : lateEvent();
        ASSERT_OL(olWaitEvents(In, &Late, 1));
        Command(In);
        ASSERT_OL(olxFlushQueue(In));
        Foreign->store(nativeOf(In), Target);
        ASSERT_OL(olSyncQueue(In));
        EXPECT_EQ(word(Target), Stored) << IsEarly << IsHeld << &Command - Commands;
        ASSERT_OL(olDestroyQueue(In));
      }
    }
  }
}

TEST_F(Native, ForeignWorkCanWaitForAnEvent) {
  ol_queue_handle_t Theirs = newQueue();
  for (bool IsHeld : {false, true}) {
    ol_event_handle_t Late = lateEvent();
    ASSERT_OL(olWaitEvents(Queue, &Late, 1));
    if (IsHeld)
      enqueue(Queue, dawdle);
    step(Queue);
    ol_event_handle_t Behind = newEvent(Queue);
    Foreign->follow(nativeOf(Theirs), nativeOf(Behind));
    Foreign->store(nativeOf(Theirs), Data);
    ASSERT_OL(olSyncQueue(Theirs));
    EXPECT_TRUE(Foreign->hasCompleted(nativeOf(Behind)));
    ASSERT_OL(olSyncQueue(Queue));
    EXPECT_EQ(word(Data), Stored);
  }
}

TEST_F(Native, EventsHaveAHandleWhateverIsBeforeThem) {
  ol_event_handle_t First = newEvent(Queue);
  ol_queue_handle_t Slow = newQueue();
  storeLate(Slow, Data);
  ol_event_handle_t Others[] = {newEvent(Slow), lateEvent()};
  ASSERT_OL(olWaitEvents(Queue, Others, 2));
  ol_event_handle_t BehindBoth = newEvent(Queue);
  void *Handle = nativeOf(BehindBoth);
  while (!Foreign->hasCompleted(Handle))
    std::this_thread::yield();
  EXPECT_EQ(word(Data), Stored);
  EXPECT_EQ(nativeOf(BehindBoth), Handle);

  ASSERT_OL(olxSyncDevice(Device));
  ASSERT_OL(olDestroyQueue(Queue));
  EXPECT_TRUE(Foreign->hasCompleted(nativeOf(First)));
  EXPECT_EQ(nativeOf(First), nativeOf(First));
}

TEST_F(Native, ReleasesWaitForForeignWork) {
  auto *Pinned = allocate<uint32_t>(1, OL_ALLOC_TYPE_HOST);
  nativeOf(Queue);
  ASSERT_OL(olMemFree(allocate<uint32_t>(1)));
  storeLate(Queue, Data);
  ASSERT_OL(olMemFree(Data));
  uint32_t *Next = upload(Words{1, 1});
  Foreign->store(nativeOf(Queue), Pinned);
  ASSERT_OL(olDestroyQueue(Queue));
  ASSERT_OL(olxSyncDevice(Device));
  EXPECT_EQ(*Pinned, Stored);
  EXPECT_EQ(word(Next), 1U);
}

TEST_F(Native, BothSidesMayAddWorkAtOnce) {
  const size_t Count = rounds(100, 5000);
  void *Theirs = nativeOf(Queue);
  uint32_t Expected = 1;
  inThreads(2, [&](size_t Index) {
    for (size_t Round = 0; Round < Count; ++Round) {
      if (Index == 0) {
        Foreign->store(Theirs, Data + 1);
      } else {
        step(Queue);
        Expected = Expected * 3 + 1;
      }
    }
  });
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(download(Data, 2), (Words{Expected, Stored}));
}

TEST_F(Native, DriverAllocationsCanBeAdoptedAndStayTheirOwners) {
  constexpr size_t Size = 8192;
  for (ol_alloc_type_t Kind : {OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_MANAGED}) {
    auto *Block = static_cast<uint32_t *>(Foreign->allocate(Kind, Size));
    ol_alloc_type_t Wrong =
        Kind == OL_ALLOC_TYPE_DEVICE ? OL_ALLOC_TYPE_HOST : OL_ALLOC_TYPE_DEVICE;
    EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemAdopt(Device, Wrong, Block, Size), "Ptr");
    EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemAdopt(Device, Kind, Block, size_t{1} << 32), "Ptr");

    uint32_t *Part = Block + 64, Two = 2;
    ASSERT_OL(olxMemAdopt(Device, Kind, Part, 400));
    EXPECT_OL_ERROR(INVALID_SIZE, olMemFill(Queue, Part, 4, &Two, 404), "");
    ASSERT_OL(olMemFill(Queue, Part, 4, &Two, 400));
    launch(Queue, Step, shape(4, 32), StepArguments{Part, 100, 1});
    ASSERT_OL(olSyncQueue(Queue));
    EXPECT_EQ(download(Part, 100), Words(100, 7));
    ASSERT_OL(olxMemDisown(Part));

    ASSERT_OL(olxMemAdopt(Device, Kind, Block, Size));
    EXPECT_EQ(word(Part), 7U);
    ASSERT_OL(olxMemDisown(Block));
    Foreign->release(Kind, Block);
  }
}

TEST_F(Native, OnlyOthersDriverAllocationsCanBeAdopted) {
  Words Pageable(100);
  ASSERT_OL(olMemFree(Data));
  for (ol_alloc_type_t Kind : {OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_MANAGED})
    for (void *Wrong : {static_cast<void *>(Data), static_cast<void *>(Pageable.data())})
      EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemAdopt(Device, Kind, Wrong, 4), "Ptr");
}

TEST_F(Native, CopiesTellADriverAllocationByItsAddress) {
  auto *Block = static_cast<uint32_t *>(Foreign->allocate(OL_ALLOC_TYPE_DEVICE, 4096));
  Words Values{4, 5}, Back(2);
  ASSERT_OL(olxMemcpy(Queue, Block, Values.data(), 8));
  ASSERT_OL(olxMemcpy(Queue, Back.data(), Block, 8));
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(Back, Values);
  Foreign->release(OL_ALLOC_TYPE_DEVICE, Block);
}

TEST_F(Native, BorrowedStreamIsOrderedAndOutlivesItsQueue) {
  NEEDS_CUDA();
  void *Stream = Cuda->newStream();
  Foreign->pause(Stream);
  Foreign->store(Stream, Data);
  ol_queue_handle_t Wrapped = wrap(Stream, OLX_OWNERSHIP_BORROWED);
  ASSERT_OL(olSyncQueue(Wrapped));
  EXPECT_EQ(word(Data), Stored);
  EXPECT_EQ(nativeOf(Wrapped), Stream);
  expectCommandsAfterForeignWork(Wrapped);

  storeLate(Wrapped, Data);
  enqueue(Wrapped, dawdle);
  step(Wrapped);
  ol_event_handle_t Behind = newEvent(Wrapped);
  ASSERT_OL(olDestroyQueue(Wrapped));
  EXPECT_EQ(Cuda->call("cuStreamSynchronize", Stream), 0U);
  EXPECT_EQ(Cuda->call("cuStreamDestroy_v2", Stream), 0U);
  ASSERT_OL(olSyncEvent(Behind));
  EXPECT_EQ(word(Data), Stored * 3 + 1);
  expectUsable();
}

// The simulator fails a test in which a stream is destroyed twice or never.
TEST_F(Native, TransferredStreamHasOneOwner) {
  NEEDS_CUDA();
  void *Stream = Cuda->newStream();
  ol_queue_handle_t Owner = wrap(Stream, OLX_OWNERSHIP_TRANSFERRED), Second = nullptr;
  for (void *Owned : {Stream, nativeOf(Queue)})
    EXPECT_OL_ERROR(INVALID_ARGUMENT,
                    olxWrapNativeQueue(Device, Owned, OLX_OWNERSHIP_TRANSFERRED, &Second), "owned");
  Second = wrap(Stream, OLX_OWNERSHIP_BORROWED);
  storeLate(Owner, Data);
  step(Second);
  ASSERT_OL(olSyncQueue(Owner));
  EXPECT_EQ(word(Data), Stored * 3 + 1);
  ASSERT_OL(olDestroyQueue(Second));
  ASSERT_OL(olDestroyQueue(Owner));
  wrap(Cuda->newStream(), OLX_OWNERSHIP_TRANSFERRED);
}

TEST_F(Native, DefaultStreamCanOnlyBeBorrowed) {
  NEEDS_CUDA();
  // NOLINTNEXTLINE(performance-no-int-to-ptr): these are CUDA's names for them.
  void *Legacy = reinterpret_cast<void *>(1), *PerThread = reinterpret_cast<void *>(2);
  ol_queue_handle_t Wrapped = nullptr;
  for (void *Stream : {static_cast<void *>(nullptr), Legacy}) {
    EXPECT_OL_ERROR(INVALID_ARGUMENT,
                    olxWrapNativeQueue(Device, Stream, OLX_OWNERSHIP_TRANSFERRED, &Wrapped),
                    "borrowed");
    Wrapped = wrap(Stream, OLX_OWNERSHIP_BORROWED);
    setData(1);
    storeLate(Wrapped, Data);
    step(Wrapped);
    ASSERT_OL(olSyncQueue(Wrapped));
    EXPECT_EQ(word(Data), Stored * 3 + 1);
  }
  EXPECT_OL_ERROR(INVALID_ARGUMENT,
                  olxWrapNativeQueue(Device, PerThread, OLX_OWNERSHIP_BORROWED, &Wrapped),
                  "each thread");
}

TEST_F(Native, AnotherDevicesStreamOrMemoryIsNotTaken) {
  NEEDS_CUDA();
  NEEDS(Other && platformOf(Other) == platformOf(Device), "a second GPU");
  void *Stream = Cuda->newStream(), *Block = Cuda->allocate(OL_ALLOC_TYPE_DEVICE, 4);
  ol_queue_handle_t Wrapped = nullptr;
  EXPECT_OL_ERROR(INVALID_ARGUMENT,
                  olxWrapNativeQueue(Other, Stream, OLX_OWNERSHIP_TRANSFERRED, &Wrapped),
                  "NativeQueue");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemAdopt(Other, OL_ALLOC_TYPE_DEVICE, Block, 4), "Ptr");
  EXPECT_EQ(Cuda->call("cuStreamDestroy_v2", Stream), 0U);
  Cuda->release(OL_ALLOC_TYPE_DEVICE, Block);
}
