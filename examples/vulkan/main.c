// One buffer, never copied: our kernel writes it, a Vulkan shader changes it, our kernel reads it.
//
// On the CPU device we allocate, and Vulkan imports the pointer. On a CUDA device Vulkan allocates,
// and we import an opaque descriptor. The host orders the two by waiting for each.

#include "../example.h"
#include "compute.h"
#include "image.h"

#include <string.h>
#include <unistd.h>

enum { COUNT = 1 << 18, BYTES = COUNT * sizeof(uint32_t) };

typedef struct {
  VkBuffer Buffer;
  VkDeviceMemory Memory;
  // The same bytes, for our kernels.
  void *Address;
} Shared;

static bool isCpu(ol_device_handle_t Device) { return deviceType(Device) == OL_DEVICE_TYPE_CPU; }

static const char *extensionFor(ol_device_handle_t Device) {
  return isCpu(Device) ? VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME
                       : VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
}

// Host memory suits any Vulkan device with the extension. A descriptor suits only the same GPU.
static bool canShare(ol_device_handle_t Device, VkPhysicalDevice Physical) {
  if (!hasExtension(Physical, extensionFor(Device)))
    return false;
  if (isCpu(Device))
    return true;
  ol_platform_handle_t Platform;
  ol_platform_backend_t Backend;
  uint8_t Uuid[VK_UUID_SIZE];
  check(olGetDeviceInfo(Device, OL_DEVICE_INFO_PLATFORM, sizeof(ol_platform_handle_t), &Platform));
  check(olGetPlatformInfo(Platform, OL_PLATFORM_INFO_BACKEND, sizeof Backend, &Backend));
  check(olGetDeviceInfo(Device, OLX_DEVICE_INFO_UUID, sizeof Uuid, Uuid));
  VkPhysicalDeviceIDProperties Id = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceProperties2 Properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                            .pNext = &Id};
  vkGetPhysicalDeviceProperties2(Physical, &Properties);
  return Backend == OL_PLATFORM_BACKEND_CUDA && memcmp(Uuid, Id.deviceUUID, sizeof Uuid) == 0;
}

static Vulkan openPair(VkInstance Instance, ol_device_handle_t *Device) {
  VkPhysicalDevice Physical[MAX_DEVICES];
  uint32_t Count = MAX_DEVICES;
  CHECK_VK(vkEnumeratePhysicalDevices(Instance, &Count, Physical));
  DeviceList Ours = devicesFor(image, image_size);
  for (int I = 0; I < Ours.Count; ++I)
    for (uint32_t J = 0; J < Count; ++J)
      if (canShare(Ours.Devices[I], Physical[J])) {
        *Device = Ours.Devices[I];
        return openVulkan(Physical[J], extensionFor(*Device));
      }
  fail("no Vulkan device can share memory with one of ours");
}

static VkMemoryRequirements createBuffer(const Vulkan *V, VkExternalMemoryHandleTypeFlags Type,
                                         Shared *S) {
  VkExternalMemoryBufferCreateInfo External = {
      .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = Type};
  VkBufferCreateInfo Info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                             .pNext = &External,
                             .size = BYTES,
                             .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  CHECK_VK(vkCreateBuffer(V->Device, &Info, NULL, &S->Buffer));
  VkMemoryRequirements Needs;
  vkGetBufferMemoryRequirements(V->Device, S->Buffer, &Needs);
  return Needs;
}

// `External` says where the memory comes from or goes to.
static void bindMemory(const Vulkan *V, VkMemoryRequirements Needs, VkMemoryPropertyFlags Wanted,
                       const void *External, Shared *S) {
  VkPhysicalDeviceMemoryProperties Kinds;
  vkGetPhysicalDeviceMemoryProperties(V->Physical, &Kinds);
  for (uint32_t Index = 0; Index < Kinds.memoryTypeCount; ++Index)
    if (Needs.memoryTypeBits >> Index & 1 && Kinds.memoryTypes[Index].propertyFlags & Wanted) {
      VkMemoryAllocateInfo Info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                   .pNext = External,
                                   .allocationSize = Needs.size,
                                   .memoryTypeIndex = Index};
      CHECK_VK(vkAllocateMemory(V->Device, &Info, NULL, &S->Memory));
      CHECK_VK(vkBindBufferMemory(V->Device, S->Buffer, S->Memory, 0));
      return;
    }
  fail("Vulkan has no suitable type of memory");
}

