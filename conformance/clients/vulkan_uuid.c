// Prints the UUID of the first Vulkan device, for a simulated GPU to take as its own.

#include <stdio.h>
#include <vulkan/vulkan.h>

int main(void) {
  VkApplicationInfo Application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                   .apiVersion = VK_API_VERSION_1_1};
  VkInstanceCreateInfo Info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                               .pApplicationInfo = &Application};
  VkInstance Instance;
  VkPhysicalDevice First;
  uint32_t Count = 1;
  if (vkCreateInstance(&Info, NULL, &Instance) < 0 ||
      vkEnumeratePhysicalDevices(Instance, &Count, &First) < 0 || Count == 0) {
    fputs("there is no Vulkan device\n", stderr);
    return 1;
  }
  VkPhysicalDeviceIDProperties Id = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceProperties2 Properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                            .pNext = &Id};
  vkGetPhysicalDeviceProperties2(First, &Properties);
  for (size_t I = 0; I < sizeof Id.deviceUUID; ++I)
    printf("%02x", Id.deviceUUID[I]);
  vkDestroyInstance(Instance, NULL);
}
