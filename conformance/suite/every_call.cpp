// The mistakes that apply to every function: each argument of a good call is spoiled in turn.

#include "fixture.hpp"

#include <utility>

using namespace cts;

namespace {

// Marks an argument that may be null.
template <typename T> struct Optional {
  T Value;
};
template <typename T> Optional(T) -> Optional<T>;

enum class Sort { Number, Enumeration, Pointer, Handle };

struct Argument {
  uintptr_t Value;
  Sort Is;
  // For a handle: the error for one that is not live.
  ol_errc_t NotLive;
  // Tells the kinds of handle apart.
  int Kind;
  bool MayBeNull;
};

// The position of `T` among the handle types, or -1.
template <typename T, typename... Handles> constexpr int positionIn() {
  int Index = 0, Found = -1;
  ((Found = std::is_same_v<T, Handles> ? Index : Found, ++Index), ...);
  return Found;
}

template <typename T> Argument argument(T Value) {
  constexpr int Kind = positionIn<T, ol_platform_handle_t, ol_device_handle_t, ol_queue_handle_t,
                                  ol_event_handle_t, ol_program_handle_t, ol_symbol_handle_t,
                                  olx_subscription_handle_t, ol_context_handle_t>();
  constexpr ol_errc_t NotLive[] = {OL_ERRC_INVALID_PLATFORM, OL_ERRC_INVALID_DEVICE,
                                   OL_ERRC_INVALID_QUEUE,    OL_ERRC_INVALID_EVENT,
                                   OL_ERRC_INVALID_ARGUMENT, OL_ERRC_INVALID_ARGUMENT,
                                   OL_ERRC_INVALID_ARGUMENT, OLX_ERRC_INVALID_CONTEXT};
  if constexpr (Kind >= 0)
    return {reinterpret_cast<uintptr_t>(Value), Sort::Handle, NotLive[Kind], Kind, false};
  else if constexpr (std::is_pointer_v<T>)
    return {reinterpret_cast<uintptr_t>(Value), Sort::Pointer, {}, Kind, false};
  else
    return {static_cast<uintptr_t>(Value),
            std::is_enum_v<T> ? Sort::Enumeration : Sort::Number,
            {},
            Kind,
            false};
}

template <typename Param, typename T> Argument argumentFor(T Value) {
  return argument<Param>(Value);
}

template <typename Param, typename T> Argument argumentFor(Optional<T> Given) {
  Argument Made = argument<Param>(Given.Value);
  Made.MayBeNull = true;
  return Made;
}

template <typename T> T fromWord(uintptr_t Word) {
  if constexpr (std::is_pointer_v<T>)
    return reinterpret_cast<T>(Word);
  else
    return static_cast<T>(Word);
}

using Arguments = std::vector<Argument>;

// A call that is correct as it stands.
struct Call {
  std::string Name;
  Arguments Good;
  std::function<ol_result_t(const Arguments &, ol_code_location_t *)> Invoke;
  ol_errc_t Gives = OL_ERRC_SUCCESS;

  // For a call that some devices cannot do.
  Call supportedIf(bool Supported) && {
    Gives = Supported ? OL_ERRC_SUCCESS : OL_ERRC_UNSUPPORTED;
    return std::move(*this);
  }