static Shared shareHostMemory(const Vulkan *V, ol_device_handle_t Device) {
  const VkExternalMemoryHandleTypeFlagBits Type =
      VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
  Shared S;
  VkMemoryRequirements Needs = createBuffer(V, Type, &S);

  // Both the address and the size must be multiples of this alignment.
  VkPhysicalDeviceExternalMemoryHostPropertiesEXT Host = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
  VkPhysicalDeviceProperties2 Properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                            .pNext = &Host};
  vkGetPhysicalDeviceProperties2(V->Physical, &Properties);
  size_t Alignment = Host.minImportedHostPointerAlignment;
  Needs.size = (Needs.size + Alignment - 1) & ~(Alignment - 1);
  check(olxMemAllocAligned(Device, OL_ALLOC_TYPE_HOST, Needs.size, Alignment, &S.Address));

  PFN_vkGetMemoryHostPointerPropertiesEXT Describe =
      (PFN_vkGetMemoryHostPointerPropertiesEXT)vkGetDeviceProcAddr(
          V->Device, "vkGetMemoryHostPointerPropertiesEXT");
  VkMemoryHostPointerPropertiesEXT Pointer = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
  CHECK_VK(Describe(V->Device, Type, S.Address, &Pointer));
  Needs.memoryTypeBits &= Pointer.memoryTypeBits;
  VkImportMemoryHostPointerInfoEXT Import = {
      .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
      .handleType = Type,
      .pHostPointer = S.Address};
  bindMemory(V, Needs, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, &Import, &S);
  return S;
}

static Shared shareGpuMemory(const Vulkan *V, ol_device_handle_t Device) {
  const VkExternalMemoryHandleTypeFlagBits Type = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
  Shared S;
  VkMemoryRequirements Needs = createBuffer(V, Type, &S);
  // A driver may export only memory that is dedicated to one buffer, and always allows that.
  VkMemoryDedicatedAllocateInfo Dedicated = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .buffer = S.Buffer};
  VkExportMemoryAllocateInfo Export = {.sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                       .pNext = &Dedicated,
                                       .handleTypes = Type};
  bindMemory(V, Needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &Export, &S);

  PFN_vkGetMemoryFdKHR GetDescriptor =
      (PFN_vkGetMemoryFdKHR)vkGetDeviceProcAddr(V->Device, "vkGetMemoryFdKHR");
  VkMemoryGetFdInfoKHR Request = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, .memory = S.Memory, .handleType = Type};
  int Descriptor;
  CHECK_VK(GetDescriptor(V->Device, &Request, &Descriptor));
  check(olxMemImport(Device, OLX_EXTERNAL_MEMORY_OPAQUE_FD_DEDICATED, Descriptor, Needs.size,
                     &S.Address));
  close(Descriptor);
  return S;
}

static void roundTrip(const Vulkan *V, ol_device_handle_t Device, const Shared *S) {
  ol_program_handle_t Program;
  check(olCreateProgram(Device, image, image_size, &Program));
  void *Arguments[2] = {S->Address};
  check(olMemAlloc(Device, OL_ALLOC_TYPE_MANAGED, sizeof(uint32_t), &Arguments[1]));
  uint32_t *Changed = Arguments[1];
  *Changed = 0;

  // With no queue, a launch has finished when it returns.
  ol_kernel_launch_size_args_t Grid = covering(COUNT, 256);
  check(olLaunchKernel(NULL, Device, findKernel(Program, "writeSquares"), Arguments,
                       sizeof Arguments[0], &Grid));
  runShader(V, S->Buffer, COUNT,
            isCpu(Device) ? VK_QUEUE_FAMILY_IGNORED : VK_QUEUE_FAMILY_EXTERNAL);
  check(olLaunchKernel(NULL, Device, findKernel(Program, "countChanged"), Arguments,
                       sizeof Arguments, &Grid));
  if (*Changed != COUNT)
    fail("the kernel does not see what the shader should have written");

  check(olMemFree(Changed));
  check(olDestroyProgram(Program));
}

int main(void) {
  VkApplicationInfo Application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                   .apiVersion = VK_API_VERSION_1_1};
  VkInstanceCreateInfo Info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                               .pApplicationInfo = &Application};
  VkInstance Instance;
  CHECK_VK(vkCreateInstance(&Info, NULL, &Instance));
  check(olInit());
  ol_device_handle_t Device;
  Vulkan V = openPair(Instance, &Device);

  Shared S = isCpu(Device) ? shareHostMemory(&V, Device) : shareGpuMemory(&V, Device);
  roundTrip(&V, Device, &S);
  reportSuccess(isCpu(Device) ? "the shared pointer" : "the shared descriptor", Device);

  // Whoever imported the memory lets go of it first.
  vkDestroyBuffer(V.Device, S.Buffer, NULL);
  if (isCpu(Device)) {
    vkFreeMemory(V.Device, S.Memory, NULL);
    check(olMemFree(S.Address));
  } else {
    check(olMemFree(S.Address));
    vkFreeMemory(V.Device, S.Memory, NULL);
  }
  check(olShutDown());
  vkDestroyDevice(V.Device, NULL);
  vkDestroyInstance(Instance, NULL);
  return EXIT_SUCCESS;
}
