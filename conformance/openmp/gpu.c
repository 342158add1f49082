// GPU images, memory and interop, on a simulated driver with two devices.
//
// This registers gpu_kernels.c and launches it as clang would, so it needs no device runtime.

#define _GNU_SOURCE
#include "abi.h"
#include "harness.h"

#include <dlfcn.h>
#include <hsa/hsa.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  Generic,
  Spmd,
  NoLoop,
  Bare,
  Older,
  Reduce,
  Describe,
  Follow,
  Measure,
  CallHost,
  KernelCount
};
enum { Warp = 32, Host = 2, MaxImage = 1 << 22 };

static char Tokens[KernelCount];
static uint64_t Counter, Out[3];

static const char *architecture(void) {
  const char *Name = getenv("TEST_ARCHITECTURE");
  CHECK(Name);
  return Name;
}

static bool isCuda(void) { return contains(architecture(), "sm_"); }

static Descriptor *registerImage(const char *Architecture, const char *Suffix) {
  static Entry Entries[] = {
#define KERNEL(Token, Name) {0, 1, 1, 0, Tokens + (Token), Name, 0, 0, NULL}
      KERNEL(Generic, "generic"),
      KERNEL(Spmd, "spmd"),
      KERNEL(NoLoop, "noLoop"),
      KERNEL(Bare, "bare"),
      KERNEL(Older, "older"),
      KERNEL(Reduce, "reduce"),
      KERNEL(Describe, "describe"),
      KERNEL(Follow, "follow"),
      KERNEL(Measure, "measure"),
      KERNEL(CallHost, "callHost"),
      {0, 1, 1, 0, &Counter, "Counter", sizeof Counter, 0, NULL},
      {0, 1, 1, 8, (void *)isCuda, "Cell", 8, 0, NULL}};
  static char Bytes[MaxImage];
  static Image Only;
  static Descriptor Library = {1, &Only, Entries, Entries + sizeof Entries / sizeof *Entries};
  char Name[64];
  snprintf(Name, sizeof Name, "%s%s", Architecture, Suffix);
  FILE *File = fopen(besideProgram(Name), "rb");
  CHECK(File);
  Only = (Image){Bytes, Bytes + fread(Bytes, 1, MaxImage, File), NULL, NULL};
  fclose(File);
  __tgt_register_lib(&Library);
  return &Library;
}

static void *Addresses[] = {Out};
static int64_t Sizes[] = {sizeof Out}, Types[] = {MapTo | MapFrom | MapParameter};

static int launch(int Device, int Kernel, uint32_t Teams, uint32_t Threads, uint64_t Trips) {
  KernelArguments Arguments = {3,    1,     Addresses, Addresses, Sizes,     Types, NULL,
                               NULL, Trips, 0,         {Teams},   {Threads}, 0};
  memset(Out, 0, sizeof Out);
  return __tgt_target_kernel(NULL, Device, (int)Teams, (int)Threads, Tokens + Kernel, &Arguments);
}

#define CHECK_GRID(Launch, Teams, Threads)                                                         \
  (CHECK_EQ(Launch, 0), CHECK_EQ(Out[0], Teams), CHECK_EQ(Out[1], Threads))

TEST(theGridFollowsTheModeAndTheClauses) {
  registerImage(architecture(), "");
  CHECK_GRID(launch(0, Spmd, 0, 0, 1000), 8, 128);
  CHECK_EQ(Out[2], UINT64_MAX);
  CHECK_GRID(launch(0, Spmd, 3, 5000, 1000), 3, 1024);
  CHECK_GRID(launch(0, Generic, 0, 64, 7), 7, 64 + Warp);
  CHECK_GRID(launch(0, Generic, -1, 1000, 7), 1, 256);
  CHECK_GRID(launch(0, NoLoop, 0, 0, 40001), 20001, 2);
  CHECK_GRID(launch(0, Bare, 5, 3, 0), 5, 3);
  CHECK(launch(0, Spmd, 0, 1, 1ULL << 40) == 0 && Out[0] > 100 && Out[0] < 20000);
}

