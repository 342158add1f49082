// Heat diffusion on a plate that is cut into bands of rows, one for each MPI rank and its device.
// In each step the ranks swap their edge rows while their devices work on the rows between.
//
//   mpirun -n 2 bin/mpi

#define _GNU_SOURCE

#include "../example.h"
#include "image.h"

#include <mpi.h>
#include <sched.h>
#include <string.h>

enum { WIDTH = 512, HEIGHT = 512, STEPS = 50, ROW_BYTES = WIDTH * sizeof(float) };

typedef float Row[WIDTH];

typedef struct {
  int Rank, Ranks;
  // The band's first row on the plate, and its height.
  int Top, Rows;
  ol_device_handle_t Device;
  ol_symbol_handle_t Kernel;
  ol_queue_handle_t Queue;
  // On the device: a halo row, the band, and another halo row.
  Row *Current, *Next;
} Band;

// The ranks on this machine that may run on any of our cores, counting us.
static int ranksOnOurCores(MPI_Comm Machine) {
  int Ranks, Sharing = 0;
  MPI_Comm_size(Machine, &Ranks);
  cpu_set_t Ours, *Theirs = calloc(Ranks, sizeof Ours);
  if (!Theirs || sched_getaffinity(0, sizeof Ours, &Ours) != 0)
    fail("cannot tell which cores we have");
  MPI_Allgather(&Ours, sizeof Ours, MPI_BYTE, Theirs, sizeof Ours, MPI_BYTE, Machine);
  for (int Rank = 0; Rank < Ranks; ++Rank) {
    CPU_AND(&Theirs[Rank], &Theirs[Rank], &Ours);
    Sharing += CPU_COUNT(&Theirs[Rank]) > 0;
  }
  free(Theirs);
  return Sharing > 0 ? Sharing : 1;
}

static uint32_t computeUnits(ol_device_handle_t Device) {
  uint32_t Units;
  check(olGetDeviceInfo(Device, OL_DEVICE_INFO_NUM_COMPUTE_UNITS, sizeof Units, &Units));
  return Units;
}

// Left alone, each rank would take every core that it may run on. Ranks that mpirun has not bound
// to cores of their own divide them instead. The setting is read when the library next starts.
static void shareCores(MPI_Comm Machine) {
  ol_device_handle_t Host;
  check(olInit());
  check(olxGetHostDevice(&Host));
  uint32_t Share = computeUnits(Host) / ranksOnOurCores(Machine);
  check(olShutDown());
  char Threads[16];
  snprintf(Threads, sizeof Threads, "%u", Share > 0 ? Share : 1);
  setenv("OFFLOAD_CPU_THREADS", Threads, /*overwrite=*/0);
}

// The ranks on a machine take its GPUs in turn. A launcher can also choose, with OFFLOAD_DEVICES.
static ol_device_handle_t chooseDevice(MPI_Comm Machine) {
  DeviceList List = devicesFor(image, image_size);
  int Place, Best = 1;
  MPI_Comm_rank(Machine, &Place);
  while (Best < List.Count && deviceType(List.Devices[Best]) == deviceType(List.Devices[0]))
    ++Best;
  return List.Devices[Place % Best];
}

// Starts to compute `Count` rows from row `First` on, where row 0 is the upper halo.
static void diffuse(const Band *B, int First, int Count) {
  struct {
    Row *From, *To;
    int Width;
  } Arguments = {B->Current + First, B->Next + First, WIDTH};
  ol_kernel_launch_size_args_t Grid = covering(WIDTH, 128);
  Grid.Dimensions = 2;
  Grid.NumGroups.y = Count;
  check(olLaunchKernel(B->Queue, B->Device, B->Kernel, &Arguments, sizeof Arguments, &Grid));
}

