// What the examples share: giving up at an error, and choosing a device.

#pragma once

#include <offload/OffloadExt.h>

#include <stdio.h>
#include <stdlib.h>

__attribute__((noreturn)) static inline void fail(const char *Message) {
  fprintf(stderr, "error: %s\n", Message);
  exit(EXIT_FAILURE);
}

static inline void check(ol_result_t Result) {
  if (Result != OL_SUCCESS)
    fail(Result->Details);
}

enum { MAX_DEVICES = 64 };

typedef struct {
  ol_device_handle_t Devices[MAX_DEVICES];
  int Count;
} DeviceList;

static inline bool appendDevice(ol_device_handle_t Device, void *UserData) {
  DeviceList *List = (DeviceList *)UserData;
  List->Devices[List->Count++] = Device;
  return List->Count < MAX_DEVICES;
}

static inline ol_device_type_t deviceType(ol_device_handle_t Device) {
  ol_device_type_t Type;
  check(olGetDeviceInfo(Device, OL_DEVICE_INFO_TYPE, sizeof Type, &Type));
  return Type;
}

// The devices that an image suits, GPUs first. There is at least one.
static inline DeviceList devicesFor(const void *Image, size_t Size) {
  DeviceList All = {{NULL}, 0}, Suited = {{NULL}, 0};
  check(olIterateDevices(appendDevice, &All));
  for (int I = 0; I < All.Count; ++I) {
    bool Suits;
    check(olIsValidBinary(All.Devices[I], Image, Size, &Suits));
    if (Suits && deviceType(All.Devices[I]) != OL_DEVICE_TYPE_HOST)
      appendDevice(All.Devices[I], &Suited);
  }
  if (Suited.Count == 0)
    fail("the kernels were built for none of the devices");
  return Suited;
}

static inline ol_symbol_handle_t findKernel(ol_program_handle_t Program, const char *Name) {
  ol_symbol_handle_t Kernel;
  check(olGetSymbol(Program, Name, OL_SYMBOL_KIND_KERNEL, &Kernel));
  return Kernel;
}

// A row of groups with at least `Threads` threads in all.
static inline ol_kernel_launch_size_args_t covering(uint32_t Threads, uint32_t GroupSize) {
  ol_kernel_launch_size_args_t Grid = {
      1, {(Threads + GroupSize - 1) / GroupSize, 1, 1}, {GroupSize, 1, 1}, 0};
  return Grid;
}

static inline void reportSuccess(const char *What, ol_device_handle_t Device) {
  char Name[256], Architecture[64];
  check(olGetDeviceInfo(Device, OL_DEVICE_INFO_NAME, sizeof Name, Name));
  check(olGetDeviceInfo(Device, OLX_DEVICE_INFO_ARCHITECTURE, sizeof Architecture, Architecture));
  printf("%s is correct on %s (%s)\n", What, Name, Architecture);
}
