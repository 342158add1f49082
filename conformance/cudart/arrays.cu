// Arrays, their copies, and surfaces.

#include "images.h"

CASE(anArrayHasItsFormatAndShape) {
  cudaChannelFormatDesc Format = cudaCreateChannelDesc<short2>(), Read;
  cudaArray_t Array;
  cudaExtent Size;
  unsigned Flags;
  OK(cudaMalloc3DArray(&Array, &Format, {5, 0, 3}, cudaArrayLayered));
  OK(cudaArrayGetInfo(&Read, &Size, &Flags, Array));
  EXPECT(Read.x == 16 && Read.y == 16 && Read.z == 0 && Read.f == cudaChannelFormatKindSigned);
  EXPECT(Size.width == 5 && Size.height == 0 && Size.depth == 3 && Flags == cudaArrayLayered);
  OK(cudaFreeArray(Array));
  OK(cudaFreeArray(nullptr));

  GIVES(cudaErrorInvalidValue, cudaMalloc3DArray(&Array, &Format, {5, 0, 3}));
  GIVES(cudaErrorInvalidValue, cudaMalloc3DArray(&Array, &Format, {4, 5, 6}, cudaArrayCubemap));
  GIVES(cudaErrorInvalidValue, cudaMallocArray(&Array, &Format, properties().maxTexture1D + 1));
  Format = cudaCreateChannelDesc(32, 32, 32, 0, cudaChannelFormatKindFloat);
  GIVES(cudaErrorInvalidChannelDescriptor, cudaMallocArray(&Array, &Format, 4));
}

CASE(copiesReachAPartOfAnArray) {
  const size_t F = sizeof(float);
  cudaArray_t First = newArray(ramp(12), {4, 3, 0}), Second = newArray(Floats(12), {4, 3, 0});
  Floats Source = ramp(6, 100), Out(12);
  OK(cudaMemcpy2DToArray(First, F, 1, Source.data(), 3 * F, 2 * F, 2, cudaMemcpyHostToDevice));
  OK(cudaMemcpy2DArrayToArray(Second, 0, 0, First, F, 1, 3 * F, 2));
  OK(cudaMemcpy2DFromArrayAsync(Out.data(), 4 * F, Second, 0, 0, 4 * F, 3, cudaMemcpyDefault));
  OK(cudaDeviceSynchronize());
  EXPECT(Out == Floats{100, 101, 7, 0, 103, 104, 11, 0, 0, 0, 0, 0});

  // The older calls go on from one row to the next.
  OK(cudaMemcpyToArray(Second, 3 * F, 1, Source.data(), 3 * F, cudaMemcpyHostToDevice));
  OK(cudaMemcpyFromArray(Out.data(), Second, 0, 0, 12 * F, cudaMemcpyDeviceToHost));
  EXPECT(Out == Floats{100, 101, 7, 0, 103, 104, 11, 100, 101, 102, 0, 0});
  GIVES(cudaErrorInvalidValue,
        cudaMemcpy2DToArray(First, 3 * F, 0, Source.data(), 2 * F, 2 * F, 1, cudaMemcpyDefault));
}

CASE(aBoxOfAnArrayCountsTexels) {
  Floats Out(5, -1);
  cudaMemcpy3DParms Copy = {};
  Copy.srcArray = newArray(ramp(4 * 3 * 3), {4, 3, 3});
  Copy.srcPos = {1, 2, 1};
  Copy.dstPtr = {Out.data(), 2 * sizeof(float), 2, 1};
  Copy.extent = {2, 1, 2};
  Copy.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&Copy));
  EXPECT(Out == Floats{21, 22, 33, 34, -1});
  Copy.srcPos.z = 2;
  GIVES(cudaErrorInvalidValue, cudaMemcpy3D(&Copy));
}

static cudaSurfaceObject_t newSurface(cudaArray_t Array) {
  cudaResourceDesc Resource = resourceOf(Array);
  cudaSurfaceObject_t Surface;
  OK(cudaCreateSurfaceObject(&Surface, &Resource));
  return Surface;
}

CASE(aSurfaceHasZerosOrItsEdgeBeyondIt) {
  cudaArray_t Array = newArray(ramp(6, 1), {3, 2, 0}, cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t Surface = newSurface(Array);
  EXPECT(evaluate(10, [=] __device__(int I) {
           return I < 5 ? surf2Dread<float>(Surface, (I - 1) * 4, 1, cudaBoundaryModeZero)
                        : surf2Dread<float>(Surface, (I - 6) * 4, -7, cudaBoundaryModeClamp);
         }) == Floats{0, 4, 5, 6, 0, 1, 1, 2, 3, 3});
  evaluate(3, [=] __device__(int I) {
    surf2Dwrite(10.f + I, Surface, (I + 1) * 4, 0, cudaBoundaryModeZero);
    if (I == 0)
      surf2Dwrite(20.f, Surface, 400, 9, cudaBoundaryModeClamp);
    return 0;
  });
  Floats Out(6);
  OK(cudaMemcpy2DFromArray(Out.data(), 12, Array, 0, 0, 12, 2, cudaMemcpyDeviceToHost));
  EXPECT(Out == Floats{1, 10, 11, 4, 5, 20});
  OK(cudaDestroySurfaceObject(Surface));
}

CASE(surfacesHaveDepthAndLayers) {
  const unsigned Flag = cudaArraySurfaceLoadStore;
  cudaSurfaceObject_t Deep = newSurface(newArray(ramp(24), {4, 3, 2}, Flag));
  cudaSurfaceObject_t Layered = newSurface(newArray(ramp(8), {4, 0, 2}, Flag | cudaArrayLayered));
  cudaSurfaceObject_t Bytes = newSurface(newArray(std::vector<uchar2>(2, {3, 4}), {2, 0, 0}, Flag));
  EXPECT(evaluate(2, [=] __device__(int I) {
           uchar2 Pair;
           surf1Dread(&Pair, Bytes, 2 * I);
           return surf3Dread<float>(Deep, 4, 2, I) * 100 +
                  surf1DLayeredread<float>(Layered, 8, I) * 10 + Pair.y;
         }) == Floats{924, 2164});
}

static __global__ void readBeyond(cudaSurfaceObject_t Surface, float *Out) {
  *Out = surf1Dread<float>(Surface, 8);
}

CASE(anAccessBeyondASurfaceFailsItsKernel) {
  cudaArray_t Array = newArray(ramp(2), {2, 0, 0}, cudaArraySurfaceLoadStore);
  readBeyond<<<1, 1>>>(newSurface(Array), reinterpret_cast<float *>(upload({0})));
  EXPECT(cudaDeviceSynchronize() != cudaSuccess);
}
