// Clients of both API levels in one process. Built as a library once for each level, and with
// PROGRAM as the program that passes one's queue and memory to the other.

#ifdef LEVEL_23
#include <offload/level23/OffloadAPI.h>
#else
#include <offload/OffloadAPI.h>
#endif

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  ol_device_handle_t Device;
  ol_queue_handle_t Queue;
  ol_symbol_handle_t Step;
  uint32_t *Data;
} Shared;

void start22(Shared *Made, const char *Path);
void step22(const Shared *On, uint32_t Addend);
void step23(const Shared *On, uint32_t Addend);

#ifdef PROGRAM

int main(int Count, char **Words) {
  Shared On;
  start22(&On, Words[Count - 1]);
  *On.Data = 1;
  step23(&On, 2);
  step22(&On, 4);
  printf("%u\n", *On.Data);
}

#else

static const ol_kernel_launch_size_args_t One = {1, {1, 1, 1}, {1, 1, 1}, 0};

static void check(ol_result_t Result) {
  if (Result) {
    fprintf(stderr, "%s\n", Result->Details);
    exit(1);
  }
}

#if OL_API_LEVEL == 23

void step23(const Shared *On, uint32_t Addend) {
  ol_init_args_t Init = OL_INIT_ARGS_INIT;
  uint32_t *Data = On->Data, Count = 1;
  void *Arguments[] = {&Data, &Count, &Addend};
  size_t Sizes[] = {sizeof Data, sizeof Count, sizeof Addend};
  ol_event_handle_t Done;
  check(olInit(&Init));
  check(olLaunchKernel(On->Queue, On->Device, On->Step, &One, NULL, 3, Arguments, Sizes));
  check(olCreateEvent(On->Queue, OL_EVENT_FLAGS_ENABLE_PROFILING, &Done));
  check(olSyncEvent(Done));
  check(olShutDown());
}

#else

static bool keepLast(ol_device_handle_t Device, void *Found) {
  *(ol_device_handle_t *)Found = Device;
  return true;
}

void start22(Shared *Made, const char *Path) {
  static char Image[1 << 22];
  FILE *File = fopen(Path, "rb");
  size_t Size = File ? fread(Image, 1, sizeof Image, File) : 0;
  ol_program_handle_t Program;
  check(olInit());
  check(olIterateDevices(keepLast, &Made->Device));
  check(olCreateQueue(Made->Device, &Made->Queue));
  check(olCreateProgram(Made->Device, Image, Size, &Program));
  check(olGetSymbol(Program, "step", OL_SYMBOL_KIND_KERNEL, &Made->Step));
  check(olMemAlloc(Made->Device, OL_ALLOC_TYPE_HOST, 4, (void **)&Made->Data));
}

void step22(const Shared *On, uint32_t Addend) {
  struct {
    uint32_t *Data;
    uint32_t Count, Addend;
  } Arguments = {On->Data, 1, Addend};
  ol_event_handle_t Done;
  check(olLaunchKernel(On->Queue, On->Device, On->Step, &Arguments, sizeof Arguments, &One));
  check(olCreateEvent(On->Queue, &Done));
  check(olSyncEvent(Done));
}

#endif
#endif