SCENARIO(launchWithNoClauses) {
  registerImage(architecture(), "");
  CHECK_GRID(launch(-1, Spmd, 0, 0, 0), 6, 16);
}

TEST(theEnvironmentStandsInForClauses) {
  CHECK_SAYS(RUN(launchWithNoClauses, 0, "OMP_NUM_TEAMS=6", "OMP_TEAMS_THREAD_LIMIT=16",
                 "LIBOMPTARGET_INFO=16"),
             "[6, 1, 1] teams of [16, 1, 1] threads in SPMD mode");
}

// liboffload would compile either text, for the CPU device and the second also for NVIDIA's GPUs.
SCENARIO(countDevicesForText) {
  static char Ptx[] = ".version 7.0\n.target sm_70\n.address_size 64\n";
  static char Ir[] = "target triple = \"nvptx64-nvidia-cuda\"\n";
  static Image Images[] = {{Ir, Ir + sizeof Ir, NULL, NULL}, {Ptx, Ptx + sizeof Ptx, NULL, NULL}};
  static Descriptor Library = {1, Images, NULL, NULL};
  Library.ImageCount = getenv("WITH_PTX") ? 2 : 1;
  __tgt_register_lib(&Library);
  printf("%d devices\n", omp_get_num_devices());
}

TEST(noDeviceIsOfferedForWhatItWouldHaveToCompile) {
  CHECK_SAYS(RUN(countDevicesForText, 0, "OFFLOAD_CPU_DEVICES=1"), "0 devices");
  CHECK_SAYS(RUN(countDevicesForText, 0, "OFFLOAD_CPU_DEVICES=1", "WITH_PTX=1"),
             isCuda() ? "2 devices" : "0 devices");
}

TEST(eachLaunchGetsAFreshReductionBuffer) {
  registerImage(architecture(), "");
  for (int Round = 0; Round < 2; ++Round)
    CHECK(launch(1, Reduce, 16, 0, 0) == 0 && Out[0] == 120);
}

TEST(eachDeviceHasItsEnvironmentAndGlobals) {
  Descriptor *Library = registerImage(architecture(), "");
  CHECK_EQ(omp_get_num_devices(), 2);
  for (int Round = 0; Round < 3; ++Round) {
    CHECK(launch(Round % 2, Describe, 1, 1, 0) == 0 && Out[1] == 0x1234);
    CHECK(Out[0] == 20U + Round % 2 && Out[2] == 41U + Round / 2);
  }
  void *Copy = omp_get_mapped_ptr(&Counter, 0);
  CHECK(omp_target_memcpy(&Counter, Copy, 8, 0, 0, Host, 0) == 0 && Counter == 42);
  __tgt_unregister_lib(Library);
  CHECK(!omp_target_is_present(&Counter, 0) && launch(0, Describe, 1, 1, 0) != 0);
}

TEST(aPrivateDescriptorPointsToTheDevicesCopy) {
  registerImage(architecture(), "");
  uint64_t Bounds[] = {(uintptr_t)Out, 77};
  void *Bases[] = {Out, Bounds}, *Begins[] = {Out, Out + 1};
  int64_t TwoSizes[] = {sizeof Out, sizeof Bounds};
  int64_t TwoTypes[] = {Types[0], MapPrivate | MapAttach | MapParameter};
  KernelArguments Arguments = {3,    2, Bases, Begins, TwoSizes, TwoTypes, NULL,
                               NULL, 0, 0,     {1},    {1},      0};
  CHECK(__tgt_target_kernel(NULL, 0, 1, 1, Tokens + Follow, &Arguments) == 0 && Out[0] == 77);
}

