// Source for LLVM's release LEVEL, which names the headers in both of the usual ways.

#include <offload/OffloadPrint.hpp>

#include <OffloadAPI.h>
#include <offload/OffloadAPI.h>

#include <iostream>

#ifndef OLX_EXTENSIONS
#error "This is not liboffload's header"
#endif

#ifdef LEVEL
static_assert(OL_API_LEVEL == LEVEL);
#endif

int main() {
#if OL_API_LEVEL == 22
  ol_result_t Result = olInit();
#else
  // Level 22's function of this name would ignore the argument.
  const ol_init_args_t Empty = {};
  if (olInit(&Empty) == OL_SUCCESS)
    return 1;
  ol_result_t Result = olInit(nullptr);
#endif
#if OL_API_LEVEL >= 24
  ol_device_handle_t Device = nullptr;
  ol_context_handle_t Context = nullptr, Found = nullptr;
  ol_queue_handle_t Queue = nullptr;
  uint32_t Lanes = 0;
  auto first = [](ol_device_handle_t Each, void *Out) {
    return !(*static_cast<ol_device_handle_t *>(Out) = Each);
  };
  if (olIterateDevices(first, &Device) || olCreateContext(1, &Device, &Context) ||
      olCreateQueue(Context, Device, &Queue) ||
      olGetQueueInfo(Queue, OL_QUEUE_INFO_CONTEXT, sizeof Found, &Found) || Found != Context ||
      olGetDeviceInfo(Device, OL_DEVICE_INFO_NUM_LANES, sizeof Lanes, &Lanes) || Lanes < 32 ||
      olDestroyQueue(Queue) || olDestroyContext(Context) ||
      olDestroyContext(Context)->Code != OL_ERRC_INVALID_CONTEXT)
    return 1;
#endif
  std::cout << "level " << OL_API_LEVEL << ": " << Result << '\n';
  return olShutDown() == OL_SUCCESS ? 0 : 1;
}
