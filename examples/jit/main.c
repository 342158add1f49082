// A small just-in-time compiler. It writes a kernel for the polynomial whose coefficients are its
// arguments, as LLVM IR, and runs that on the first device.
//
//     jit 2 0 -3 1        is 2x^3 - 3x + 1

#include "../example.h"

#include <inttypes.h>
#include <time.h>

enum { COUNT = 100000, GROUP_SIZE = 256, MAX_TERMS = 64 };

// Highest power first. The arithmetic wraps, so that the device and the host agree exactly.
typedef struct {
  uint32_t Coefficients[MAX_TERMS];
  int Terms;
} Polynomial;

// All that differs between the vendors.
typedef struct {
  const char *Triple, *Convention, *GroupIndex, *ThreadIndex;
} Dialect;

// The CPU device takes this one too.
static const Dialect Nvidia = {"nvptx64-nvidia-cuda", "ptx_kernel",
                               "llvm.nvvm.read.ptx.sreg.ctaid.x", "llvm.nvvm.read.ptx.sreg.tid.x"};
static const Dialect Amd = {"amdgcn-amd-amdhsa", "amdgpu_kernel", "llvm.amdgcn.workgroup.id.x",
                            "llvm.amdgcn.workitem.id.x"};

// The kernel stores the polynomial's value at each index. The caller frees the text.
static char *generate(const Polynomial *Wanted, const Dialect *For, size_t *Size) {
  char *Text = NULL;
  FILE *Out = open_memstream(&Text, Size);
  if (!Out)
    fail("there is no memory for the kernel's text");
  fprintf(Out,
          "target triple = \"%s\"\n"
          "declare i32 @%s()\n"
          "declare i32 @%s()\n"
          "define %s void @evaluate(ptr addrspace(1) %%values) {\n"
          "  %%group = call i32 @%s()\n"
          "  %%thread = call i32 @%s()\n"
          "  %%first = mul i32 %%group, %d\n"
          "  %%x = add i32 %%first, %%thread\n"
          "  %%wanted = icmp ult i32 %%x, %d\n"
          "  br i1 %%wanted, label %%work, label %%done\n"
          "work:\n"
          "  %%sum0 = add i32 0, 0\n",
          For->Triple, For->GroupIndex, For->ThreadIndex, For->Convention, For->GroupIndex,
          For->ThreadIndex, GROUP_SIZE, COUNT);
  for (int I = 0; I < Wanted->Terms; ++I) {
    fprintf(Out, "  %%product%d = mul i32 %%sum%d, %%x\n", I, I);
    fprintf(Out, "  %%sum%d = add i32 %%product%d, %" PRId32 "\n", I + 1, I,
            (int32_t)Wanted->Coefficients[I]);
  }
  fprintf(Out,
          "  %%place = getelementptr i32, ptr addrspace(1) %%values, i32 %%x\n"
          "  store i32 %%sum%d, ptr addrspace(1) %%place\n"
          "  br label %%done\n"
          "done:\n"
          "  ret void\n"
          "}\n",
          Wanted->Terms);
  if (fclose(Out) != 0)
    fail("there is no memory for the kernel's text");
  return Text;
}

static double milliseconds(void) {
  struct timespec Now;
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return (double)Now.tv_sec * 1e3 + (double)Now.tv_nsec / 1e6;
}

// Only the first load of a text compiles it. Later ones, in any process, find it in the cache.
static ol_program_handle_t load(const Polynomial *Wanted, ol_device_handle_t Device) {
  ol_platform_handle_t Platform;
  ol_platform_backend_t Backend;
  check(olGetDeviceInfo(Device, OL_DEVICE_INFO_PLATFORM, sizeof(void *), &Platform));
  check(olGetPlatformInfo(Platform, OL_PLATFORM_INFO_BACKEND, sizeof Backend, &Backend));
  size_t Size;
  char *Text = generate(Wanted, Backend == OL_PLATFORM_BACKEND_AMDGPU ? &Amd : &Nvidia, &Size);

  ol_program_handle_t Program;
  double Start = milliseconds();
  check(olCreateProgram(Device, Text, Size, &Program));
  printf("loaded %zu bytes of IR in %.2f ms\n", Size, milliseconds() - Start);
  free(Text);
  return Program;
}

static Polynomial parse(int Count, char **Words) {
  if (Count == 0)
    return (Polynomial){{2, 0, (uint32_t)-3, 1}, 4};
  if (Count > MAX_TERMS)
    fail("there are too many coefficients");
  Polynomial Parsed = {{0}, Count};
  for (int I = 0; I < Count; ++I) {
    char *End;
    Parsed.Coefficients[I] = (uint32_t)strtoll(Words[I], &End, 10);
    if (End == Words[I] || *End)
      fail("expected whole numbers, the highest power's first");
  }
  return Parsed;
}

static uint32_t valueAt(const Polynomial *Wanted, uint32_t X) {
  uint32_t Sum = 0;
  for (int I = 0; I < Wanted->Terms; ++I)
    Sum = Sum * X + Wanted->Coefficients[I];
  return Sum;
}

int main(int Count, char **Words) {
  Polynomial Wanted = parse(Count - 1, Words + 1);
  check(olInit());
  DeviceList All = {{NULL}, 0};
  check(olIterateDevices(appendDevice, &All));
  ol_device_handle_t Device = All.Devices[0];
  ol_program_handle_t Program = load(&Wanted, Device);

  void *Memory;
  check(olMemAlloc(Device, OL_ALLOC_TYPE_HOST, COUNT * sizeof(uint32_t), &Memory));
  ol_kernel_launch_size_args_t Grid = covering(COUNT, GROUP_SIZE);
  check(olLaunchKernel(NULL, Device, findKernel(Program, "evaluate"), (const void *)&Memory,
                       sizeof Memory, &Grid));
  const uint32_t *Values = Memory;
  for (uint32_t X = 0; X < COUNT; ++X)
    if (Values[X] != valueAt(&Wanted, X))
      fail("the kernel gave a wrong value");
  reportSuccess("the polynomial", Device);

  check(olMemFree(Memory));
  check(olDestroyProgram(Program));
  check(olShutDown());
  return 0;
}
