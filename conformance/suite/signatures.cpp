// What a program can learn about its kernels, and the launches that are checked against that.

#include "fixture.hpp"

#include "../kernels/types.h"
#include "cts-support/src/lib.rs.h"

#include <cfenv>
#include <fstream>
#include <numeric>
#include <pthread.h>

using namespace cts;

using Sizes = std::vector<size_t>;
using Names = std::vector<std::string>;

class Symbols : public ExtensionTest {
protected:
  static Names namesIn(ol_program_handle_t Program, ol_symbol_info_t Spelling) {
    std::vector<ol_symbol_handle_t> All;
    auto add = [](ol_symbol_handle_t Symbol, void *List) {
      static_cast<decltype(All) *>(List)->push_back(Symbol);
      return true;
    };
    REQUIRE_OL(olxIterateSymbols(Program, add, &All));
    Names Found;
    for (ol_symbol_handle_t Each : All)
      Found.push_back(text(Each, Spelling));
    return Found;
  }
};

TEST_F(Symbols, AreListedKernelsFirstAndByName) {
  EXPECT_EQ(namesIn(load("globals"), OLX_SYMBOL_INFO_NAME),
            (Names{"append", "count", "sum_zeroed", "Constructed", "Counter", "Destructed",
                   "Primes", "Zeroed"}));
  EXPECT_EQ(
      namesIn(load("names"), OLX_SYMBOL_INFO_SOURCE_NAME),
      (Names{"twice(double*)", "twice(int*)", "shapes::fill<float>(float*, float)",
             "shapes::fill<int>(int*, int)", "shapes::count(unsigned int*)", "shapes::Sides"}));
}

TEST_F(Symbols, ListingStopsWhenTheCallbackSaysSo) {
  ol_program_handle_t Program = load("globals");
  ol_symbol_handle_t Last = nullptr;
  auto keep = [](ol_symbol_handle_t Symbol, void *Out) {
    *static_cast<ol_symbol_handle_t *>(Out) = Symbol;
    return false;
  };
  EXPECT_OL(olxIterateSymbols(Program, keep, &Last));
  EXPECT_EQ(Last, kernel(Program, "append"));
}

TEST_F(Symbols, AreFoundByAnyUnambiguousSpelling) {
  ol_program_handle_t Program = load("names");
  ol_symbol_handle_t Fill = kernel(Program, "_ZN6shapes4fillIiEEvPT_S1_"), Found = nullptr;
  for (const char *Name : {"fill<int>", "shapes::fill<int>", "shapes::fill< int >(int *, int)"})
    EXPECT_EQ(kernel(Program, Name), Fill) << Name;
  EXPECT_EQ(text(kernel(Program, "twice(double *)"), OLX_SYMBOL_INFO_NAME), "_Z5twicePd");
  EXPECT_EQ(word(addressOf(Program, "Sides")), 4u);
  uint32_t *Out = upload(Words{0});
  launch(nullptr, kernel(Program, "count"), shape(1, 1), Out);
  EXPECT_EQ(word(Out), 4u);
  auto Kind = OL_SYMBOL_KIND_KERNEL;
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olGetSymbol(Program, "twice", Kind, &Found), "\"twice(int*)\"");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olGetSymbol(Program, "fill", Kind, &Found), "fits 2 symbols");
  EXPECT_OL_ERROR(NOT_FOUND, olGetSymbol(Program, "fill<char>", Kind, &Found), "shapes::count");
}

TEST_F(Symbols, KernelsDescribeTheirParametersAndLimits) {
  ol_program_handle_t Program = load("basic");
  ol_symbol_handle_t Mixed = kernel(Program, "mixed");
  EXPECT_EQ(array<size_t>(Mixed, OLX_SYMBOL_INFO_KERNEL_PARAMETER_OFFSETS),
            (Sizes{0, 8, 16, 24, 32, 36, 40, 48}));
  EXPECT_EQ(array<size_t>(Mixed, OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES),
            (Sizes{1, 8, 2, 8, 1, 4, 8, 2}));
  EXPECT_EQ(array<size_t>(kernel(Program, "empty"), OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES),
            Sizes{});
  ol_symbol_handle_t Reverse = kernel(load("groups"), "reverse");
  EXPECT_EQ(info<size_t>(Reverse, OLX_SYMBOL_INFO_KERNEL_STATIC_SHARED_SIZE), SHARED_WORDS * 4u);
  auto Most = info<uint32_t>(Mixed, OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE);
  EXPECT_GE(Most, 256u);
  EXPECT_LE(Most, info<uint32_t>(Device, OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE));
}

class ArgumentLists : public ExtensionTest {
protected:
  ol_result_t attempt(ol_queue_handle_t In, ol_symbol_handle_t Kernel, Shape Size,
                      std::vector<void *> Pointers, const Sizes &Bytes,
                      const olx_kernel_launch_prop_t *Options = nullptr) {
    return olxLaunchKernel(In, Device, Kernel, &Size, Options, Bytes.size(), Pointers.data(),
                           Bytes.data());
  }