  testing::AssertionResult with(size_t Index, uintptr_t Value, ol_errc_t Code,
                                const std::string &Says) const {
    Arguments Spoiled = Good;
    Spoiled[Index].Value = Value;
    return gave(Invoke(Spoiled, nullptr), Code, Name, Says) << " (argument " << Index << ")";
  }
};

template <typename... Params, typename Twin, size_t... Index>
auto invoker(ol_result_t (*Plain)(Params...), Twin Located, std::index_sequence<Index...>) {
  return [=](const Arguments &Args, ol_code_location_t *Location) {
    return Location ? Located(fromWord<Params>(Args[Index].Value)..., Location)
                    : Plain(fromWord<Params>(Args[Index].Value)...);
  };
}

template <typename... Params, typename Twin, typename... Given>
Call call(const char *Name, ol_result_t (*Plain)(Params...), Twin Located, Given... Values) {
  return {Name,
          {argumentFor<Params>(Values)...},
          invoker(Plain, Located, std::index_sequence_for<Params...>())};
}

#define CALL(Function, ...) call(#Function, Function, Function##WithCodeLoc, __VA_ARGS__)

class EveryCall : public DeviceTest {
protected:
  // Every function that has arguments, on fresh objects, in an order in which all succeed.
  std::vector<Call> calls() {
    ol_platform_handle_t Platform = platformOf(Device);
    ol_queue_handle_t In = newQueue();
    ol_program_handle_t Program = load("basic");
    ol_symbol_handle_t Kernel = kernel(Program, "empty");
    char *Memory = allocate<char>(64);
    Event = newEvent(In);
    void *Nothing = nullptr;
    std::vector<Call> All = {
        CALL(
            olIterateDevices, +[](ol_device_handle_t, void *) { return true; }, Optional{Nothing}),
        CALL(olGetPlatformInfo, Platform, OL_PLATFORM_INFO_BACKEND, 8, Buffer),
        CALL(olGetPlatformInfoSize, Platform, OL_PLATFORM_INFO_NAME, &Size),
        CALL(olGetDeviceInfo, Device, OL_DEVICE_INFO_TYPE, 8, Buffer),
        CALL(olGetDeviceInfoSize, Device, OL_DEVICE_INFO_NAME, &Size),
        CALL(olMemAlloc, Device, OL_ALLOC_TYPE_DEVICE, 64, &Address),
        CALL(olGetMemInfo, Memory, OL_MEM_INFO_SIZE, 8, Buffer),
        CALL(olGetMemInfoSize, Memory, OL_MEM_INFO_SIZE, &Size),
        CALL(olMemRegister, Device, Buffer, sizeof Buffer, 0, &Address),
        CALL(olMemUnregister, Device, Buffer),
        CALL(olMemFill, Optional{In}, Memory, 1, Buffer, 64),
        CALL(olMemcpy, Optional{ol_queue_handle_t{}}, Memory + 8, Device, Memory, Device, 0),
        CALL(olCreateQueue, Device, &MadeQueue),
        CALL(olGetQueueInfo, In, OL_QUEUE_INFO_DEVICE, 8, Buffer),
        CALL(olGetQueueInfoSize, In, OL_QUEUE_INFO_DEVICE, &Size),
        CALL(
            olLaunchHostFunction, In, +[](void *) {}, Optional{Nothing}),
        CALL(olCreateEvent, In, &MadeEvent),
        CALL(olWaitEvents, In, &Event, 1),
        CALL(olSyncEvent, Event),
        CALL(olGetEventInfo, Event, OL_EVENT_INFO_QUEUE, 8, Buffer),
        CALL(olGetEventInfoSize, Event, OL_EVENT_INFO_QUEUE, &Size),
        CALL(olIsValidBinary, Device, Image.data(), Image.size(), &Valid),
        CALL(olCreateProgram, Device, Image.data(), Image.size(), &MadeProgram),
        CALL(olGetSymbol, Program, "empty", OL_SYMBOL_KIND_KERNEL, &MadeSymbol),
        CALL(olGetSymbolInfo, Kernel, OL_SYMBOL_INFO_KIND, 8, Buffer),
        CALL(olGetSymbolInfoSize, Kernel, OL_SYMBOL_INFO_KIND, &Size),
        CALL(olCalculateOptimalOccupancy, Device, Kernel, 0, &Size),
        CALL(olLaunchKernel, Optional{In}, Device, Kernel, Optional{Nothing}, 0, &One),
        CALL(olSyncQueue, In),
        CALL(olMemFree, Memory),
        CALL(olDestroyEvent, Event),
        CALL(olDestroyQueue, In),
        CALL(olDestroyProgram, Program),
    };
    if (hasExtensions()) {
      std::vector<Call> More = extensions(In, Program, Kernel, Memory);
      All.insert(All.begin(), More.begin(), More.end());
    }
    return All;
  }

