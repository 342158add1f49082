// Devices, their facts and settings, and each thread's state.

#include "harness.h"

#include <cstring>

static int deviceCount() {
  int Count;
  OK(cudaGetDeviceCount(&Count));
  return Count;
}

CASE(propertiesAgreeWithAttributes) {
  cudaDeviceProp All = properties();
  auto attribute = [](cudaDeviceAttr Name) {
    int Value;
    OK(cudaDeviceGetAttribute(&Value, Name, 0));
    return Value;
  };
  EXPECT(All.name[0] != 0 && All.major >= 5 && All.totalGlobalMem > 0 && All.memoryBusWidth > 0);
  EXPECT(All.multiProcessorCount > 0 && All.maxThreadsPerBlock == 1024);
  EXPECT(attribute(cudaDevAttrMultiProcessorCount) == All.multiProcessorCount);
  EXPECT(attribute(cudaDevAttrComputeCapabilityMajor) == All.major);
  EXPECT(attribute(cudaDevAttrWarpSize) == All.warpSize);
  EXPECT(attribute(cudaDevAttrMaxGridDimY) == 65535 && attribute(cudaDevAttrMaxBlockDimZ) == 64);
  EXPECT(attribute(cudaDevAttrMaxSharedMemoryPerBlock) == 48 << 10);
  EXPECT(attribute(cudaDevAttrComputeMode) == cudaComputeModeDefault);
  int Value;
  GIVES(cudaErrorInvalidValue, cudaDeviceGetAttribute(&Value, cudaDeviceAttr(0), 0));
  GIVES(cudaErrorInvalidDevice, cudaGetDeviceProperties(&All, deviceCount()));
  OK(cudaChooseDevice(&Value, &All));
  EXPECT(properties(Value).major >= All.major);
  OK(cudaRuntimeGetVersion(&Value));
  EXPECT(Value == CUDART_VERSION);
  OK(cudaDriverGetVersion(&Value));
  EXPECT(Value / 1000 >= CUDART_VERSION / 1000);
  char Bus[16];
  OK(cudaDeviceGetPCIBusId(Bus, sizeof Bus, 0));
  EXPECT(std::strlen(Bus) == 12 && Bus[4] == ':');
}

CASE(freeMemoryIsWithinTheTotal) {
  size_t Free, Total;
  OK(cudaMemGetInfo(&Free, &Total));
  EXPECT(Free > 0 && Free <= Total && Total == properties().totalGlobalMem);
}

CASE(settingsAreReadBack) {
  size_t Size;
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 8192));
  OK(cudaDeviceGetLimit(&Size, cudaLimitStackSize));
  EXPECT(Size == 8192);
  EXPECT(cudaDeviceSetLimit(cudaLimitStackSize, size_t(1) << 40) != cudaSuccess);
  unsigned Flags;
  OK(cudaSetDeviceFlags(cudaDeviceScheduleYield));
  OK(cudaGetDeviceFlags(&Flags));
  EXPECT((Flags & cudaDeviceScheduleMask) == cudaDeviceScheduleYield);
  cudaFuncCache Cache;
  OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  OK(cudaDeviceGetCacheConfig(&Cache));
  EXPECT(Cache == cudaFuncCachePreferL1);
}

CASE(eachThreadHasItsDeviceAndLastError) {
  int Last = deviceCount() - 1, Device;
  OK(cudaSetDevice(Last));
  GIVES(cudaErrorInvalidDevice, cudaSetDevice(Last + 1));
  std::thread([&] {
    OK(cudaPeekAtLastError());
    OK(cudaGetDevice(&Device));
    EXPECT(Device == 0);
  }).join();
  OK(cudaGetDevice(&Device));
  EXPECT(Device == Last);
  GIVES(cudaErrorInvalidDevice, cudaPeekAtLastError());
  GIVES(cudaErrorInvalidDevice, cudaGetLastError());
  OK(cudaGetLastError());
}

CASE(errorsHaveNamesAndTexts) {
  EXPECT(cudaGetErrorName(cudaErrorNotReady) == std::string("cudaErrorNotReady"));
  EXPECT(cudaGetErrorString(cudaSuccess) == std::string("no error"));
  EXPECT(cudaGetErrorString(cudaErrorMemoryAllocation) == std::string("out of memory"));
  EXPECT(cudaGetErrorString(cudaErrorInvalidResourceHandle) ==
         std::string("invalid resource handle"));
  EXPECT(cudaGetErrorName(cudaError_t(4321)) == std::string("unrecognized error code"));
}

static __device__ int Generation = 7;

CASE(aResetReleasesMemoryAndReloadsVariables) {
  int *Memory = upload({1}), Value = 8;
  OK(cudaMemcpyToSymbol(Generation, &Value, sizeof Value));
  append<<<1, 1>>>(Memory, 2);
  OK(cudaDeviceReset());
  GIVES(cudaErrorInvalidValue, cudaFree(Memory));
  OK(cudaMemcpyFromSymbol(&Value, Generation, sizeof Value));
  EXPECT(Value == 7);
  append<<<1, 1>>>(Memory = upload({3}), 4);
  EXPECT(download(Memory) == Ints{34});
}

CASE(aPeerIsReachedOnceEnabled) {
  int Can = 0;
  if (deviceCount() > 1)
    OK(cudaDeviceCanAccessPeer(&Can, 0, 1));
  NEEDS(Can, "two devices that are peers");
  OK(cudaSetDevice(1));
  int *Theirs = upload({1});
  cudaEvent_t Event = newEvent();
  OK(cudaSetDevice(0));
  GIVES(cudaErrorInvalidResourceHandle, cudaEventRecord(Event));
  OK(cudaDeviceGetP2PAttribute(&Can, cudaDevP2PAttrAccessSupported, 0, 1));
  EXPECT(Can == 1);
  GIVES(cudaErrorPeerAccessNotEnabled, cudaDeviceDisablePeerAccess(1));
  OK(cudaDeviceEnablePeerAccess(1, 0));
  GIVES(cudaErrorPeerAccessAlreadyEnabled, cudaDeviceEnablePeerAccess(1, 0));
  int *Own = upload({0});
  append<<<1, 1>>>(Theirs, 2);
  OK(cudaMemcpyPeer(Own, 0, Theirs, 1, sizeof(int)));
  EXPECT(download(Own) == Ints{12});
  OK(cudaDeviceDisablePeerAccess(1));

  cudaMemPool_t Pool;
  cudaMemAccessDesc Access = {{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtReadWrite};
  OK(cudaDeviceGetDefaultMemPool(&Pool, 1));
  OK(cudaMemPoolSetAccess(Pool, &Access, 1));
  Access.flags = cudaMemAccessFlagsProtNone;
  OK(cudaMemPoolGetAccess(&Access.flags, Pool, &Access.location));
  EXPECT(Access.flags == cudaMemAccessFlagsProtReadWrite);
}

CASE(aDeviceIsFoundByItsBusId) {
  char Id[16];
  int Device = -1;
  OK(cudaDeviceGetPCIBusId(Id, sizeof Id, 0));
  OK(cudaDeviceGetByPCIBusId(&Device, Id));
  EXPECT(Device == 0);
  GIVES(cudaErrorInvalidDevice, cudaDeviceGetByPCIBusId(&Device, "7fff:fe:1f.0"));
}
