// Stream capture, and what it refuses.

#include "graphs.h"

static cudaStreamCaptureStatus statusOf(cudaStream_t Stream) {
  cudaStreamCaptureStatus Status;
  OK(cudaStreamIsCapturing(Stream, &Status));
  return Status;
}

static void follow(cudaStream_t Later, cudaStream_t Earlier) {
  cudaEvent_t Event = newEvent();
  OK(cudaEventRecord(Event, Earlier));
  OK(cudaStreamWaitEvent(Later, Event));
  OK(cudaEventDestroy(Event));
}

CASE(aCaptureForksJoinsAndRunsNothing) {
  int *Number = upload({8, 8}), *Host;
  OK(cudaMallocHost(&Host, 2 * sizeof(int)));
  cudaStream_t Stream = cudaStreamPerThread, Side = newStream(cudaStreamNonBlocking);
  cudaGraph_t Graph = captured(Stream, [&] {
    OK(cudaMemsetAsync(Number, 0, sizeof(int), Stream));
    follow(Side, Stream);
    EXPECT(statusOf(Side) == cudaStreamCaptureStatusActive);
    append<<<1, 1, 0, Stream>>>(Number, 1);
    OK(cudaMemcpyAsync(Number + 1, Host, sizeof(int), cudaMemcpyHostToDevice, Side));
    append<<<1, 1, 0, Side>>>(Number + 1, 2);
    follow(Stream, Side);
    OK(cudaMemcpyAsync(Host, Number, 2 * sizeof(int), cudaMemcpyDeviceToHost, Stream));
    OK(cudaLaunchHostFunc(Stream, [](void *It) { *static_cast<int *>(It) += 4; }, Host));
  });
  EXPECT(statusOf(Side) == cudaStreamCaptureStatusNone && download(Number, 2) == Ints{8, 8});
  EXPECT(nodesOf(Graph).size() == 6 && edgeCount(Graph) == 6);
  cudaGraphExec_t Executable = instantiate(Graph);
  for (int Digit : {3, 7}) {
    Host[0] = Digit;
    OK(cudaGraphLaunch(Executable, Side));
    OK(cudaStreamSynchronize(Side));
    EXPECT(Host[0] == 5 && Host[1] == 10 * Digit + 2);
  }
}

CASE(nodesAreAddedByHandWithinACapture) {
  int *Number = upload({0});
  cudaStream_t Stream = newStream();
  cudaGraph_t Graph = newGraph(), Ongoing, Ended;
  cudaGraphNode_t First = addAppend(Graph, {}, Number, 1);
  OK(cudaStreamBeginCaptureToGraph(Stream, Graph, &First, nullptr, 1, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, Stream>>>(Number, 2);
  cudaStreamCaptureStatus Status;
  const cudaGraphNode_t *Last;
  size_t Count;
  OK(cudaStreamGetCaptureInfo(Stream, &Status, nullptr, &Ongoing, &Last, &Count));
  cudaGraphNode_t Third = addAppend(Ongoing, {Last, Last + Count}, Number, 3);
  OK(cudaStreamUpdateCaptureDependencies(Stream, &Third, 1, cudaStreamSetCaptureDependencies));
  append<<<1, 1, 0, Stream>>>(Number, 4);
  OK(cudaStreamEndCapture(Stream, &Ended));
  EXPECT(Ended == Graph && edgeCount(Graph) == 3 && outcome(instantiate(Graph), Number) == 1234);
}

CASE(externalEventsBecomeNodes) {
  int *Number = upload({0});
  cudaStream_t Stream = newStream(), Outside = newStream();
  cudaEvent_t Before = newEvent(), After = newEvent();
  cudaGraphExec_t Executable = instantiate(captured(Stream, [&] {
    OK(cudaStreamWaitEvent(Stream, Before, cudaEventWaitExternal));
    append<<<1, 1, 0, Stream>>>(Number, 2);
    OK(cudaEventRecordWithFlags(After, Stream, cudaEventRecordExternal));
  }));
  Gate Held(Outside);
  append<<<1, 1, 0, Outside>>>(Number, 1);
  OK(cudaEventRecord(Before, Outside));
  OK(cudaGraphLaunch(Executable, Stream));
  OK(cudaStreamWaitEvent(Outside, After));
  append<<<1, 1, 0, Outside>>>(Number, 3);
  dawdle();
  Held.open();
  EXPECT(download(Number) == Ints{123});
}

CASE(capturedAllocationsShareMemoryInTurn) {
  const size_t Bytes = 32 << 20;
  int *Number = upload({0});
  cudaStream_t Stream = newStream();
  cudaGraphExec_t Executable = instantiate(captured(Stream, [&] {
    for (int Digit = 1; Digit <= 8; ++Digit) {
      int *Scratch;
      OK(cudaMallocAsync(&Scratch, Bytes, Stream));
      OK(cudaMemcpyAsync(Scratch, Number, sizeof(int), cudaMemcpyDefault, Stream));
      append<<<1, 1, 0, Stream>>>(Scratch, Digit);
      OK(cudaMemcpyAsync(Number, Scratch, sizeof(int), cudaMemcpyDefault, Stream));
      OK(cudaFreeAsync(Scratch, Stream));
    }
  }));
  EXPECT(outcome(Executable, Number) == 12345678 && outcome(Executable, Number) == 12345678);
  size_t Reserved;
  OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, &Reserved));
  EXPECT(Reserved >= Bytes && Reserved < 4 * Bytes);
}

