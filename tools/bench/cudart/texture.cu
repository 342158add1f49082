// What a fetch from a texture costs, beside a plain load, in a filter of five taps over an image.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

constexpr int Side = 1024, Taps = 5;

template <class F> __global__ void blur(float *Out, F fetch) {
  int X = blockIdx.x * blockDim.x + threadIdx.x, Y = blockIdx.y * blockDim.y + threadIdx.y;
  float Sum = 0;
  for (int Tap = 0; Tap < Taps; ++Tap)
    Sum += fetch(X + Tap, Y);
  Out[Y * Side + X] = Sum;
}

template <class F> static void report(const char *Name, float *Out, F Fetch) {
  std::vector<double> Times(21);
  for (double &Time : Times) {
    auto Start = std::chrono::steady_clock::now();
    blur<<<dim3(Side / 16, Side / 16), dim3(16, 16)>>>(Out, Fetch);
    if (cudaDeviceSynchronize() != cudaSuccess)
      std::exit(1);
    Time =
        std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - Start).count();
  }
  std::sort(Times.begin(), Times.end());
  std::printf("| %s | %.2f ns |\n", Name, Times[Times.size() / 2] / (Side * Side * Taps));
}

int main() {
  float *In, *Out;
  cudaMalloc(&In, Side * Side * sizeof(float));
  cudaMalloc(&Out, Side * Side * sizeof(float));
  cudaMemset(In, 0, Side * Side * sizeof(float));
  report("a load with a clamped index", Out,
         [=] __device__(int X, int Y) { return In[Y * Side + min(X, Side - 1)]; });

  cudaResourceDesc Resource = {cudaResourceTypePitch2D};
  Resource.res.pitch2D = {In, cudaCreateChannelDesc<float>(), Side, Side, Side * sizeof(float)};
  for (cudaTextureFilterMode Filter : {cudaFilterModePoint, cudaFilterModeLinear}) {
    cudaTextureDesc How = {{cudaAddressModeClamp, cudaAddressModeClamp}, Filter};
    cudaTextureObject_t Texture;
    cudaCreateTextureObject(&Texture, &Resource, &How, nullptr);
    report(Filter == cudaFilterModePoint ? "`tex2D<float>`" : "the same with a linear filter", Out,
           [=] __device__(int X, int Y) { return tex2D<float>(Texture, X + 0.25f, Y + 0.75f); });
    cudaDestroyTextureObject(Texture);
  }
}
