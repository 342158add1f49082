// The order between streams, events and host functions.

#include "harness.h"

CASE(theLegacyStreamComesAfterBlockingOnes) {
  int *Number = upload({0});
  for (cudaStream_t Other : {newStream(), cudaStreamPerThread}) {
    Gate Held(Other);
    append<<<1, 1, 0, Other>>>(Number, 1);
    GIVES(cudaErrorNotReady, cudaStreamQuery(nullptr));
    append<<<1, 1>>>(Number, 2);
    dawdle();
  }
  EXPECT(download(Number) == Ints{1212});
}

CASE(blockingStreamsComeAfterTheLegacyOne) {
  int *Number = upload({0});
  cudaStream_t First = newStream(), Second = newStream();
  Gate Held(First);
  append<<<1, 1, 0, First>>>(Number, 1);
  OK(cudaStreamDestroy(First));
  append<<<1, 1, 0, cudaStreamLegacy>>>(Number, 2);
  append<<<1, 1, 0, Second>>>(Number, 3);
  dawdle();
  Held.open();
  OK(cudaStreamSynchronize(Second));
  EXPECT(download(Number) == Ints{123});
}

CASE(otherStreamsRunBesideOneThatIsHeld) {
  int *Number = upload({0});
  cudaStream_t Free = newStream(cudaStreamNonBlocking), Blocking = newStream();
  unsigned Flags;
  OK(cudaStreamGetFlags(Free, &Flags));
  EXPECT(Flags == cudaStreamNonBlocking);
  for (auto [Stopped, Running] : {std::pair{cudaStreamLegacy, Free},
                                  {Free, cudaStreamLegacy},
                                  {cudaStreamPerThread, Blocking}}) {
    Gate Held(Stopped);
    append<<<1, 1, 0, Running>>>(Number, 1);
    OK(cudaStreamSynchronize(Running));
    GIVES(cudaErrorNotReady, cudaStreamQuery(Stopped));
    OK(cudaGetLastError());
  }
  EXPECT(download(Number) == Ints{111});
}

CASE(waitsForTheLegacyStreamAndTheDeviceCoverOthers) {
  EXPECT(waitsFor(newStream(), [] { OK(cudaStreamSynchronize(nullptr)); }));
  EXPECT(waitsFor(newStream(cudaStreamNonBlocking), [] { OK(cudaDeviceSynchronize()); }));
  OK(cudaStreamQuery(nullptr));
}

CASE(aPriorityIsWithinTheRange) {
  int Least, Greatest, Priority;
  cudaStream_t Stream;
  OK(cudaDeviceGetStreamPriorityRange(&Least, &Greatest));
  OK(cudaStreamCreateWithPriority(&Stream, cudaStreamDefault, -1000));
  OK(cudaStreamGetPriority(Stream, &Priority));
  EXPECT(Priority == Greatest && Greatest <= Least);
  GIVES(cudaErrorInvalidValue, cudaStreamCreateWithFlags(&Stream, 2));
}

CASE(aWaitTakesTheEventAsItWasThen) {
  int *Number = upload({0});
  cudaStream_t First = newStream(), Second = newStream(), Idle = newStream();
  cudaEvent_t Event = newEvent(cudaEventDisableTiming);
  // One that was never recorded is complete.
  OK(cudaEventQuery(Event));
  OK(cudaStreamWaitEvent(Second, Event));
  Gate Held(First);
  append<<<1, 1, 0, First>>>(Number, 1);
  OK(cudaEventRecord(Event, First));
  GIVES(cudaErrorNotReady, cudaEventQuery(Event));
  OK(cudaStreamWaitEvent(Second, Event));
  append<<<1, 1, 0, Second>>>(Number, 2);
  OK(cudaEventRecord(Event, Idle));
  OK(cudaEventSynchronize(Event));
  OK(cudaEventDestroy(Event));
  dawdle();
  Held.open();
  EXPECT(download(Number) == Ints{12});
}

CASE(timeIsBetweenTwoCompleteEvents) {
  cudaEvent_t Start = newEvent(), End = newEvent(), Untimed = newEvent(cudaEventDisableTiming);
  float Time = -1;
  GIVES(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&Time, Start, End));
  OK(cudaEventRecord(Start));
  OK(cudaEventSynchronize(Start));
  Gate Held(nullptr);
  OK(cudaEventRecord(Untimed));
  OK(cudaEventRecord(End));
  GIVES(cudaErrorNotReady, cudaEventElapsedTime(&Time, Start, End));
  dawdle();
  Held.open();
  OK(cudaEventSynchronize(End));
  GIVES(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&Time, Start, Untimed));
  OK(cudaEventElapsedTime(&Time, Start, End));
  EXPECT(Time >= 15);
}

CASE(hostFunctionsRunInOrder) {
  static cudaStream_t Stream = newStream();
  int *Number;
  OK(cudaMallocHost(&Number, sizeof(int)));
  *Number = 0;
  append<<<1, 1, 0, Stream>>>(Number, 1);
  OK(cudaLaunchHostFunc(Stream, [](void *It) { *static_cast<int *>(It) *= 2; }, Number));
  append<<<1, 1, 0, Stream>>>(Number, 3);
  auto callback = [](cudaStream_t Own, cudaError_t Status, void *It) {
    *static_cast<int *>(It) += Own == Stream && Status == cudaSuccess ? 100 : 0;
  };
  OK(cudaStreamAddCallback(Stream, callback, Number, 0));
  OK(cudaStreamSynchronize(Stream));
  EXPECT(*Number == 123);
}

// With no atomics, the count is right only if no two launches overlap.
static __global__ void slowIncrement(volatile int *Count) {
  for (int Step = 0; Step < 100; ++Step)
    *Count = *Count + 1;
}

CASE(manyThreadsShareTheLegacyStream) {
  int *Count = upload({0});
  std::vector<std::thread> Threads;
  for (int Index = 0; Index < 4; ++Index)
    Threads.emplace_back([=] {
      // One thread's blocking streams are ordered only through the legacy stream.
      for (int Round = 0; Round < 50; ++Round) {
        cudaStream_t Own = newStream();
        slowIncrement<<<1, 1, 0, Index == 0 ? Own : nullptr>>>(Count);
        OK(cudaEventRecord(newEvent()));
        OK(cudaStreamDestroy(Own));
      }
    });
  for (std::thread &Thread : Threads)
    Thread.join();
  EXPECT(download(Count) == Ints{20000});
}

CASE(aStreamHasAnIdADeviceAndAttributes) {
  cudaStream_t First = newStream(), Second = newStream();
  unsigned long long Ids[3];
  OK(cudaStreamGetId(First, &Ids[0]));
  OK(cudaStreamGetId(Second, &Ids[1]));
  OK(cudaStreamGetId(First, &Ids[2]));
  EXPECT(Ids[0] != Ids[1] && Ids[0] == Ids[2]);
  int Device = -1;
  OK(cudaStreamGetDevice(First, &Device));
  EXPECT(Device == 0);

  cudaStreamAttrValue Set = {}, Read = {};
  Set.accessPolicyWindow.hitRatio = 0.5f;
  OK(cudaStreamSetAttribute(First, cudaStreamAttributeAccessPolicyWindow, &Set));
  OK(cudaStreamCopyAttributes(Second, First));
  OK(cudaStreamGetAttribute(Second, cudaStreamAttributeAccessPolicyWindow, &Read));
  EXPECT(Read.accessPolicyWindow.hitRatio == 0.5f);
}
