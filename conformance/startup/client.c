// Starts the library, lists the devices and shuts down. With an argument, it then prints its peak
// resident memory in KiB and the shared objects that it has loaded.

#define _GNU_SOURCE

#include <offload/OffloadAPI.h>

#include <link.h>
#include <stdio.h>
#include <string.h>

static bool list(ol_device_handle_t Device, void *Count) {
  char Name[256];
  *(int *)Count += olGetDeviceInfo(Device, OL_DEVICE_INFO_NAME, sizeof Name, Name) == OL_SUCCESS;
  return true;
}

static int printObject(struct dl_phdr_info *Object, size_t Size, void *Unused) {
  (void)Size, (void)Unused;
  if (Object->dlpi_name[0] == '/')
    printf("object:%s\n", Object->dlpi_name);
  return 0;
}

// getrusage would count what the parent had when it forked.
static void printPeakMemory(void) {
  FILE *Status = fopen("/proc/self/status", "r");
  if (!Status)
    return;
  for (char Line[256]; fgets(Line, sizeof Line, Status);)
    if (strncmp(Line, "VmHWM:", 6) == 0)
      fputs(Line, stdout);
  fclose(Status);
}

int main(int Count, char **Words) {
  (void)Words;
  int Devices = 0;
  if (olInit() || olIterateDevices(list, &Devices) || olShutDown() || Devices == 0)
    return 1;
  if (Count > 1) {
    printPeakMemory();
    dl_iterate_phdr(printObject, NULL);
  }
  return 0;
}
