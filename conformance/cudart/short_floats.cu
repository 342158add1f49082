// The floating-point types of 16 and 8 bits, in host and device code.

#include "harness.h"

#include <algorithm>
#include <cmath>
#include <cuda_fp8.h>
#include <type_traits>

static_assert(sizeof(__nv_fp8x4_e4m3) == 4 && alignof(__nv_fp8x2_e5m2) == 2 &&
              alignof(__half2_raw) == 4 && std::is_trivially_copyable<__half>::value &&
              std::is_trivial<__nv_fp8_e4m3>::value);

namespace {

// A format as the list of its magnitudes, by code. It shares no method with the headers.
struct Model {
  // The last is the one that overflows.
  std::vector<double> Sizes;

  Model(int Fraction, int Bias, int Finite) {
    for (int Code = 0; Code <= Finite; ++Code) {
      int Power = Code >> Fraction, Digits = Code % (1 << Fraction);
      Sizes.push_back(
          std::ldexp(Digits + (Power ? 1 << Fraction : 0), std::max(Power, 1) - Bias - Fraction));
    }
  }

  unsigned nearest(double Value, bool Saturates) const {
    double Size = std::min(std::fabs(Value), Sizes[Sizes.size() - 1 - Saturates]);
    unsigned Code = std::lower_bound(Sizes.begin(), Sizes.end(), Size) - Sizes.begin();
    double Middle = Code ? (Sizes[Code - 1] + Sizes[Code]) / 2 : 0;
    Code -= Size < Middle || (Size == Middle && Code % 2);
    return Code | (std::signbit(Value) ? 0x80 : 0);
  }
};
const Model E4M3(3, 7, 127), E5M2(2, 15, 124);

// By source type (double, float, half, bfloat16), format and saturation.
struct Rounded {
  unsigned char Codes[4][2][2];
};

__host__ __device__ Rounded roundEveryWay(double Value) {
  Rounded All;
  for (int Format = 0; Format < 2; ++Format)
    for (int Saturates = 0; Saturates < 2; ++Saturates) {
      auto Kind = Format ? __NV_E5M2 : __NV_E4M3;
      auto How = Saturates ? __NV_SATFINITE : __NV_NOSAT;
      auto *Codes = All.Codes;
      Codes[0][Format][Saturates] = __nv_cvt_double_to_fp8(Value, How, Kind);
      Codes[1][Format][Saturates] = __nv_cvt_float_to_fp8(Value, How, Kind);
      Codes[2][Format][Saturates] = __nv_cvt_halfraw_to_fp8(__half(Value), How, Kind);
      Codes[3][Format][Saturates] = __nv_cvt_bfloat16raw_to_fp8(__nv_bfloat16(Value), How, Kind);
    }
  return All;
}

template <class In, class Out, Out (*Function)(In)>
__global__ void applyToEach(const In *Inputs, Out *Results, unsigned Count) {
  if (unsigned Index = blockIdx.x * blockDim.x + threadIdx.x; Index < Count)
    Results[Index] = Function(Inputs[Index]);
}

// Calls `Check` with each input and its result, from host code and from a kernel.
template <class In, class Out, Out (*Function)(In), class F>
void checkEach(const std::vector<In> &Inputs, F Check) {
  In *Copy;
  Out *Results;
  OK(cudaMallocManaged(&Copy, Inputs.size() * sizeof(In)));
  OK(cudaMallocManaged(&Results, Inputs.size() * sizeof(Out)));
  std::copy(Inputs.begin(), Inputs.end(), Copy);
  applyToEach<In, Out, Function><<<Inputs.size() / 256 + 1, 256>>>(Copy, Results, Inputs.size());
  OK(cudaDeviceSynchronize());
  for (size_t Index = 0; Index < Inputs.size(); ++Index) {
    Check(Inputs[Index], Results[Index]);
    Check(Inputs[Index], Function(Inputs[Index]));
  }
}

__host__ __device__ float2 widenBoth(int Code) {
  __nv_fp8_e4m3 Precise;
  __nv_fp8_e5m2 Wide;
  Precise.__x = Wide.__x = Code;
  return {float(Precise), float(Wide)};
}

// The line of the first statement that is false, or zero.
#define HOLDS(...)                                                                                 \
  if (!(__VA_ARGS__))                                                                              \
  return __LINE__

__host__ __device__ int firstWrongConversion(int One) {
  __half Half = 1.5f * One;
  HOLDS(__half2float(__half(__nv_bfloat16(Half))) == 1.5f && int(-Half) == -1 && bool(Half));
  HOLDS(short(__half(40000 * One)) == 32767 && (unsigned char)(-Half) == 0);
  HOLDS(__half_raw(__half(NAN * One)).x == 0x7fff && __hisinf(-CUDART_INF_FP16) == -1);
  __half2_raw Raw = __half2(Half, CUDART_ONE_FP16);
  HOLDS(Raw.x == 0x3e00 && Raw.y == 0x3c00 && __half2(Raw).x == Half);
  HOLDS(__hgt2_mask(Raw, __half2half2(CUDART_ONE_FP16)) == 0xffff);
  HOLDS(__half_as_ushort(__hmax(CUDART_NEG_ZERO_FP16, Half - Half)) == 0);
  HOLDS(__half_as_ushort(__hmin(Half - Half, CUDART_NEG_ZERO_FP16)) == 0x8000);
  // Through a double, these would lose the last bit and round down.
  HOLDS(__bfloat162float(__ll2bfloat16_ru((1ll << 60) + One)) == 0x1.02p60f);
  HOLDS(__bfloat162float(__ll2bfloat16_rn(-(257ll << 52) - One)) == -0x1.02p60f);
  __nv_fp8x4_e4m3 Four(make_float4(One, -2, 1e9f, 0.3f));
  float4 Back = float4(Four);
  HOLDS(Four.__x == 0x2a7ec038 && Back.y == -2 && Back.z == 448 && Back.w == 0.3125f);
  __nv_fp8x2_e5m2 Two{__half2(Raw)};
  HOLDS(Two.__x == 0x3c3e && __half2(Two) == __half2(Raw));
  HOLDS(__nv_cvt_float2_to_fp8x2(make_float2(One, 1e9f), __NV_NOSAT, __NV_E5M2) == 0x7c3c);
  HOLDS(int(__nv_fp8_e4m3(19 * One)) == 20 && __half(__nv_fp8_e5m2(Half)) == Half);
  return 0;
}

} // namespace

