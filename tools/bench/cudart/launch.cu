// Times a launch through the CUDA runtime layer beside the call of liboffload that it becomes.
//
// Only the submission is timed: the queue is held up meanwhile. The argument is olcc's image of
// this file.

#include <offload/OffloadExt.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>
#include <unistd.h>

extern "C" __global__ void store(int *Place, int Value) { *Place = Value; }

static std::atomic<bool> IsOpen;

static void hold(void *) {
  while (!IsOpen)
    usleep(100);
}

// The nanoseconds of one launch, in the fastest of many batches.
template <class Hold, class Launch, class Wait>
static double fastest(Hold Block, Launch Add, Wait Drain) {
  const int Batch = 200;
  double Best = 1e9;
  for (int Round = 0; Round < 500; ++Round) {
    IsOpen = false;
    Block();
    auto Start = std::chrono::steady_clock::now();
    for (int Index = 0; Index < Batch; ++Index)
      Add();
    std::chrono::duration<double, std::nano> Time = std::chrono::steady_clock::now() - Start;
    IsOpen = true;
    Drain();
    Best = std::min(Best, Time.count() / Batch);
  }
  return Best;
}

int main(int, char **Arguments) {
  std::ifstream File(Arguments[1], std::ios::binary);
  std::string Image(std::istreambuf_iterator<char>(File), {});
  int *Place, Value = 1;
  ol_device_handle_t Device;
  ol_program_handle_t Program;
  ol_symbol_handle_t Kernel;
  ol_queue_handle_t Queue;
  if (cudaMalloc(&Place, sizeof Value) ||
      olGetMemInfo(Place, OL_MEM_INFO_DEVICE, sizeof Device, &Device) ||
      olCreateProgram(Device, Image.data(), Image.size(), &Program) ||
      olGetSymbol(Program, "store", OL_SYMBOL_KIND_KERNEL, &Kernel) ||
      olCreateQueue(Device, &Queue))
    return 1;

  bool HasFailed = false;
  ol_kernel_launch_size_args_t One = {1, {1, 1, 1}, {1, 1, 1}, 0};
  void *Addresses[] = {&Place, &Value};
  size_t Sizes[] = {sizeof Place, sizeof Value};
  double Direct = fastest([&] { olLaunchHostFunction(Queue, hold, nullptr); },
                          [&] {
                            HasFailed |= !!olxLaunchKernel(Queue, Device, Kernel, &One, nullptr, 2,
                                                           Addresses, Sizes);
                          },
                          [&] { olSyncQueue(Queue); });
  std::printf("| `olxLaunchKernel` | %.0f ns |\n", Direct);

  cudaStream_t Blocking, Free;
  cudaStreamCreate(&Blocking);
  cudaStreamCreateWithFlags(&Free, cudaStreamNonBlocking);
  for (auto [Name, Stream] : {std::pair{"the legacy", cudaStreamLegacy},
                              {"a blocking", Blocking},
                              {"a non-blocking", Free}}) {
    cudaStream_t In = Stream;
    double Time =
        fastest([&] { cudaLaunchHostFunc(In, hold, nullptr); },
                [&] { store<<<1, 1, 0, In>>>(Place, Value); }, [&] { cudaStreamSynchronize(In); });
    std::printf("| `<<<...>>>` in %s stream | %.0f ns more |\n", Name, Time - Direct);
  }

  const int Nodes = 10;
  cudaGraph_t Graph;
  cudaGraphExec_t Executable;
  cudaStreamBeginCapture(Free, cudaStreamCaptureModeGlobal);
  for (int Index = 0; Index < Nodes; ++Index)
    store<<<1, 1, 0, Free>>>(Place, Value);
  cudaStreamEndCapture(Free, &Graph);
  cudaGraphInstantiate(&Executable, Graph);
  double Replay =
      fastest([&] { cudaLaunchHostFunc(Free, hold, nullptr); },
              [&] { cudaGraphLaunch(Executable, Free); }, [&] { cudaStreamSynchronize(Free); });
  std::printf("| each kernel in a graph of %d | %.0f ns more |\n", Nodes, Replay / Nodes - Direct);
  return HasFailed || cudaGetLastError() != cudaSuccess;
}