// Sends row `Edge` to rank `To`, and puts what rank `From` sends in row `Halo`.
static void shift(const Band *B, int Edge, int To, int Halo, int From) {
  Row Sent, Received;
  To = To < 0 || To == B->Ranks ? MPI_PROC_NULL : To;
  From = From < 0 || From == B->Ranks ? MPI_PROC_NULL : From;
  // With no queue, these copies do not wait for the kernel.
  check(olxMemcpy(NULL, Sent, B->Current + Edge, ROW_BYTES));
  MPI_Sendrecv(Sent, WIDTH, MPI_FLOAT, To, 0, Received, WIDTH, MPI_FLOAT, From, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  if (From != MPI_PROC_NULL)
    check(olxMemcpy(NULL, B->Current + Halo, Received, ROW_BYTES));
}

static void step(Band *B) {
  diffuse(B, 2, B->Rows - 2);
  shift(B, 1, B->Rank - 1, B->Rows + 1, B->Rank + 1);
  shift(B, B->Rows, B->Rank + 1, 0, B->Rank - 1);
  diffuse(B, 1, 1);
  diffuse(B, B->Rows, 1);
  check(olSyncQueue(B->Queue));
  Row *Older = B->Current;
  B->Current = B->Next;
  B->Next = Older;
}

// The same steps on the whole plate, whose outermost rows and columns are fixed.
static void solveOnHost(Row *Plate) {
  static Row Before[HEIGHT + 2];
  for (int Step = 0; Step < STEPS; ++Step) {
    memcpy(Before, Plate, sizeof Before);
    for (int Y = 1; Y <= HEIGHT; ++Y)
      for (int X = 1; X < WIDTH - 1; ++X)
        Plate[Y][X] =
            (Before[Y][X - 1] + Before[Y][X + 1] + Before[Y - 1][X] + Before[Y + 1][X]) / 4;
  }
}

static Row *upload(const Band *B, Row *Plate) {
  void *Address;
  size_t Size = (size_t)(B->Rows + 2) * ROW_BYTES;
  check(olMemAlloc(B->Device, OL_ALLOC_TYPE_DEVICE, Size, &Address));
  check(olxMemcpy(NULL, Address, Plate + B->Top, Size));
  return Address;
}

static void solve(Band *B) {
  static Row Plate[HEIGHT + 2], Result[HEIGHT];
  for (int Y = 0; Y < HEIGHT + 2; ++Y)
    for (int X = 0; X < WIDTH; ++X)
      Plate[Y][X] = (float)((X * X + Y * Y * 3) % 101);
  B->Current = upload(B, Plate);
  B->Next = upload(B, Plate);
  for (int Step = 0; Step < STEPS; ++Step)
    step(B);
  check(olxMemcpy(NULL, Result, B->Current + 1, (size_t)B->Rows * ROW_BYTES));
  check(olMemFree(B->Current));
  check(olMemFree(B->Next));

  solveOnHost(Plate);
  for (int Y = 0; Y < B->Rows; ++Y)
    for (int X = 0; X < WIDTH; ++X)
      if (Result[Y][X] != Plate[B->Top + Y + 1][X])
        fail("the band is wrong");
}

int main(int Count, char **Words) {
  // The library has threads, but only this one calls MPI.
  int Provided;
  MPI_Init_thread(&Count, &Words, MPI_THREAD_FUNNELED, &Provided);
  Band B = {0};
  MPI_Comm_rank(MPI_COMM_WORLD, &B.Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &B.Ranks);
  if (HEIGHT / B.Ranks < 3)
    fail("there are too many ranks for each to have three rows");
  B.Top = HEIGHT * B.Rank / B.Ranks;
  B.Rows = HEIGHT * (B.Rank + 1) / B.Ranks - B.Top;

  MPI_Comm Machine;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &Machine);
  shareCores(Machine);
  check(olInit());
  B.Device = chooseDevice(Machine);
  MPI_Comm_free(&Machine);

  ol_program_handle_t Program;
  check(olCreateProgram(B.Device, image, image_size, &Program));
  B.Kernel = findKernel(Program, "diffuse");
  check(olCreateQueue(B.Device, &B.Queue));
  solve(&B);
  printf("rank %d has %u %s; ", B.Rank, computeUnits(B.Device),
         deviceType(B.Device) == OL_DEVICE_TYPE_GPU ? "compute units" : "threads");
  reportSuccess("its band", B.Device);

  check(olDestroyQueue(B.Queue));
  check(olDestroyProgram(Program));
  check(olShutDown());
  MPI_Finalize();
  return EXIT_SUCCESS;
}