  std::vector<Call> extensions(ol_queue_handle_t In, ol_program_handle_t Program,
                               ol_symbol_handle_t Kernel, char *Memory) {
    void *Nothing = nullptr, *Shared = nullptr;
    ol_event_handle_t Timed = nullptr;
    REQUIRE_OL(olxCreateEvent(In, OLX_EVENT_FLAGS_ENABLE_PROFILING, &Timed));
    REQUIRE_OL(olSyncEvent(Timed));
    REQUIRE_OL(olxMemAllocExportable(Device, 64, &Shared));
    REQUIRE_OL(olxMemExport(Shared, &Descriptor, nullptr));
    Range = Memory;
    bool HasDriver = Type == OL_DEVICE_TYPE_GPU;
    bool Cooperates = info<bool>(Device, OLX_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT);
    ol_context_handle_t Context = context();
    void *Owned = nullptr;
    auto OnDevice = OL_ALLOC_TYPE_DEVICE;
    REQUIRE_OL(olxContextMemAlloc(Context, Device, OnDevice, 64, &Owned));
    return {
        CALL(olxCreateContext, 1, &Device, &MadeContext),
        CALL(olxGetDefaultContext, &MadeContext),
        CALL(olxGetContextInfo, Context, OLX_CONTEXT_INFO_PLATFORM, 8, Buffer),
        CALL(olxGetContextInfoSize, Context, OLX_CONTEXT_INFO_PLATFORM, &Size),
        CALL(olxContextCreateQueue, Context, Device, &MadeQueue),
        CALL(olxContextCreateProgram, Context, Device, Image.data(), Image.size(), &MadeProgram),
        CALL(olxContextMemAlloc, Context, Device, OnDevice, 64, &Address),
        CALL(olxContextMemAllocAligned, Context, Device, OnDevice, 64, 1024, &Address),
        CALL(olxContextMemAllocHost, Context, Device, 64, &Address),
        CALL(olxContextMemAllocAlignedHost, Context, Device, 64, 1024, &Address),
        CALL(olxContextGetMemInfo, Context, Owned, OL_MEM_INFO_SIZE, 8, Buffer),
        CALL(olxContextGetMemInfoSize, Context, Owned, OL_MEM_INFO_SIZE, &Size),
        CALL(olxContextMemFree, Context, Owned),
        CALL(
            olxIterateSymbolsOfKind, Program, OL_SYMBOL_KIND_KERNEL,
            +[](ol_symbol_handle_t, void *) { return true; }, Optional{Nothing}),
        CALL(olxDestroyContext, Context),
        CALL(olxMemcpyBetween, Optional{In}, Memory + 8, Device, Memory, Device, 8),
        CALL(
            olxIteratePlatforms, +[](ol_platform_handle_t, void *) { return true; },
            Optional{Nothing}),
        CALL(
            olxPlatformRegisterRPCCallback, platformOf(Device),
            +[](void *, uint32_t) { return 0u; })
            .supportedIf(false),
        CALL(olxGetHostDevice, &MadeDevice),
        CALL(olxGetDeviceNativeHandle, Device, Optional{&Word}, Optional{&Address})
            .supportedIf(HasDriver),
        CALL(olxGetQueueNativeHandle, In, &Address).supportedIf(HasDriver),
        CALL(olxGetEventNativeHandle, Timed, &Address).supportedIf(HasDriver),
        CALL(olxWrapNativeQueue, Host, Optional{Nothing}, OLX_OWNERSHIP_BORROWED, &MadeQueue)
            .supportedIf(false),
        CALL(olxFlushQueue, In),
        CALL(olxQueryQueue, In, Optional{&Valid}),
        CALL(olxCreateEvent, In, OLX_EVENT_FLAGS_NONE, &MadeEvent),
        CALL(olxGetEventElapsedTime, Timed, Timed, &Time),
        CALL(olxMemIsAccessible, Device, Buffer, 1, &Valid),
        CALL(olxMemAllocAligned, Device, OL_ALLOC_TYPE_DEVICE, 64, 1024, &Address),
        CALL(olxMemAllocExportable, Device, 64, &Address),
        CALL(olxMemExport, Shared, &Descriptor, Optional{&Size}),
        CALL(olxMemImport, Device, OLX_EXTERNAL_MEMORY_EXPORTED, Descriptor, 64, &Address),
        CALL(olxMemAdopt, Host, OL_ALLOC_TYPE_HOST, Buffer, sizeof Buffer),
        CALL(olxMemDisown, Buffer),
        CALL(olxMemRegister, Device, Buffer, sizeof Buffer, 0, &Address),
        CALL(olxMemUnregister, Device, Buffer, 0),
        CALL(olxMemcpy, Optional{In}, Memory + 8, Memory, 8),
        CALL(olxMemcpy3D, Optional{In}, Memory + 8, 4, 0, Memory, 4, 0, 2, 2, 1),
        CALL(olxMemPrefetch, In, 1, &Range, &RangeSize, 0),
        CALL(
            olxIterateSymbols, Program, +[](ol_symbol_handle_t, void *) { return true; },
            Optional{Nothing}),
        CALL(olxGetKernelMaxCooperativeGroupCount, Device, Kernel, &One, &Count)
            .supportedIf(Cooperates),
        CALL(olxLaunchKernel, Optional{In}, Device, Kernel, &One, Optional{nullptr}, 0,
             Optional{nullptr}, Optional{nullptr}),
        CALL(olxSyncDevice, Device),
        CALL(olxTakeDeviceFailure, Device, &Failure, Optional{nullptr}),
        CALL(olxRaiseDeviceLimit, Device, OLX_DEVICE_LIMIT_STACK_SIZE, 0, Optional{&Size}),
        CALL(olxCanAccessPeer, Device, Host, &Valid),
        CALL(olxEnablePeerAccess, Device, Device).supportedIf(false),
        CALL(olxGetAddressInfo, Optional{Memory}, &Found),
        CALL(olxReportRange, "range", 0),
        CALL(olxSubscribe, OLX_TOOL_PHASE_BEGIN, ignore, Optional{Nothing}, Optional{nullptr}),
        CALL(olxUnsubscribe, subscription()),
    };
  }

