// Texture objects, against the formulas of CUDA's programming guide.

#include "images.h"
#include <cmath>

static cudaTextureDesc sampling(cudaTextureFilterMode Filter = cudaFilterModePoint,
                                cudaTextureAddressMode Mode = cudaAddressModeClamp) {
  cudaTextureDesc How = {};
  How.filterMode = Filter;
  std::fill_n(How.addressMode, 3, Mode);
  return How;
}

static cudaTextureObject_t newTexture(cudaResourceDesc Resource, cudaTextureDesc How = sampling(),
                                      const cudaResourceViewDesc *View = nullptr) {
  cudaTextureObject_t Texture;
  OK(cudaCreateTextureObject(&Texture, &Resource, &How, View));
  return Texture;
}

namespace {
// A texture of 4 x 2 x 8 on the host, in whole numbers and doubles.
struct Model {
  static constexpr int Size[3] = {4, 2, 8};
  cudaTextureDesc How;
  int Dimensions;

  static float texel(int Index) { return Index * 37 % 64; }

  // Gives -1 for the border.
  int address(int Axis, int I) const {
    int N = Size[Axis], Twice = (I % (2 * N) + 2 * N) % (2 * N);
    cudaTextureAddressMode Mode = How.addressMode[Axis];
    if (Mode == cudaAddressModeBorder)
      return I >= 0 && I < N ? I : -1;
    if (Mode == cudaAddressModeClamp || !How.normalizedCoords)
      return std::clamp(I, 0, N - 1);
    return Mode == cudaAddressModeWrap ? Twice % N : std::min(Twice, 2 * N - 1 - Twice);
  }

  // `Point` is in texels. The axes above `Axis` have been settled, and lead to `Index`.
  double at(const float *Point, int Axis, int Index = 0) const {
    if (Axis < 0)
      return texel(Index);
    auto along = [&](double X) {
      int I = address(Axis, std::floor(X));
      return I < 0 ? How.borderColor[0] : at(Point, Axis - 1, Index * Size[Axis] + I);
    };
    if (How.filterMode == cudaFilterModePoint)
      return along(Point[Axis]);
    double X = Point[Axis] - 0.5, Weight = X - std::floor(X);
    return (1 - Weight) * along(X) + Weight * along(X + 1);
  }
};
} // namespace

// Quarters of texels, up to 12 on either side of the origin.
static __host__ __device__ float coordinate(int Index, int Axis) {
  return (Index * (7 + 10 * Axis) + Axis) % 97 / 4.f - 12;
}

static void expectTheModel(cudaArray_t Array, Model It) {
  cudaTextureObject_t Texture = newTexture(resourceOf(Array), It.How);
  float3 Scale = It.How.normalizedCoords ? float3{1 / 4.f, 1 / 2.f, 1 / 8.f} : float3{1, 1, 1};
  int Dimensions = It.Dimensions;
  Floats Got = evaluate(97, [=] __device__(int I) {
    float X = coordinate(I, 0) * Scale.x, Y = coordinate(I, 1) / 4 * Scale.y;
    return Dimensions == 1   ? tex1D<float>(Texture, X)
           : Dimensions == 2 ? tex2D<float>(Texture, X, Y)
                             : tex3D<float>(Texture, X, Y, coordinate(I, 2) * Scale.z);
  });
  for (int I = 0; I < 97; ++I) {
    float Point[] = {coordinate(I, 0), coordinate(I, 1) / 4, coordinate(I, 2)};
    EXPECT(Got[I] == It.at(Point, Dimensions - 1));
  }
  OK(cudaDestroyTextureObject(Texture));
}

CASE(everyAddressModeAndFilterFollowsTheGuide) {
  for (cudaExtent Size : {cudaExtent{4, 0, 0}, {4, 2, 0}, {4, 2, 8}}) {
    int Dimensions = Size.depth ? 3 : Size.height ? 2 : 1;
    Floats Texels = ramp(Size.depth ? 64 : Size.height ? 8 : 4);
    std::transform(Texels.begin(), Texels.end(), Texels.begin(), Model::texel);
    cudaArray_t Array = newArray(Texels, Size);
    for (int Choice = 0; Choice < 16; ++Choice) {
      cudaTextureDesc How = sampling(cudaTextureFilterMode(Choice & 1));
      How.normalizedCoords = Choice >> 1 & 1;
      How.borderColor[0] = -16;
      for (int Axis = 0; Axis < 3; ++Axis)
        How.addressMode[Axis] = cudaTextureAddressMode((Choice / 4 + Axis) % 4);
      expectTheModel(Array, {How, Dimensions});
    }
  }
}

CASE(aFetchFarBeyondATextureGivesItsEdge) {
  cudaTextureObject_t Texture = newTexture(resourceOf(newArray(Floats{1, 2, 3}, {3, 0, 0})));
  EXPECT(evaluate(5, [=] __device__(int I) {
           float Far[] = {-INFINITY, -1e30f, NAN, 1e30f, INFINITY};
           return tex1D<float>(Texture, Far[I]);
         }) == Floats{1, 1, 1, 3, 3});
}