  static testing::AssertionResult launchGave(ol_result_t Result, ol_errc_t Code,
                                             const char *Says = "") {
    return gave(Result, Code, "olxLaunchKernel", Says);
  }

  bool Yes = true;
  olx_kernel_launch_prop_t Together[2] = {{OLX_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, &Yes},
                                          OLX_KERNEL_LAUNCH_PROP_END};
};

TEST_F(ArgumentLists, AreCopiedDuringTheCall) {
  double *Out = allocate<double>(1);
  char First = 1;
  Pair Small = {2, 0.5f};
  Record Large = {3, {1, 1, 1, 1, 1}, {0, 0, 4}};
  Gate Held(Queue);
  EXPECT_TRUE(launchGave(attempt(Queue, kernel(load("basic"), "by_value"), shape(1, 1),
                                 {&First, &Small, &Large, &Out},
                                 {1, sizeof Small, sizeof Large, sizeof Out}),
                         OL_ERRC_SUCCESS));
  Large = {};
  Held.open();
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(download(Out, 1)[0], 25.5);
}

TEST_F(ArgumentLists, ThatDifferFromTheKernelsAreRefused) {
  ol_program_handle_t Program = load("basic");
  ol_symbol_handle_t Step = kernel(Program, "step"), Empty = kernel(Program, "empty");
  uint32_t *Data = upload(Words{1});
  uint64_t One = 1;
  Shape Size = shape(1, 1);
  auto Invalid = OL_ERRC_INVALID_ARGUMENT;
  EXPECT_TRUE(
      launchGave(attempt(Queue, Step, Size, {&Data, &One}, {8, 4}), Invalid, "has 3 parameters"));
  EXPECT_TRUE(launchGave(attempt(Queue, Empty, Size, {&Data}, {8}), Invalid, "NumArgs is 1"));
  EXPECT_TRUE(launchGave(attempt(Queue, Step, Size, {&Data, &One, &One}, {8, 8, 4}), Invalid,
                         "ArgSizes[1] is 8"));
  EXPECT_TRUE(launchGave(attempt(Queue, Step, Size, {&Data, &One, nullptr}, {8, 4, 4}),
                         OL_ERRC_INVALID_NULL_POINTER, "ArgPtrs[2]"));
  EXPECT_OL_ERROR(INVALID_ARGUMENT,
                  olxLaunchKernel(Queue, Device, Step, &Size, nullptr, 3, nullptr, nullptr),
                  "ArgPtrs");
  EXPECT_OL_ERROR(
      INVALID_ARGUMENT,
      olxLaunchKernel(Queue, Device, Empty, &Size, nullptr, 0, nullptr, Sizes{1}.data()),
      "both or neither");
  EXPECT_TRUE(
      launchGave(attempt(Queue, Empty, shape(0, 1), {}, {}), OL_ERRC_INVALID_SIZE, "NumGroups"));
  EXPECT_TRUE(launchGave(attempt(Queue, variable(load("globals"), "Counter"), Size, {}, {}),
                         OL_ERRC_SYMBOL_KIND));
  Together[0].data = nullptr;
  EXPECT_TRUE(launchGave(attempt(Queue, Empty, Size, {}, {}, Together),
                         OL_ERRC_INVALID_NULL_POINTER, "data"));
  Together[0].type = OLX_KERNEL_LAUNCH_PROP_TYPE_FORCE_UINT32;
  EXPECT_TRUE(launchGave(attempt(Queue, Empty, Size, {}, {}, Together), OL_ERRC_INVALID_ENUMERATION,
                         "Properties"));
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(word(Data), 1u);
}

TEST_F(ArgumentLists, WithoutAQueueReportAFailure) {
  uint32_t Id = 3;
  EXPECT_TRUE(
      launchGave(attempt(nullptr, kernel(load("basic"), "trap_at"), shape(1, 32), {&Id}, {4}),
                 OL_ERRC_BACKEND_FAILURE));
}

using Cooperative = ArgumentLists;

TEST_F(Cooperative, GroupsAllRunAtOnceEvenBesideAnotherSuchLaunch) {
  NEEDS(info<bool>(Device, OLX_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT), "cooperative launch");
  ol_symbol_handle_t Kernel = kernel(load("basic"), "rendezvous");
  Shape Size = shape(0, 1);
  ASSERT_OL(olxGetKernelMaxCooperativeGroupCount(Device, Kernel, &Size, &Size.NumGroups.x));
  uint32_t *Arrived = upload(Words(2, 0)), Most = Size.NumGroups.x;
  ASSERT_GE(Most, 1u);
  EXPECT_TRUE(launchGave(attempt(Queue, Kernel, shape(Most + 1, 1), {&Arrived}, {8}, Together),
                         OL_ERRC_INVALID_SIZE, "cooperative"));
  uint32_t Groups = std::min(Most, 64u);
  inThreads(2, [&](size_t Index) {
    uint32_t *Mine = Arrived + Index;
    EXPECT_TRUE(launchGave(
        attempt(Index ? Queue : nullptr, Kernel, shape(Groups, 1), {&Mine}, {8}, Together),
        OL_ERRC_SUCCESS));
  });
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(download(Arrived, 2), Words(2, Groups));
}