CASE(everyNumberRoundsToTheNearestOf8Bits) {
  std::vector<double> Inputs = {1e300, -1e-300};
  for (int Bits = 0; Bits < 65536; ++Bits) {
    Inputs.push_back(__half2float(__ushort_as_half(Bits)));
    Inputs.push_back(__bfloat162float(__ushort_as_bfloat16(Bits)));
  }
  for (const Model *Format : {&E4M3, &E5M2})
    for (size_t Code = 1; Code < Format->Sizes.size(); ++Code) {
      double Middle = (Format->Sizes[Code - 1] + Format->Sizes[Code]) / 2;
      Inputs.insert(Inputs.end(), {std::nextafter(Middle, 0.0), std::nextafter(Middle, 1e9),
                                   std::nextafterf(Middle, 0), std::nextafterf(Middle, 1e9f)});
    }
  checkEach<double, Rounded, roundEveryWay>(Inputs, [](double Value, Rounded Got) {
    double Sources[] = {Value, float(Value), float(__half(Value)), float(__nv_bfloat16(Value))};
    for (int Way = 0; Way < 16; ++Way) {
      int Source = Way / 4, Format = Way / 2 % 2, Saturates = Way % 2;
      unsigned Code = Got.Codes[Source][Format][Saturates];
      EXPECT(std::isnan(Value)
                 ? (Code & 0x7f) > (Format ? 0x7c : 0x7e)
                 : Code == (Format ? E5M2 : E4M3).nearest(Sources[Source], Saturates));
    }
  });
}

static Ints allBytes() {
  Ints Codes;
  while (Codes.size() < 256)
    Codes.push_back(Codes.size());
  return Codes;
}

CASE(everyNumberOf8BitsWidensExactly) {
  checkEach<int, float2, widenBoth>(allBytes(), [](int Code, float2 Got) {
    int Size = Code & 0x7f;
    EXPECT(Size == 127 ? std::isnan(Got.x) : std::fabs(Got.x) == E4M3.Sizes[Size]);
    EXPECT(Size > 124    ? std::isnan(Got.y)
           : Size == 124 ? std::isinf(Got.y)
                         : std::fabs(Got.y) == E5M2.Sizes[Size]);
    EXPECT(Size > 124 || (std::signbit(Got.x) == Code / 128 && std::signbit(Got.y) == Code / 128));
  });
}

CASE(shortFloatsConvertToEachOther) {
  checkEach<int, int, firstWrongConversion>(
      {1}, [](int, int Line) { expect(Line == 0, "a conversion", "wrong", __FILE__, Line); });
}

// NVIDIA's toolkit has these from version 12.8 on.
#if defined(__OFFLOAD_KERNEL_LANGUAGE) || CUDART_VERSION >= 12080
static __host__ __device__ uchar4 roundToScales(float Value) {
  return {__nv_cvt_float_to_e8m0(Value, __NV_NOSAT, cudaRoundZero),
          __nv_cvt_float_to_e8m0(Value, __NV_NOSAT, cudaRoundPosInf),
          __nv_cvt_double_to_e8m0(Value, __NV_SATFINITE, cudaRoundZero), __nv_fp8_e8m0(Value).__x};
}

CASE(scalesArePowersOfTwo) {
  std::vector<float> Inputs;
  for (int Bits = 0; Bits < 65536; ++Bits)
    Inputs.push_back(__ushort_as_bfloat16(Bits));
  checkEach<float, uchar4, roundToScales>(Inputs, [](float Value, uchar4 Got) {
    double Power = std::clamp(std::log2(std::fabs(double(Value))) + 127, 0.0, 255.0);
    int Down = std::isnan(Value) ? 255 : std::floor(Power);
    int Up = std::isnan(Value) ? 255 : std::ceil(Power), Most = std::isnan(Value) ? 255 : 254;
    EXPECT(Got.x == Down && Got.y == Up);
    EXPECT(Got.z == std::min(Down, Most) && Got.w == std::min(Up, Most));
  });
  for (int Code : allBytes()) {
    float Value = __nv_bfloat16(__nv_cvt_e8m0_to_bf16raw(Code));
    EXPECT(Code == 255 ? std::isnan(Value) : Value == std::ldexp(1.0, Code - 127));
  }
}
#endif