// Makes a mistake in a capture, which must give that code and leave the stream usable.
template <class F> static void invalidates(cudaError_t Code, F Mistake) {
  cudaStream_t Stream = newStream();
  OK(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
  OK(cudaLaunchHostFunc(Stream, [](void *) { EXPECT(false); }, nullptr));
  GIVES(Code, Mistake(Stream));
  EXPECT(statusOf(Stream) == cudaStreamCaptureStatusInvalidated);
  GIVES(cudaErrorStreamCaptureInvalidated, cudaLaunchHostFunc(Stream, [](void *) {}, nullptr));
  cudaGraph_t Graph = newGraph();
  GIVES(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(Stream, &Graph));
  EXPECT(Graph == nullptr);
  OK(cudaStreamSynchronize(Stream));
}

CASE(whatNoNodeCanDoInvalidatesACapture) {
  int *Number = upload({0});
  cudaEvent_t Real = newEvent(), Captured = newEvent();
  OK(cudaEventRecord(Real));
  const cudaError_t Unsupported = cudaErrorStreamCaptureUnsupported;
  invalidates(Unsupported, cudaStreamSynchronize);
  invalidates(Unsupported, cudaStreamQuery);
  invalidates(Unsupported, [](auto) { return cudaDeviceSynchronize(); });
  invalidates(Unsupported, [&](auto) { return cudaFree(Number); });
  invalidates(cudaErrorStreamCaptureImplicit, [&](auto) { return cudaMemset(Number, 0, 4); });
  invalidates(cudaErrorStreamCaptureIsolation,
              [&](auto It) { return cudaStreamWaitEvent(It, Real); });
  invalidates(cudaErrorCapturedEvent, [&](cudaStream_t Stream) {
    OK(cudaEventRecord(Captured, Stream));
    return cudaEventSynchronize(Captured);
  });
  invalidates(cudaErrorStreamCaptureUnmatched, [](cudaStream_t Stream) {
    cudaStream_t Side = newStream();
    cudaGraph_t Graph;
    follow(Side, Stream);
    return cudaStreamEndCapture(Side, &Graph);
  });
  invalidates(cudaErrorStreamCaptureMerge, [&](cudaStream_t Stream) {
    cudaStream_t Other = newStream(cudaStreamNonBlocking);
    OK(cudaStreamBeginCapture(Other, cudaStreamCaptureModeRelaxed));
    OK(cudaEventRecord(Captured, Other));
    return cudaStreamWaitEvent(Stream, Captured);
  });
}

CASE(aCaptureEndsOnceWhereItBeganWithAllJoined) {
  cudaStream_t Stream = newStream(), Side = newStream();
  cudaGraph_t Graph;
  const cudaStreamCaptureMode Global = cudaStreamCaptureModeGlobal;
  GIVES(cudaErrorStreamCaptureUnsupported, cudaStreamBeginCapture(cudaStreamLegacy, Global));
  GIVES(cudaErrorIllegalState, cudaStreamEndCapture(Stream, &Graph));
  OK(cudaStreamBeginCapture(Stream, Global));
  GIVES(cudaErrorIllegalState, cudaStreamBeginCapture(Stream, Global));
  follow(Side, Stream);
  OK(cudaLaunchHostFunc(Side, [](void *) {}, nullptr));
  GIVES(cudaErrorStreamCaptureUnjoined, cudaStreamEndCapture(Stream, &Graph));
  EXPECT(statusOf(Side) == cudaStreamCaptureStatusNone);
  OK(cudaStreamBeginCapture(Stream, Global));
  std::thread([&] {
    GIVES(cudaErrorStreamCaptureWrongThread, cudaStreamEndCapture(Stream, &Graph));
  }).join();
}

// Whether a thread in one mode may allocate during a capture in another.
static bool mayAllocate(cudaStreamCaptureMode Capture, cudaStreamCaptureMode Thread, bool IsOwn) {
  cudaStream_t Stream = newStream();
  cudaError_t Status;
  auto allocate = [&] {
    void *Memory;
    OK(cudaThreadExchangeStreamCaptureMode(&Thread));
    Status = cudaMalloc(&Memory, 4);
    OK(cudaThreadExchangeStreamCaptureMode(&Thread));
  };
  OK(cudaStreamBeginCapture(Stream, Capture));
  IsOwn ? allocate() : std::thread(allocate).join();
  cudaGraph_t Graph;
  GIVES(Status ? cudaErrorStreamCaptureInvalidated : cudaSuccess,
        cudaStreamEndCapture(Stream, &Graph));
  return Status == cudaSuccess;
}

CASE(theModesSayWhoMayAllocate) {
  std::string Table;
  for (bool IsOwn : {true, false})
    for (int Capture = 0; Capture < 3; ++Capture, Table += ' ')
      for (int Thread = 0; Thread < 3; ++Thread)
        Table += mayAllocate(cudaStreamCaptureMode(Capture), cudaStreamCaptureMode(Thread), IsOwn)
                     ? 'y'
                     : 'n';
  // Global, thread-local and relaxed: in each word for the thread, and from word to word for the
  // capture.
  EXPECT(Table == "nny nny yyy nyy yyy yyy ");
}

CASE(aGraphMaySpanDevices) {
  int Count;
  OK(cudaGetDeviceCount(&Count));
  NEEDS(Count > 1, "two devices");
  int *Numbers[2];
  cudaStream_t Streams[2];
  for (int Device : {1, 0}) {
    OK(cudaSetDevice(Device));
    Numbers[Device] = upload({0});
    Streams[Device] = newStream();
  }
  cudaGraphExec_t Executable = instantiate(captured(Streams[0], [&] {
    for (int Own : {0, 1}) {
      OK(cudaSetDevice(Own));
      append<<<1, 1, 0, Streams[Own]>>>(Numbers[Own], Own + 1);
      OK(cudaMemcpyAsync(Numbers[1 - Own], Numbers[Own], sizeof(int), cudaMemcpyDefault,
                         Streams[Own]));
      follow(Streams[1 - Own], Streams[Own]);
    }
    OK(cudaSetDevice(0));
  }));
  for (cudaStream_t Stream : Streams)
    OK(cudaGraphLaunch(Executable, Stream));
  OK(cudaStreamSynchronize(Streams[1]));
  EXPECT(download(Numbers[0]) == Ints{1212});
}