TEST(olderCompilersAndKernelLanguagesLaunchToo) {
  registerImage(architecture(), "");
  __kmpc_push_target_tripcount(0, 100);
  CHECK_GRID(__tgt_target_teams(0, Tokens + Older, 1, Addresses, Addresses, Sizes, Types, 2, 9), 2,
             9);
  __tgt_target_data_begin(0, 1, Addresses, Addresses, Sizes, Types);
  void *Copy = omp_get_mapped_ptr(Out, 0), *Stream = NULL;
  struct {
    size_t Size;
    void *Data, *Pointers;
  } Packed = {sizeof Copy, &Copy, NULL};
  Extents Grid, Block;
  size_t Shared = 1;
  CHECK(!__llvmPushCallConfiguration((Extents){3, 4, 0}, (Extents){5, 0, 0}, 0, NULL));
  CHECK(!__llvmPopCallConfiguration(&Grid, &Block, &Shared, &Stream));
  CHECK(!llvmLaunchKernel(Tokens + Older, Grid, Block, &Packed, Shared, Stream));
  __tgt_target_data_end(0, 1, Addresses, Addresses, Sizes, Types);
  CHECK(Out[0] == 3 && Out[1] == 5 && Out[2] == 4);
  CHECK(__tgt_activate_record_replay(0, 0, NULL, 1, 0, &Counter) != 0);
}

SCENARIO(callTheHost) {
  registerImage(architecture(), "");
  launch(0, CallHost, 1, 1, 0);
}

TEST(onlyACallToTheHostNeedsTheRpcServer) {
  registerImage(architecture(), "-plain");
  CHECK_EQ(launch(0, Spmd, 1, 1, 0), 0);
  CHECK_SAYS(RUN(callTheHost, SIGABRT, NULL), "needs LLVM's RPC server");
}

SCENARIO(launchInAChild) {
  int Status = 0;
  registerImage(architecture(), "");
  __tgt_target_data_begin(0, 1, Addresses, Addresses, Sizes, Types);
  if (fork() == 0) {
    CHECK(omp_get_num_devices() == 2 && !omp_target_alloc(8, 1));
    __tgt_target_data_end(0, 1, Addresses, Addresses, Sizes, Types);
    _exit(0);
  }
  CHECK(wait(&Status) > 0 && WIFSIGNALED(Status) && WTERMSIG(Status) == SIGABRT);
  CHECK_EQ(launch(0, Spmd, 1, 1, 0), 0);
}

TEST(theChildOfAForkIsRefusedItsParentsGpus) {
  CHECK_SAYS(RUN(launchInAChild, 0, NULL), "device 0 and its data did not survive a fork");
}

SCENARIO(launchTheOtherVendorsImage) {
  registerImage(isCuda() ? "gfx942" : "sm_90", "-plain");
  launch(-1, Spmd, 1, 1, 0);
}

TEST(anImageThatCannotRunIsRefused) {
  const char *Said = RUN(launchTheOtherVendorsImage, SIGABRT, "OMP_TARGET_OFFLOAD=mandatory");
  CHECK(contains(Said, "gfx942") && contains(Said, "sm_90"));
}

void *llvm_omp_target_alloc_shared(size_t, int);

/// Fills, and copies a box out of, 16 bytes on device 0.
static void exercise(char *Memory) {
  const size_t Volume[] = {2, 2}, Offsets[] = {1, 1}, Origin[] = {0, 0}, Square[] = {4, 4};
  char Back[5] = {0}, *Second = omp_target_alloc(4, 1);
  CHECK(!omp_target_memcpy(Memory, "0123456789abcdef", 16, 0, 0, 0, Host));
  CHECK(omp_target_memset(Memory + 6, 'x', 4, 0));
  CHECK(
      !omp_target_memcpy_rect(Second, Memory, 1, 2, Volume, Origin, Offsets, Volume, Square, 1, 0));
  CHECK(!omp_target_memcpy(Back, Second, 4, 0, 0, Host, 1) && strcmp(Back, "5xxa") == 0);
  omp_target_free(Second, 1);
}