  static void ignore(const olx_tool_record_t *, void *) {}

  static olx_subscription_handle_t subscription() {
    olx_subscription_handle_t Made = nullptr;
    if (hasExtensions())
      REQUIRE_OL(olxSubscribe(OLX_TOOL_PHASE_END, ignore, nullptr, &Made));
    return Made;
  }

  ol_context_handle_t context() {
    ol_context_handle_t Made = nullptr;
    if (hasExtensions())
      REQUIRE_OL(olxCreateContext(1, &Device, &Made));
    return Made;
  }

  // Spoils each argument of one sort, then shows that the unspoiled call still works.
  void spoil(Sort Is, const std::function<void(const Call &, size_t, const Argument &)> &Check) {
    for (const Call &Each : calls()) {
      for (size_t Index = 0; Index < Each.Good.size(); ++Index)
        if (Each.Good[Index].Is == Is)
          Check(Each, Index, Each.Good[Index]);
      EXPECT_TRUE(gave(Each.Invoke(Each.Good, nullptr), Each.Gives, Each.Name));
    }
  }

  // One handle of each kind, in the order of `Argument::Kind`.
  std::vector<uintptr_t> handles() {
    ol_program_handle_t Program = load("basic");
    ol_queue_handle_t In = newQueue();
    return {argument(platformOf(Device)).Value,
            argument(Device).Value,
            argument(In).Value,
            argument(newEvent(In)).Value,
            argument(Program).Value,
            argument(kernel(Program, "empty")).Value,
            argument(subscription()).Value,
            argument(context()).Value};
  }

