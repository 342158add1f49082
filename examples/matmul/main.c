// Multiplies two matrices on the best device, checks the product and reports the speed.
//
//   olcc kernel.c -o matmul.bin
//   cc main.c $(pkg-config --cflags --libs offload) -o matmul
//   ./matmul matmul.bin
//
// CMakeLists.txt embeds the image instead, so that program needs no argument.

#include "matmul.h"
#ifdef EMBED_IMAGE
#include "matmul_image.h"
#endif

#include <offload/OffloadExt.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// No multiple of TILE, so the kernel's bounds guards matter.
enum { N = 1000, ROUNDS = 5 };

typedef struct {
  const void *Bytes;
  size_t Size;
} Image;

typedef struct {
  Image Code;
  ol_device_handle_t Best;
  ol_device_handle_t Host;
} Search;

// The kernel's parameters, as a struct.
typedef struct {
  void *A;
  void *B;
  void *C;
  int Size;
} Arguments;

static void fail(const char *Message) {
  fprintf(stderr, "matmul: %s\n", Message);
  exit(EXIT_FAILURE);
}

static void check(ol_result_t Result) {
  if (Result != OL_SUCCESS)
    fail(Result->Details);
}

static Image readImage(const char *Path) {
  FILE *File = fopen(Path, "rb");
  long Size = File && fseek(File, 0, SEEK_END) == 0 ? ftell(File) : -1;
  void *Bytes = Size > 0 && fseek(File, 0, SEEK_SET) == 0 ? malloc(Size) : NULL;
  if (!Bytes || fread(Bytes, Size, 1, File) != 1)
    fail("cannot read the kernel image");
  fclose(File);
  return (Image){Bytes, Size};
}

static Image chooseImage(int Count, char **Words) {
#ifdef EMBED_IMAGE
  if (Count == 1)
    return (Image){matmul_image, matmul_image_size};
#endif
  if (Count != 2)
    fail("usage: matmul IMAGE");
  return readImage(Words[1]);
}

// Devices come best first, so the first one that the image suits wins.
static bool consider(ol_device_handle_t Device, void *UserData) {
  Search *Found = UserData;
  ol_device_type_t Type;
  check(olGetDeviceInfo(Device, OL_DEVICE_INFO_TYPE, sizeof Type, &Type));
  if (Type == OL_DEVICE_TYPE_HOST)
    Found->Host = Device;
  bool Suits;
  check(olIsValidBinary(Device, Found->Code.Bytes, Found->Code.Size, &Suits));
  if (Suits && !Found->Best)
    Found->Best = Device;
  return true;
}

static double seconds(void) {
  struct timespec Now;
  timespec_get(&Now, TIME_UTC);
  return (double)Now.tv_sec + (double)Now.tv_nsec * 1e-9;
}

// The inputs are small integers, so every sum is exact in any order.
static void verify(float A[N][N], float B[N][N], float C[N][N]) {
  for (int Row = 0; Row < N; ++Row) {
    float Expected[N] = {0};
    for (int K = 0; K < N; ++K)
      for (int Column = 0; Column < N; ++Column)
        Expected[Column] += A[Row][K] * B[K][Column];
    for (int Column = 0; Column < N; ++Column)
      if (C[Row][Column] != Expected[Column])
        fail("the product is wrong");
  }
}

static void report(ol_device_handle_t Device, ol_symbol_handle_t Kernel, double Seconds) {
  char Name[256], Architecture[64], Executor[64];
  uint32_t Units;
  ol_device_type_t Type;
  check(olGetDeviceInfo(Device, OL_DEVICE_INFO_NAME, sizeof Name, Name));
  check(olGetDeviceInfo(Device, OLX_DEVICE_INFO_ARCHITECTURE, sizeof Architecture, Architecture));
  check(olGetDeviceInfo(Device, OL_DEVICE_INFO_NUM_COMPUTE_UNITS, sizeof Units, &Units));
  check(olGetDeviceInfo(Device, OL_DEVICE_INFO_TYPE, sizeof Type, &Type));
  check(olGetSymbolInfo(Kernel, OLX_SYMBOL_INFO_KERNEL_EXECUTOR, sizeof Executor, Executor));
  printf("device: %s (%s)\n", Name, Architecture);
  printf("executor: %s\n", Executor);
  printf("%s: %u\n", Type == OL_DEVICE_TYPE_GPU ? "compute units" : "worker threads", Units);
  printf("result: %d x %d product is correct\n", N, N);
  printf("speed: %.1f GFLOP/s\n", 2.0 * N * N * N / Seconds * 1e-9);
}

int main(int Count, char **Words) {
  static Search Found;
  Found.Code = chooseImage(Count, Words);
  static float A[N][N], B[N][N], C[N][N];
  for (int Row = 0; Row < N; ++Row)
    for (int Column = 0; Column < N; ++Column) {
      A[Row][Column] = (float)((Row * 7 + Column * 3) % 17 - 8);
      B[Row][Column] = (float)((Row * 5 + Column * 11) % 13 - 6);
    }

  check(olInit());
  check(olIterateDevices(consider, &Found));
  // If the image suits no device, loading it says why.
  ol_device_handle_t Device = Found.Best ? Found.Best : Found.Host;

  ol_program_handle_t Program;
  ol_symbol_handle_t Kernel;
  ol_queue_handle_t Queue;
  check(olCreateProgram(Device, Found.Code.Bytes, Found.Code.Size, &Program));
  check(olGetSymbol(Program, "matmul", OL_SYMBOL_KIND_KERNEL, &Kernel));
  check(olCreateQueue(Device, &Queue));

  Arguments Args = {.Size = N};
  check(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, sizeof A, &Args.A));
  check(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, sizeof B, &Args.B));
  check(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, sizeof C, &Args.C));
  check(olMemcpy(NULL, Args.A, Device, A, Found.Host, sizeof A));
  check(olMemcpy(NULL, Args.B, Device, B, Found.Host, sizeof B));

  uint32_t Tiles = (N + TILE - 1) / TILE;
  ol_kernel_launch_size_args_t Grid = {
      .Dimensions = 2, .NumGroups = {Tiles, Tiles, 1}, .GroupSize = {TILE, TILE, 1}};
  double Fastest = 0;
  for (int Round = 0; Round < ROUNDS; ++Round) {
    double Start = seconds();
    check(olLaunchKernel(Queue, Device, Kernel, &Args, sizeof Args, &Grid));
    check(olSyncQueue(Queue));
    double Elapsed = seconds() - Start;
    if (Round == 0 || Elapsed < Fastest)
      Fastest = Elapsed;
  }
  check(olMemcpy(NULL, C, Found.Host, Args.C, Device, sizeof C));
  verify(A, B, C);
  report(Device, Kernel, Fastest);

  check(olMemFree(Args.A));
  check(olMemFree(Args.B));
  check(olMemFree(Args.C));
  check(olDestroyQueue(Queue));
  check(olDestroyProgram(Program));
  check(olShutDown());
  return EXIT_SUCCESS;
}