TEST(theRoutinesWorkOnEachKindOfMemory) {
  registerImage(architecture(), "");
  char *Shared = llvm_omp_target_alloc_shared(16, 0);
  exercise(omp_target_alloc(16, 0));
  exercise(Shared);
  CHECK(Shared[7] == 'x' && omp_target_is_accessible(Shared + 4, 8, 0));
  CHECK(!omp_target_is_accessible(Out, 8, 0));
}

static void *driver(const char *Name) {
  void *Library = dlopen(isCuda() ? "libcuda.so.1" : "libhsa-runtime64.so.1", RTLD_NOW);
  CHECK(Library && dlsym(Library, Name));
  return dlsym(Library, Name);
}
#define CUDA(Name, Parameters, ...) CHECK_EQ(((int(*) Parameters)driver(#Name))(__VA_ARGS__), 0)
#define HSA(Name) ((__typeof__(&(Name)))driver(#Name))

SCENARIO(measureTheDevice) {
  registerImage(architecture(), "");
  omp_interop_t Object = __tgt_interop_get(NULL, 0, 0, 0, NULL, NULL, NULL);
  uint64_t Hz = 1000000000;
  uint32_t Units = 0, Warps = 0;
  if (isCuda()) {
    enum { Multiprocessors = 16, ThreadsPerMultiprocessor = 39 };
    CUDA(cuDeviceGetAttribute, (uint32_t *, int, int), &Units, Multiprocessors, 0);
    CUDA(cuDeviceGetAttribute, (uint32_t *, int, int), &Warps, ThreadsPerMultiprocessor, 0);
    Warps /= Warp;
  } else {
    enum { ComputeUnits = 0xa002, WavesPerUnit = 0xa00a, TimestampFrequency = 0xa016 };
    hsa_agent_t Agent = {(uintptr_t)omp_get_interop_ptr(Object, omp_ipr_device, NULL)};
    CHECK(!HSA(hsa_agent_get_info)(Agent, (hsa_agent_info_t)ComputeUnits, &Units) &&
          !HSA(hsa_agent_get_info)(Agent, (hsa_agent_info_t)WavesPerUnit, &Warps) &&
          !HSA(hsa_agent_get_info)(Agent, (hsa_agent_info_t)TimestampFrequency, &Hz));
  }
  CHECK_EQ(launch(0, Measure, 1, 1, 0), 0);
  CHECK_EQ(Out[0], Hz);
  CHECK_EQ(Out[1], Units * Warps);
  printf("%llu Hz.", (unsigned long long)Out[0]);
}

TEST(theClockAndTheParallelismAreTheDrivers) {
  RUN(measureTheDevice, 0, NULL);
  if (!isCuda())
    CHECK_SAYS(RUN(measureTheDevice, 0, "HSA_SIM=arch=gfx90a", "TEST_ARCHITECTURE=gfx90a"),
               "25000000 Hz.");
}

static hsa_signal_t Gate;

static void *finishSlowly(void *Flag) {
  usleep(30000);
  __atomic_store_n((int *)Flag, 1, __ATOMIC_SEQ_CST);
  if (!isCuda())
    HSA(hsa_signal_store_screlease)(Gate, 0);
  return NULL;
}

/// Puts work in the native queue that ends only after `Flag` is set.
static void addForeignWork(omp_interop_t Object, int *Flag) {
  void *Native = omp_get_interop_ptr(Object, omp_ipr_targetsync, NULL);
  if (isCuda()) {
    CUDA(cuCtxSetCurrent, (void *), omp_get_interop_ptr(Object, omp_ipr_device_context, NULL));
    CUDA(cuLaunchHostFunc, (void *, void *, void *), Native, (void *)finishSlowly, Flag);
    return;
  }
  hsa_queue_t *Queue = Native;
  pthread_t Thread;
  CHECK_EQ(HSA(hsa_signal_create)(1, 0, NULL, &Gate), HSA_STATUS_SUCCESS);
  uint64_t Index = HSA(hsa_queue_add_write_index_relaxed)(Queue, 1);
  hsa_barrier_and_packet_t *Packet =
      (hsa_barrier_and_packet_t *)Queue->base_address + Index % Queue->size;
  *Packet = (hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_INVALID, .dep_signal = {Gate}};
  __atomic_store_n(&Packet->header, HSA_PACKET_TYPE_BARRIER_AND | 1 << HSA_PACKET_HEADER_BARRIER,
                   __ATOMIC_RELEASE);
  HSA(hsa_signal_store_screlease)(Queue->doorbell_signal, (hsa_signal_value_t)Index);
  CHECK(pthread_create(&Thread, NULL, finishSlowly, Flag) == 0 && pthread_detach(Thread) == 0);
}

