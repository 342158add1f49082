// The ordinary part of a Vulkan compute program. Nothing here is about liboffload.

#pragma once

#include <stdbool.h>
#include <vulkan/vulkan.h>

typedef struct {
  VkPhysicalDevice Physical;
  VkDevice Device;
  uint32_t Family;
} Vulkan;

// Ends the program unless the call succeeded.
#define CHECK_VK(Call) checkVk(Call, #Call)
void checkVk(VkResult Result, const char *Call);

bool hasExtension(VkPhysicalDevice Physical, const char *Extension);

// Opens a device with one extension and a compute queue.
Vulkan openVulkan(VkPhysicalDevice Physical, const char *Extension);

// Runs shader.comp on the first `Count` values of a buffer, and waits. `Owner` is the queue family
// that has the buffer before and after, or VK_QUEUE_FAMILY_IGNORED for the host.
void runShader(const Vulkan *V, VkBuffer Buffer, uint32_t Count, uint32_t Owner);