CASE(weightsHaveEightBits) {
  cudaArray_t Array = newArray(Floats{0, 256}, {2, 0, 0});
  cudaTextureObject_t Texture = newTexture(resourceOf(Array), sampling(cudaFilterModeLinear));
  // The weights are 0.1, 25.1 and 50.1 parts of 256.
  EXPECT(evaluate(3, [=] __device__(int I) {
           return tex1D<float>(Texture, 0.5f + (25 * I + 0.1f) / 256);
         }) == Floats{0, 25, 50});
  // Both are 102 parts here, and their product is rounded as well.
  Texture = newTexture(resourceOf(newArray(Floats{0, 0, 0, 256}, {2, 2, 0})),
                       sampling(cudaFilterModeLinear));
  EXPECT(evaluate(1, [=] __device__(int) { return tex2D<float>(Texture, 0.9f, 0.9f); }) ==
         Floats{41});
}

template <class T>
static cudaResourceDesc linear(const std::vector<T> &Texels,
                               cudaChannelFormatDesc Format = cudaCreateChannelDesc<T>()) {
  cudaResourceDesc Resource = {};
  Resource.resType = cudaResourceTypeLinear;
  auto &It = Resource.res.linear;
  It.desc = Format;
  It.sizeInBytes = Texels.size() * sizeof(T);
  OK(cudaMalloc(&It.devPtr, It.sizeInBytes));
  OK(cudaMemcpy(It.devPtr, Texels.data(), It.sizeInBytes, cudaMemcpyHostToDevice));
  return Resource;
}

// The channels of the texel at `Index`, as the 32 bits that a fetch gives.
template <class T> static std::vector<T> channels(cudaTextureObject_t Texture, int Index = 1) {
  int4 All = evaluate<int4>(1, [=] __device__(int) { return tex1Dfetch<int4>(Texture, Index); })[0];
  std::vector<T> Values(4);
  memcpy(Values.data(), &All, sizeof All);
  return Values;
}

CASE(eachFormatIsWidenedToItsValue) {
  auto first = [](auto Values, size_t Count) { return Values.resize(Count), Values; };
  EXPECT(channels<int>(newTexture(linear<char4>({{}, {-128, -1, 0, 127}}))) ==
         Ints{-128, -1, 0, 127});
  EXPECT(channels<int>(newTexture(linear<ushort4>({{}, {1, 65535, 3, 4}}))) ==
         Ints{1, 65535, 3, 4});
  EXPECT(channels<int>(newTexture(linear<int4>({{}, {-1, 2, 3, 1 << 30}}))) ==
         Ints{-1, 2, 3, 1 << 30});
  EXPECT(first(channels<int>(newTexture(linear<short2>({{}, {-2, 9}}))), 2) == Ints{-2, 9});
  EXPECT(first(channels<int>(newTexture(linear<uchar2>({{}, {200, 9}}))), 2) == Ints{200, 9});
  cudaTextureObject_t Bytes = newTexture(linear<unsigned char>({1, 2, 250}));
  EXPECT(evaluate<int>(5, [=] __device__(int I) {
           return tex1Dfetch<unsigned char>(Bytes, I - 1);
         }) == Ints{0, 1, 2, 250, 0});

  cudaTextureDesc Shares = sampling();
  Shares.readMode = cudaReadModeNormalizedFloat;
  EXPECT(channels<float>(newTexture(linear<uchar4>({{}, {0, 51, 255, 0}}), Shares)) ==
         Floats{0, 0.2f, 1, 0});
  EXPECT(channels<float>(newTexture(linear<short4>({{}, {-32768, -32767, 0, 32767}}), Shares)) ==
         Floats{-1, -1, 0, 1});
  auto Halves =
      linear<ushort4>({{}, {0xc100, 0x0001, 0x7bff, 0xfc00}}, cudaCreateChannelDescHalf4());
  EXPECT(channels<float>(newTexture(Halves)) == Floats{-2.5f, 0x1p-24f, 65504, -INFINITY});
}