TEST(useAndDestroyWaitForTheNativeQueue) {
  registerImage(architecture(), "");
  omp_interop_t Object = omp_interop_none;
  int Used = 0, Destroyed = 0;
#pragma omp interop init(targetsync : Object) device(1)
  CHECK_EQ(omp_get_interop_int(Object, omp_ipr_fr_id, NULL), isCuda() ? omp_ifr_cuda : 7);
  CHECK_SAYS(omp_get_interop_str(Object, omp_ipr_fr_name, NULL), isCuda() ? "cuda" : "hsa");
  CHECK_SAYS(omp_get_interop_str(Object, omp_ipr_vendor_name, NULL), isCuda() ? "nvidia" : "amd");
  CHECK_EQ(omp_get_interop_int(Object, omp_ipr_device_num, NULL), 1);
  CHECK(omp_get_interop_ptr(Object, omp_ipr_device, NULL));
  CHECK_EQ(omp_get_interop_int(Object, omp_ipr_device, NULL), isCuda() ? 1 : 0);
  addForeignWork(Object, &Used);
#pragma omp interop use(Object)
  CHECK(__atomic_load_n(&Used, __ATOMIC_SEQ_CST));
  addForeignWork(Object, &Destroyed);
#pragma omp interop destroy(Object)
  CHECK(__atomic_load_n(&Destroyed, __ATOMIC_SEQ_CST));
}

// A second release would be a finding, and a missing one would pile up.
TEST(eachNativeQueueIsReleasedOnce) {
  registerImage(architecture(), "");
  size_t (*CountLive)(void) = driver(isCuda() ? "cudaSimLiveObjects" : "hsaSimLiveObjects"),
         Live = 0;
  Preference Preferred[] = {{omp_ifr_sycl, 0, 0}, {omp_ifr_cuda_driver, 0, 0}};
  for (int Round = 0; Round < 60; ++Round) {
    omp_interop_t Object = __tgt_interop_get(NULL, 1, 0, 2, Preferred, NULL, NULL);
    CHECK_EQ(omp_get_interop_int(Object, omp_ipr_fr_id, NULL), isCuda() ? omp_ifr_cuda_driver : 7);
    CHECK(!__tgt_interop_release(NULL, Object, NULL, NULL) &&
          __tgt_interop_release(NULL, Object, NULL, NULL));
    Live = Round == 9 ? CountLive() : Live;
  }
  CHECK(CountLive() < Live + 25);
}

TEST(cudasOrOurMemoryWorksAsADevicePointer) {
  registerImage(architecture(), "");
  void *Memory = NULL;
  omp_interop_t Object = __tgt_interop_get(NULL, 0, 0, 0, NULL, NULL, NULL);
  if (isCuda()) {
    CUDA(cuCtxSetCurrent, (void *), omp_get_interop_ptr(Object, omp_ipr_device_context, NULL));
    CUDA(cuMemAlloc_v2, (void **, size_t), &Memory, sizeof Out);
  } else {
    Memory = omp_target_alloc(sizeof Out, 0);
  }
  exercise(Memory);
  Addresses[0] = Memory;
  Types[0] = MapLiteral | MapParameter;
  CHECK(launch(0, Bare, 4, 2, 0) == 0 &&
        !omp_target_memcpy(Out, Memory, sizeof Out, 0, 0, Host, 0));
  CHECK(Out[0] == 4 && Out[1] == 2);
}
