// Kernels with the symbols that clang and LLVM's device runtime give an OpenMP image.

#include <gpuintrin.h>
#include <stdint.h>

struct KernelEnvironment {
  uint8_t StateMachine, Nested, Mode;
  int32_t MinThreads, MaxThreads, MinTeams, MaxTeams, ReductionBytes, ReductionSlots;
  void *Place, *Dynamic;
};

struct LaunchEnvironment {
  uint32_t Counters[2];
  uint64_t *Buffer;
};

struct {
  uint32_t Debug, DeviceCount, DeviceNumber, SharedBytes;
  uint64_t ClockHz, *Indirect, IndirectCount, Parallelism;
} __omp_rtl_device_environment = {0};

uint64_t Counter = 40;
/// Stands for the cell that holds an indirect function's address.
uint64_t Cell = 0x1234;

/// LLVM's device runtime defines this in every image, for a server to fill in.
struct {
  uint32_t PortCount;
  volatile uint32_t *Inbox;
} __llvm_rpc_client = {0};

static void noteGrid(uint64_t Environment, uint64_t *Out) {
  if (__gpu_block_id_x() == 0 && __gpu_thread_id_x() == 0) {
    Out[0] = __gpu_num_blocks_x();
    Out[1] = __gpu_num_threads_x();
    Out[2] = Environment;
  }
}

#define GRID_KERNEL(Name, Mode, MaxThreads)                                                        \
  struct KernelEnvironment Name##_kernel_environment = {0,  0, Mode, 1, MaxThreads, -1,            \
                                                        -1, 0, 0,    0, 0};                        \
  __gpu_kernel void Name(uint64_t Environment, uint64_t *Out) { noteGrid(Environment, Out); }

GRID_KERNEL(generic, 1, 256)
GRID_KERNEL(spmd, 2, -1)
GRID_KERNEL(noLoop, 6, 2)

__gpu_kernel void bare(uint64_t Environment, uint64_t *Out) { noteGrid(Environment, Out); }

/// Has no launch environment, as in CUDA or before version 3 of the arguments.
__gpu_kernel void older(uint64_t *Out) { noteGrid(__gpu_num_blocks_y(), Out); }

struct KernelEnvironment reduce_kernel_environment = {0, 0, 2, 1, 1, -1, -1, 8, 16, 0, 0};

/// Each team leaves its number in the buffer, and the last to finish adds them up.
__gpu_kernel void reduce(struct LaunchEnvironment *Environment, uint64_t *Out) {
  Environment->Buffer[__gpu_block_id_x()] = __gpu_block_id_x();
  if (__atomic_add_fetch(Environment->Counters, 1, __ATOMIC_SEQ_CST) == __gpu_num_blocks_x())
    for (uint32_t Team = 0; Team < __gpu_num_blocks_x(); ++Team)
      Out[0] += Environment->Buffer[Team];
}

__gpu_kernel void describe(uint64_t Environment, uint64_t *Out) {
  (void)Environment;
  Out[0] =
      __omp_rtl_device_environment.DeviceCount * 10 + __omp_rtl_device_environment.DeviceNumber;
  Out[1] = __omp_rtl_device_environment.Indirect[__omp_rtl_device_environment.IndirectCount];
  Out[2] = ++Counter;
}

/// Gets a private descriptor, which is a pointer and a length.
__gpu_kernel void follow(uint64_t Environment, uint64_t *Out, uint64_t *Descriptor) {
  (void)Environment;
  Out[0] = Descriptor[0] == (uint64_t)Out ? Descriptor[1] : 0;
}

__gpu_kernel void measure(uint64_t Environment, uint64_t *Out) {
  (void)Environment;
  Out[0] = __omp_rtl_device_environment.ClockHz;
  Out[1] = __omp_rtl_device_environment.Parallelism;
}

/// Starts as each of LLVM's calls to the host does, by reading the first port's inbox.
__gpu_kernel void callHost(uint64_t Environment, uint64_t *Out) {
  (void)Environment;
  Out[0] = __llvm_rpc_client.Inbox[0];
}
