// Copies and fills: their shapes, and when their calls return.

#include "harness.h"

#include <numeric>

static Ints counting(size_t Count) {
  Ints Values(Count);
  std::iota(Values.begin(), Values.end(), 0);
  return Values;
}

CASE(aCopyIsHeldToItsDirectionAndBounds) {
  int *Device = upload({1, 2}), Own[3] = {};
  GIVES(cudaErrorInvalidValue, cudaMemcpy(Own, Device, 12, cudaMemcpyDeviceToHost));
  GIVES(cudaErrorInvalidValue, cudaMemcpy(Own, Device, 4, cudaMemcpyHostToDevice));
  GIVES(cudaErrorInvalidValue, cudaMemcpy(nullptr, Device, 4, cudaMemcpyDeviceToHost));
  GIVES(cudaErrorInvalidMemcpyDirection, cudaMemcpy(Own, Device, 4, cudaMemcpyKind(7)));
  GIVES(cudaErrorInvalidValue, cudaMemset(Device, 0, 1 << 24));
  OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyDefault));
  OK(cudaMemcpy(Own, Device, 8, cudaMemcpyDefault));
  OK(cudaMemcpy(Own + 2, Own + 1, 4, cudaMemcpyHostToHost));
  EXPECT(Ints(Own, Own + 3) == Ints{1, 2, 2});
}

CASE(rowsKeepTheirGaps) {
  int *Device;
  size_t Pitch;
  Ints Source = counting(12), Back(12, 9);
  OK(cudaMallocPitch(&Device, &Pitch, 16, 3));
  EXPECT(Pitch >= 16 && Pitch % 16 == 0);
  OK(cudaMemcpy2DAsync(Device, Pitch, Source.data(), 16, 16, 3, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(Device + 1, Pitch, 0xff, 4, 2));
  OK(cudaMemcpy2D(Back.data(), 16, Device, Pitch, 12, 3, cudaMemcpyDeviceToHost));
  EXPECT(Back == Ints{0, -1, 2, 9, 4, -1, 6, 9, 8, 9, 10, 9});
  GIVES(cudaErrorInvalidPitchValue,
        cudaMemcpy2D(Back.data(), 8, Device, Pitch, 12, 3, cudaMemcpyDeviceToHost));
}

CASE(boxesAreCopiedBetweenPositions) {
  Ints Source = counting(27), Back(8);
  cudaPitchedPtr Device;
  OK(cudaMalloc3D(&Device, make_cudaExtent(8, 2, 2)));
  OK(cudaMemset3D(Device, 0xff, make_cudaExtent(8, 2, 2)));
  cudaMemcpy3DParms In = {}, Out = {};
  In.srcPtr = make_cudaPitchedPtr(Source.data(), 12, 12, 3), In.srcPos = make_cudaPos(4, 1, 1);
  In.dstPtr = Device, In.dstPos = make_cudaPos(4, 0, 0);
  In.extent = make_cudaExtent(4, 2, 2), In.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3DAsync(&In));
  Out.srcPtr = Device, Out.dstPtr = make_cudaPitchedPtr(Back.data(), 8, 8, 2);
  Out.extent = make_cudaExtent(8, 2, 2), Out.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&Out));
  EXPECT(Back == Ints{-1, 13, -1, 16, -1, 22, -1, 25});
}

CASE(callsOnDeviceAndPinnedMemoryReturnAtOnce) {
  int *Device = upload({1, 2}), *Pinned;
  OK(cudaMallocHost(&Pinned, 8));
  Gate Held(nullptr);
  OK(cudaMemcpy(Device, Device + 1, 4, cudaMemcpyDeviceToDevice));
  OK(cudaMemset(Device + 1, 0, 4));
  OK(cudaMemcpyAsync(Pinned + 1, Device, 4, cudaMemcpyDeviceToHost));
  OK(cudaMemcpyAsync(Device, Pinned, 4, cudaMemcpyHostToDevice));
  // The source is read when the stream gets there.
  Pinned[0] = 5;
  Held.open();
  EXPECT(download(Device, 2) == Ints{5, 0} && Pinned[1] == 2);
}

CASE(aPageableSourceIsReadBeforeTheCallReturns) {
  for (size_t Count : {4, 1 << 20}) {
    Ints Source = counting(Count);
    int *Device = upload(Ints(Count));
    cudaStream_t Stream = newStream();
    waitsFor(Stream, [&] {
      OK(cudaMemcpyAsync(Device, Source.data(), 4 * Count, cudaMemcpyHostToDevice, Stream));
      Source.assign(Count, -1);
    });
    EXPECT(download(Device, Count) == counting(Count));
  }
}

CASE(callsThatWriteTheHostsMemoryWait) {
  int *Device = upload({1}), *Pinned, Own = 0;
  OK(cudaMallocHost(&Pinned, 4));
  EXPECT(waitsFor(nullptr, [&] { OK(cudaMemcpyAsync(&Own, Device, 4, cudaMemcpyDeviceToHost)); }));
  EXPECT(waitsFor(nullptr, [&] { OK(cudaMemcpy(Pinned, Device, 4, cudaMemcpyDeviceToHost)); }));
  EXPECT(Own == 1 && *Pinned == 1);
  EXPECT(waitsFor(nullptr, [&] { OK(cudaMemset(Pinned, 0, 4)); }));
  EXPECT(*Pinned == 0);
}