CASE(pitchedMemoryIsFilteredAndGathered) {
  cudaResourceDesc Resource = {};
  Resource.resType = cudaResourceTypePitch2D;
  auto &It = Resource.res.pitch2D;
  It = {nullptr, cudaCreateChannelDesc<float2>(), 2, 2, 0};
  std::vector<float2> Texels = {{1, 10}, {2, 20}, {3, 30}, {4, 40}};
  OK(cudaMallocPitch(&It.devPtr, &It.pitchInBytes, 16, 2));
  OK(cudaMemcpy2D(It.devPtr, It.pitchInBytes, Texels.data(), 16, 16, 2, cudaMemcpyHostToDevice));
  cudaTextureObject_t Pitched = newTexture(Resource, sampling(cudaFilterModeLinear));
  cudaTextureObject_t Gathered =
      newTexture(resourceOf(newArray(Texels, {2, 2, 0}, cudaArrayTextureGather)));
  EXPECT(evaluate(5, [=] __device__(int I) {
           float4 Four = tex2Dgather<float4>(Gathered, 1, 1, 1);
           float All[] = {tex2D<float2>(Pitched, 0.5f, 1.25f).y, Four.x, Four.y, Four.z, Four.w};
           return All[I];
         }) == Floats{25, 30, 40, 20, 10});

  cudaResourceDesc Read;
  OK(cudaGetTextureObjectResourceDesc(&Read, Pitched));
  EXPECT(Read.resType == cudaResourceTypePitch2D && Read.res.pitch2D.devPtr == It.devPtr);
}

CASE(layersAreNotBlended) {
  cudaResourceDesc Resource = resourceOf(newArray(ramp(12), {2, 2, 3}, cudaArrayLayered));
  cudaResourceViewDesc Last = {cudaResViewFormatFloat1, 2, 2, 3, 0, 0, 1, 2};
  for (cudaResourceViewDesc *View : {(cudaResourceViewDesc *)nullptr, &Last}) {
    cudaTextureObject_t Texture = newTexture(Resource, sampling(cudaFilterModeLinear), View);
    EXPECT(evaluate(4, [=] __device__(int I) {
             return tex2DLayered<float>(Texture, 1, 1.5f, I);
           }) == (View ? Floats{6.5, 10.5, 10.5, 10.5} : Floats{2.5, 6.5, 10.5, 10.5}));
  }
}

CASE(aDirectionPicksAFaceOfACube) {
  cudaTextureDesc How = sampling();
  How.normalizedCoords = 1;
  cudaArray_t Array = newArray(ramp(48), {2, 2, 12}, cudaArrayCubemap | cudaArrayLayered);
  cudaTextureObject_t Texture = newTexture(resourceOf(Array), How);
  // Towards each face of the second cube, and a little towards +x, +y and +z.
  EXPECT(evaluate(6, [=] __device__(int Face) {
           auto along = [=](int Axis) { return Axis != Face / 2 ? 1.f : Face % 2 ? -2.f : 2.f; };
           return texCubemapLayered<float>(Texture, along(0), along(1), along(2), 1) - 24 -
                  4 * Face;
         }) == Floats{0, 1, 3, 1, 1, 0});
}

CASE(aMipmapGivesOrBlendsItsLevels) {
  cudaChannelFormatDesc Format = cudaCreateChannelDesc<float>();
  cudaResourceDesc Resource = {};
  Resource.resType = cudaResourceTypeMipmappedArray;
  OK(cudaMallocMipmappedArray(&Resource.res.mipmap.mipmap, &Format, {4, 2, 0}, 3));
  cudaArray_t Level;
  for (int Index = 0; Index < 3; ++Index) {
    OK(cudaGetMipmappedArrayLevel(&Level, Resource.res.mipmap.mipmap, Index));
    store(Level, ramp(Index == 0 ? 8 : 3 - Index, 100 * Index));
  }
  GIVES(cudaErrorInvalidValue, cudaGetMipmappedArrayLevel(&Level, Resource.res.mipmap.mipmap, 3));
  cudaTextureDesc How = sampling();
  How.normalizedCoords = 1;
  How.maxMipmapLevelClamp = 9;
  for (cudaTextureFilterMode Filter : {cudaFilterModePoint, cudaFilterModeLinear}) {
    How.mipmapFilterMode = Filter;
    cudaTextureObject_t Texture = newTexture(Resource, How);
    // The levels have 7, 101 and 200 there. The last step is two texels of the first.
    EXPECT(evaluate(6,
                    [=] __device__(int I) {
                      return I < 5 ? tex2DLod<float>(Texture, 0.9f, 0.9f, I - 0.75f)
                                   : tex2DGrad<float>(Texture, 0.9f, 0.9f, {0.5f, 0}, {0, 1});
                    }) == (Filter == cudaFilterModePoint ? Floats{7, 7, 101, 200, 200, 101}
                                                         : Floats{7, 30.5, 125.75, 200, 200, 101}));
  }
  OK(cudaFreeMipmappedArray(Resource.res.mipmap.mipmap));
}

CASE(integersAreNotFilteredAsTheyAre) {
  cudaResourceDesc Resource = resourceOf(newArray(Ints{1, 2}, {2, 0, 0}));
  cudaTextureDesc How = sampling(cudaFilterModeLinear);
  cudaTextureObject_t Texture;
  GIVES(cudaErrorInvalidFilterSetting, cudaCreateTextureObject(&Texture, &Resource, &How, nullptr));
  How = sampling();
  How.readMode = cudaReadModeNormalizedFloat;
  GIVES(cudaErrorInvalidNormSetting, cudaCreateTextureObject(&Texture, &Resource, &How, nullptr));
}
