#include "compute.h"

#include "shader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHADER_GROUP_SIZE = 64 };

void checkVk(VkResult Result, const char *Call) {
  if (Result < 0) {
    fprintf(stderr, "error: %s gave %d\n", Call, Result);
    exit(EXIT_FAILURE);
  }
}

bool hasExtension(VkPhysicalDevice Physical, const char *Extension) {
  static VkExtensionProperties All[1024];
  uint32_t Count = sizeof All / sizeof *All;
  CHECK_VK(vkEnumerateDeviceExtensionProperties(Physical, NULL, &Count, All));
  for (uint32_t I = 0; I < Count; ++I)
    if (strcmp(All[I].extensionName, Extension) == 0)
      return true;
  return false;
}

Vulkan openVulkan(VkPhysicalDevice Physical, const char *Extension) {
  VkQueueFamilyProperties Families[16];
  uint32_t Count = 16;
  vkGetPhysicalDeviceQueueFamilyProperties(Physical, &Count, Families);
  Vulkan V = {.Physical = Physical};
  while (V.Family + 1 < Count && !(Families[V.Family].queueFlags & VK_QUEUE_COMPUTE_BIT))
    ++V.Family;
  VkDeviceQueueCreateInfo Queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                   .queueFamilyIndex = V.Family,
                                   .queueCount = 1,
                                   .pQueuePriorities = &(float){1}};
  VkDeviceCreateInfo Info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                             .queueCreateInfoCount = 1,
                             .pQueueCreateInfos = &Queue,
                             .enabledExtensionCount = 1,
                             .ppEnabledExtensionNames = &Extension};
  CHECK_VK(vkCreateDevice(Physical, &Info, NULL, &V.Device));
  return V;
}

typedef struct {
  VkDescriptorSetLayout SetLayout;
  VkPipelineLayout Layout;
  VkPipeline Pipeline;
  VkDescriptorPool Pool;
  VkDescriptorSet Set;
} Shader;

static void createPipeline(VkDevice Device, Shader *S) {
  VkDescriptorSetLayoutBinding Binding = {.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                          .descriptorCount = 1,
                                          .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
  VkDescriptorSetLayoutCreateInfo Set = {.sType =
                                             VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                         .bindingCount = 1,
                                         .pBindings = &Binding};
  CHECK_VK(vkCreateDescriptorSetLayout(Device, &Set, NULL, &S->SetLayout));
  VkPipelineLayoutCreateInfo Layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = 1,
                                       .pSetLayouts = &S->SetLayout};
  CHECK_VK(vkCreatePipelineLayout(Device, &Layout, NULL, &S->Layout));
  VkShaderModuleCreateInfo Code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                   .codeSize = sizeof shader,
                                   .pCode = shader};
  VkComputePipelineCreateInfo Pipeline = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .pName = "main"},
      .layout = S->Layout};
  CHECK_VK(vkCreateShaderModule(Device, &Code, NULL, &Pipeline.stage.module));
  CHECK_VK(vkCreateComputePipelines(Device, VK_NULL_HANDLE, 1, &Pipeline, NULL, &S->Pipeline));
  vkDestroyShaderModule(Device, Pipeline.stage.module, NULL);
}

static void bindBuffer(VkDevice Device, Shader *S, VkBuffer Buffer) {
  VkDescriptorPoolSize Size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
  VkDescriptorPoolCreateInfo Pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                     .maxSets = 1,
                                     .poolSizeCount = 1,
                                     .pPoolSizes = &Size};
  CHECK_VK(vkCreateDescriptorPool(Device, &Pool, NULL, &S->Pool));
  VkDescriptorSetAllocateInfo Set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                     .descriptorPool = S->Pool,
                                     .descriptorSetCount = 1,
                                     .pSetLayouts = &S->SetLayout};
  CHECK_VK(vkAllocateDescriptorSets(Device, &Set, &S->Set));
  VkWriteDescriptorSet Write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                .dstSet = S->Set,
                                .descriptorCount = 1,
                                .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                .pBufferInfo = &(VkDescriptorBufferInfo){Buffer, 0, VK_WHOLE_SIZE}};
  vkUpdateDescriptorSets(Device, 1, &Write, 0, NULL);
}

typedef struct {
  uint32_t Family;
  VkPipelineStageFlags Stage;
  VkAccessFlags Access;
} User;

static void handOver(VkCommandBuffer Commands, VkBuffer Buffer, User From, User To) {
  VkBufferMemoryBarrier Barrier = {.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                   .srcAccessMask = From.Access,
                                   .dstAccessMask = To.Access,
                                   .srcQueueFamilyIndex = From.Family,
                                   .dstQueueFamilyIndex = To.Family,
                                   .buffer = Buffer,
                                   .size = VK_WHOLE_SIZE};
  vkCmdPipelineBarrier(Commands, From.Stage, To.Stage, 0, 0, NULL, 1, &Barrier, 0, NULL);
}

static void record(const Vulkan *V, VkCommandBuffer Commands, const Shader *S, VkBuffer Buffer,
                   uint32_t Count, uint32_t Owner) {
  bool IsHost = Owner == VK_QUEUE_FAMILY_IGNORED;
  User Outside = {Owner, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0};
  if (IsHost)
    Outside = (User){Owner, VK_PIPELINE_STAGE_HOST_BIT,
                     VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT};
  User Inside = {IsHost ? Owner : V->Family, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                 VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
  VkCommandBufferBeginInfo Begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  CHECK_VK(vkBeginCommandBuffer(Commands, &Begin));
  handOver(Commands, Buffer, Outside, Inside);
  vkCmdBindPipeline(Commands, VK_PIPELINE_BIND_POINT_COMPUTE, S->Pipeline);
  vkCmdBindDescriptorSets(Commands, VK_PIPELINE_BIND_POINT_COMPUTE, S->Layout, 0, 1, &S->Set, 0,
                          NULL);
  vkCmdDispatch(Commands, Count / SHADER_GROUP_SIZE, 1, 1);
  handOver(Commands, Buffer, Inside, Outside);
  CHECK_VK(vkEndCommandBuffer(Commands));
}

void runShader(const Vulkan *V, VkBuffer Buffer, uint32_t Count, uint32_t Owner) {
  Shader S;
  createPipeline(V->Device, &S);
  bindBuffer(V->Device, &S, Buffer);

  VkCommandPoolCreateInfo Pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                  .queueFamilyIndex = V->Family};
  VkCommandBufferAllocateInfo Allocation = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandBufferCount = 1};
  VkCommandBuffer Commands;
  CHECK_VK(vkCreateCommandPool(V->Device, &Pool, NULL, &Allocation.commandPool));
  CHECK_VK(vkAllocateCommandBuffers(V->Device, &Allocation, &Commands));
  record(V, Commands, &S, Buffer, Count, Owner);

  VkQueue Queue;
  vkGetDeviceQueue(V->Device, V->Family, 0, &Queue);
  VkSubmitInfo Submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .commandBufferCount = 1,
                         .pCommandBuffers = &Commands};
  CHECK_VK(vkQueueSubmit(Queue, 1, &Submit, VK_NULL_HANDLE));
  CHECK_VK(vkQueueWaitIdle(Queue));

  vkDestroyCommandPool(V->Device, Allocation.commandPool, NULL);
  vkDestroyDescriptorPool(V->Device, S.Pool, NULL);
  vkDestroyPipeline(V->Device, S.Pipeline, NULL);
  vkDestroyPipelineLayout(V->Device, S.Layout, NULL);
  vkDestroyDescriptorSetLayout(V->Device, S.SetLayout, NULL);
}
