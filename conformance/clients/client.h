// What the suite's small client programs share. Any failure ends the process.

#pragma once

#include <offload/OffloadAPI.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  ol_device_handle_t Device;
  ol_queue_handle_t Queue;
  ol_symbol_handle_t Step;
  struct {
    uint32_t *Data;
    uint32_t Count, Addend;
  } Args;
} Client;

static inline void demand(bool Holds, const char *Otherwise) {
  if (!Holds) {
    fprintf(stderr, "%s\n", Otherwise);
    _exit(1);
  }
}

static inline void check(ol_result_t Result) { demand(!Result, Result ? Result->Details : ""); }

static inline const char *setting(const char *Name) {
  const char *Value = getenv(Name);
  demand(Value, Name);
  return Value;
}

static inline bool findDevice(ol_device_handle_t Device, void *Found) {
  char Uid[256];
  check(olGetDeviceInfo(Device, OL_DEVICE_INFO_UID, sizeof Uid, Uid));
  *(ol_device_handle_t *)Found = Device;
  return strcmp(Uid, setting("OFFLOAD_CTS_DEVICE")) != 0;
}

// Starts the library, and loads the kernel `step` on the device under test.
static inline Client startClient(void) {
  static char Image[1 << 22];
  FILE *File = fopen(setting("OFFLOAD_CTS_IMAGE"), "rb");
  demand(File, "cannot open the image");
  size_t Size = fread(Image, 1, sizeof Image, File);
  fclose(File);

  Client Made = {.Args = {NULL, 1 << 14, 1}};
  ol_program_handle_t Program;
  check(olInit());
  check(olIterateDevices(findDevice, &Made.Device));
  check(olCreateQueue(Made.Device, &Made.Queue));
  check(olCreateProgram(Made.Device, Image, Size, &Program));
  check(olGetSymbol(Program, "step", OL_SYMBOL_KIND_KERNEL, &Made.Step));
  check(olMemAlloc(Made.Device, OL_ALLOC_TYPE_HOST, Made.Args.Count * 4, (void **)&Made.Args.Data));
  return Made;
}

static inline void launchStep(const Client *On) {
  ol_kernel_launch_size_args_t Size = {1, {On->Args.Count / 64, 1, 1}, {64, 1, 1}, 0};
  check(olLaunchKernel(On->Queue, On->Device, On->Step, &On->Args, sizeof On->Args, &Size));
}

static inline void setFirstWord(void *Data) {
  size_t Size;
  check(olGetMemInfoSize(Data, OL_MEM_INFO_SIZE, &Size));
  *(uint32_t *)Data = 2;
}

// Does work that needs the library's own threads, and checks the result.
static inline void work(const Client *On) {
  check(olLaunchHostFunction(On->Queue, setFirstWord, On->Args.Data));
  launchStep(On);
  for (bool Empty = false; !Empty; usleep(100))
    check(olGetQueueInfo(On->Queue, OL_QUEUE_INFO_EMPTY, sizeof Empty, &Empty));
  check(olSyncQueue(On->Queue));
  demand(On->Args.Data[0] == 7, "wrong result");
  launchStep(On);
  check(olSyncQueue(On->Queue));
  demand(On->Args.Data[0] == 22, "wrong result");
}