TEST_F(Cooperative, LimitsAreForGroupsThatFit) {
  ol_symbol_handle_t Kernel = kernel(load("basic"), "empty"),
                     Counter = variable(load("globals"), "Counter");
  Shape Fits = shape(1, 32), Huge = shape(1, 1 << 20);
  uint32_t Count = 0;
  EXPECT_OL_ERROR(INVALID_SIZE, olxGetKernelMaxCooperativeGroupCount(Device, Kernel, &Huge, &Count),
                  "GroupSize");
  EXPECT_OL_ERROR(SYMBOL_KIND, olxGetKernelMaxCooperativeGroupCount(Device, Counter, &Fits, &Count),
                  "Counter");
  EXPECT_OL_ERROR(INVALID_DEVICE,
                  olxGetKernelMaxCooperativeGroupCount(Other, Kernel, &Fits, &Count), "Kernel");
}

class PlainFunctions : public ArgumentLists {
protected:
  void SetUp() override {
    ArgumentLists::SetUp();
    NEEDS_CPU();
  }

  ol_program_handle_t loadFunctions() {
    std::ifstream File(std::string(beside_program("functions.so")), std::ios::binary);
    Bytes Image(std::istreambuf_iterator<char>(File), {});
    ol_program_handle_t Program = nullptr;
    bool Valid = true;
    REQUIRE_OL(olIsValidBinary(Device, Image.data(), Image.size() - 1, &Valid));
    EXPECT_FALSE(Valid);
    REQUIRE_OL(olCreateProgram(Device, Image.data(), Image.size(), &Program));
    return Program;
  }
};

TEST_F(PlainFunctions, TakeAnyNumberOfWords) {
  ol_symbol_handle_t Weigh = kernel(loadFunctions(), "weigh");
  EXPECT_EQ(text(Weigh, OLX_SYMBOL_INFO_KERNEL_EXECUTOR), "function");
  for (uint64_t Count : {0, 4, 5, 14, 15, 126, 127, 4094, 4095}) {
    uint64_t Sum = 1;
    std::vector<uint64_t> All(2 + Count);
    std::iota(All.begin() + 2, All.end(), 1);
    All[0] = reinterpret_cast<uint64_t>(&Sum);
    All[1] = Count;
    std::vector<void *> Pointers;
    Pointers.reserve(All.size());
    for (uint64_t &Word : All)
      Pointers.push_back(&Word);
    ol_result_t Result = attempt(Queue, Weigh, shape(1, 1), Pointers, Sizes(All.size(), 8));
    EXPECT_TRUE(launchGave(Result, Count == 4095 ? OL_ERRC_INVALID_ARGUMENT : OL_ERRC_SUCCESS));
    ASSERT_OL(olSyncQueue(Queue));
    EXPECT_EQ(Sum, Result ? 1 : Count * (Count + 1) * (2 * Count + 1) / 6);
  }
}

TEST_F(PlainFunctions, HaveGlobalsOfTheirOwnAndRunOnceOnTheCallersThread) {
  NEEDS_LEVEL_22();
  ol_program_handle_t Used = loadFunctions(), Unused = loadFunctions();
  uint64_t Sum = 1;
  launch(nullptr, kernel(Used, "weigh"), shape(8, 8), std::array<uint64_t *, 2>{&Sum, nullptr});
  EXPECT_EQ(word(addressOf(Used, "Calls")), 101u);
  EXPECT_EQ(word(addressOf(Unused, "Calls")), 100u);
  EXPECT_EQ(*static_cast<pthread_t *>(addressOf(Used, "Caller")), pthread_self());
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemcpy(nullptr, addressOf(Used, "Limit"), &Sum, 4),
                  "constant");
}

TEST_F(PlainFunctions, RoundAsTheirLauncherDidAtTheLaunch) {
  ol_symbol_handle_t Third = kernel(loadFunctions(), "third");
  for (int Mode : {FE_DOWNWARD, FE_TONEAREST}) {
    float Value = 1, *Address = &Value;
    std::fesetround(Mode);
    EXPECT_OL(attempt(Queue, Third, shape(1, 1), {static_cast<void *>(&Address)}, {8}));
    std::fesetround(FE_TOWARDZERO);
    ol_result_t Result = olSyncQueue(Queue);
    int After = std::fegetround();
    std::fesetround(FE_TONEAREST);
    ASSERT_OL(Result);
    EXPECT_EQ(After, FE_TOWARDZERO);
    EXPECT_EQ(Value, Mode == FE_DOWNWARD ? 0x1.555554p-2f : 0x1.555556p-2f);
  }
}

TEST_F(PlainFunctions, CannotCooperate) {
  ol_symbol_handle_t Weigh = kernel(loadFunctions(), "weigh");
  Shape One = shape(1, 1);
  uint32_t Count = 0;
  EXPECT_OL_ERROR(UNSUPPORTED, olxGetKernelMaxCooperativeGroupCount(Device, Weigh, &One, &Count),
                  "cooperative");
  EXPECT_TRUE(launchGave(attempt(Queue, Weigh, One, {}, {}, Together), OL_ERRC_UNSUPPORTED));
}