  Bytes Image = image("basic");
  Shape One = shape(1, 1);
  alignas(8) char Buffer[64] = {};
  size_t Size = 0;
  const size_t RangeSize = 64;
  const void *Range = nullptr;
  uint64_t Word = 0;
  uint32_t Count = 0;
  int Descriptor = -1;
  float Time = 0;
  olx_failure_kind_t Failure = OLX_FAILURE_KIND_NONE;
  olx_address_info_t Found = {OLX_ADDRESS_KIND_UNKNOWN, nullptr, nullptr};
  ol_device_handle_t MadeDevice = nullptr;
  ol_context_handle_t MadeContext = nullptr;
  bool Valid = false;
  void *Address = nullptr;
  ol_event_handle_t Event = nullptr, MadeEvent = nullptr;
  ol_queue_handle_t MadeQueue = nullptr;
  ol_program_handle_t MadeProgram = nullptr;
  ol_symbol_handle_t MadeSymbol = nullptr;
};

TEST_F(EveryCall, HasATwinWithALocation) {
  ol_code_location_t Here = {"test", __FILE__, __LINE__, 1};
  EXPECT_OL(olInitWithCodeLoc(&Here));
  for (const Call &Each : calls())
    EXPECT_TRUE(gave(Each.Invoke(Each.Good, &Here), Each.Gives, Each.Name + "WithCodeLoc"));
  if (hasExtensions()) {
    EXPECT_OL(olxInitWithCodeLoc(nullptr, &Here));
    EXPECT_OL(olShutDown());
  }
  EXPECT_OL(olShutDownWithCodeLoc(&Here));
}

TEST_F(EveryCall, NeedsInitBeforeAnythingElse) {
  std::vector<Call> All = calls();
  shutDown();
  for (const Call &Each : All) {
    EXPECT_TRUE(gave(Each.Invoke(Each.Good, nullptr), OL_ERRC_UNINITIALIZED, Each.Name, "olInit"));
    for (size_t Index = 0; Index < Each.Good.size(); ++Index)
      EXPECT_TRUE(Each.with(Index, 0, OL_ERRC_UNINITIALIZED, "olInit"));
  }
  EXPECT_OL_ERROR(UNINITIALIZED, olShutDown(), "olInit");
}

TEST_F(EveryCall, RefusesNullHandles) {
  spoil(Sort::Handle, [](const Call &Each, size_t Index, const Argument &Good) {
    if (!Good.MayBeNull)
      EXPECT_TRUE(Each.with(Index, 0, OL_ERRC_INVALID_NULL_HANDLE, "is null"));
  });
}

TEST_F(EveryCall, RefusesNullPointers) {
  spoil(Sort::Pointer, [](const Call &Each, size_t Index, const Argument &Good) {
    if (!Good.MayBeNull)
      EXPECT_TRUE(Each.with(Index, 0, OL_ERRC_INVALID_NULL_POINTER, "is null"));
  });
}

TEST_F(EveryCall, RefusesEmptySizes) {
  NEEDS_EXTENSIONS();
  auto Kind = OL_ALLOC_TYPE_HOST;
  EXPECT_OL_ERROR(INVALID_SIZE, olxMemAllocAligned(Device, Kind, 0, 8, &Address), "Size");
  EXPECT_OL_ERROR(INVALID_SIZE, olxMemAllocExportable(Device, 0, &Address), "Size");
  EXPECT_OL_ERROR(INVALID_SIZE, olxMemAdopt(Host, Kind, Buffer, 0), "Size");
  EXPECT_OL_ERROR(INVALID_SIZE, olxMemRegister(Device, Buffer, 0, 0, &Address), "Size");
}

TEST_F(EveryCall, RefusesUnknownEnumerators) {
  spoil(Sort::Enumeration, [](const Call &Each, size_t Index, const Argument &) {
    for (uintptr_t Unknown : {99u, 0x10fffu, 0x7fffffffu})
      EXPECT_TRUE(Each.with(Index, Unknown, OL_ERRC_INVALID_ENUMERATION, std::to_string(Unknown)));
  });
}

TEST_F(EveryCall, RefusesGarbageHandles) {
  spoil(Sort::Handle, [&](const Call &Each, size_t Index, const Argument &Good) {
    for (uintptr_t Garbage : {uintptr_t{1}, uintptr_t{0xdeadbeef}, ~uintptr_t{0},
                              argument(&Size).Value, Good.Value ^ uintptr_t{1} << 50})
      EXPECT_TRUE(Each.with(Index, Garbage, Good.NotLive, "not a handle"));
  });
}

TEST_F(EveryCall, RefusesHandlesOfTheWrongKind) {
  std::vector<uintptr_t> Live = handles();
  spoil(Sort::Handle, [&](const Call &Each, size_t Index, const Argument &Good) {
    for (int Kind = 0; Kind < 6; ++Kind)
      if (Kind != Good.Kind)
        EXPECT_TRUE(Each.with(Index, Live[Kind], Good.NotLive, " is a"));
  });
}

TEST_F(EveryCall, RefusesDestroyedHandles) {
  std::vector<uintptr_t> Dead = handles();
  ASSERT_OL(olDestroyQueue(fromWord<ol_queue_handle_t>(Dead[2])));
  ASSERT_OL(olDestroyEvent(fromWord<ol_event_handle_t>(Dead[3])));
  ASSERT_OL(olDestroyProgram(fromWord<ol_program_handle_t>(Dead[4])));
  if (hasExtensions()) {
    ASSERT_OL(olxUnsubscribe(fromWord<olx_subscription_handle_t>(Dead[6])));
    ASSERT_OL(olxDestroyContext(fromWord<ol_context_handle_t>(Dead[7])));
  }
  spoil(Sort::Handle, [&](const Call &Each, size_t Index, const Argument &Good) {
    if (Good.Kind >= 2)
      EXPECT_TRUE(Each.with(Index, Dead[Good.Kind], Good.NotLive, "stale"));
  });
}

TEST_F(EveryCall, RefusesHandlesFromBeforeAShutdown) {
  std::vector<uintptr_t> Old = handles();
  shutDown();
  start();
  spoil(Sort::Handle, [&](const Call &Each, size_t Index, const Argument &Good) {
    EXPECT_TRUE(Each.with(Index, Old[Good.Kind], Good.NotLive, "stale"));
  });
}

TEST_F(EveryCall, ChecksValuesThenHandlesThenPointers) {
  EXPECT_OL_ERROR(INVALID_SIZE, olMemAlloc(nullptr, OL_ALLOC_TYPE_HOST, 0, nullptr), "Size");
  EXPECT_OL_ERROR(INVALID_NULL_HANDLE, olMemAlloc(nullptr, OL_ALLOC_TYPE_HOST, 1, nullptr),
                  "Device");
  EXPECT_OL_ERROR(INVALID_NULL_HANDLE, olMemcpy(nullptr, nullptr, Device, nullptr, nullptr, 1),
                  "SrcDevice");
}

} // namespace
