// Copies that tell their direction from the addresses, whole or in rows, and prefetches.

#include "fixture.hpp"

#include <array>
#include <numeric>
#include <random>

using namespace cts;

class Inferred : public ExtensionTest {
protected:
  // The same number of bytes in each kind of memory, also another device's.
  std::vector<uint8_t *> everyKind(size_t Size) {
    Pageable.resize(2 * Size);
    void *Elsewhere = nullptr;
    REQUIRE_OL(olMemAlloc(Other, OL_ALLOC_TYPE_DEVICE, Size, &Elsewhere));
    return {Pageable.data(),
            allocate<uint8_t>(Size),
            allocate<uint8_t>(Size, OL_ALLOC_TYPE_HOST),
            allocate<uint8_t>(Size, OL_ALLOC_TYPE_MANAGED),
            static_cast<uint8_t *>(Elsewhere),
            allocate<uint8_t>(Size),
            Pageable.data() + Size};
  }

  static Bytes read(const uint8_t *Memory, size_t Size) {
    Bytes Values(Size);
    REQUIRE_OL(olxMemcpy(nullptr, Values.data(), Memory, Size));
    return Values;
  }

  Bytes Pageable;
};

TEST_F(Inferred, CopiesGoBetweenAnyKindsOfMemory) {
  std::vector<uint8_t *> All = everyKind(1000);
  uint8_t Value = 0;
  for (ol_queue_handle_t In : {Queue, ol_queue_handle_t{}})
    for (uint8_t *From : All)
      for (uint8_t *To : All) {
        Bytes Given(1000, ++Value);
        ASSERT_OL(olxMemcpy(In, From, Given.data(), 1000));
        if (To != From)
          ASSERT_OL(olxMemcpy(In, To, From, 1000));
        ASSERT_OL(olSyncQueue(Queue));
        ASSERT_EQ(read(To, 1000), Given);
      }
}

TEST_F(Inferred, HostToHostIsInQueueOrder) {
  uint32_t From = 1, To = 0, SeenBehind = 0;
  Gate Held(Queue);
  enqueue(Queue, [&] { From = 2; });
  EXPECT_OL(olxMemcpy(Queue, &To, &From, 4));
  enqueue(Queue, [&] { SeenBehind = To; });
  dawdle();
  EXPECT_EQ(To, 0u);
  Held.open();
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(SeenBehind, 2u);
}

TEST_F(Inferred, CopiesAreCheckedLikeAnyOther) {
  char *Memory = allocate<char>(64), Local[128] = {};
  void *Primes = addressOf(load("globals"), "Primes");
  EXPECT_OL_ERROR(INVALID_SIZE, olxMemcpy(Queue, Local, Memory + 1, 64), "SrcPtr");
  EXPECT_OL_ERROR(INVALID_SIZE, olxMemcpy3D(Queue, Memory, 32, 0, Local, 8, 0, 1, 3, 1), "DstPtr");
  EXPECT_OL_ERROR(INVALID_SIZE, olxMemcpy3D(Queue, Memory, 7, 0, Local, 8, 0, 8, 2, 1),
                  "DstRowPitch is 7");
  EXPECT_OL_ERROR(INVALID_SIZE, olxMemcpy3D(Queue, Memory, 8, 16, Local, 8, 15, 8, 2, 2),
                  "SrcSlicePitch is 15");
  EXPECT_OL_ERROR(INVALID_SIZE, olxMemcpy3D(Queue, Local, size_t{1} << 63, 0, Local, 8, 0, 8, 5, 1),
                  "address space");
  EXPECT_OL(olxMemcpy3D(Queue, Memory, 0, 0, Local, 0, 0, 8, 0, 2));
  if (Type == OL_DEVICE_TYPE_GPU) {
    ASSERT_OL(olMemFree(Memory));
    EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemcpy(Queue, Local, Memory, 8), "freed");
  } else {
    EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemcpy(Queue, Primes, Local, 4), "constant");
    EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemcpy3D(Queue, Primes, 4, 0, Local, 4, 0, 2, 2, 1),
                    "constant");
  }
}

TEST_F(Inferred, RowsMoveAndNothingBetweenThemDoes) {
  constexpr size_t Size = 4096;
  std::vector<uint8_t *> All = everyKind(Size);
  Bytes Source(Size), Blank(Size, 0xee);
  std::iota(Source.begin(), Source.end(), 0);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::minstd_rand Random(1);
  for (size_t Round = 0; Round < rounds(150, 5000); ++Round) {
    size_t Width = 1 + Random() % 24, Rows = 1 + Random() % 5, Slices = 1 + Random() % 4;
    auto layout = [&] {
      size_t Row = Width + Random() % 2 * (Random() % 17);
      return std::array<size_t, 3>{Random() % 9, Row, Row * Rows + Random() % 2 * (Random() % 90)};
    };
    auto To = layout(), From = layout();
    Bytes Expected = Blank;
    for (size_t Slice = 0; Slice < Slices; ++Slice)
      for (size_t Row = 0; Row < Rows; ++Row)
        std::copy_n(&Source[From[0] + Row * From[1] + Slice * From[2]], Width,
                    &Expected[To[0] + Row * To[1] + Slice * To[2]]);

    size_t First = Random() % All.size(),
           Second = (First + 1 + Random() % (All.size() - 1)) % All.size();
    ol_queue_handle_t In = Round % 3 ? Queue : nullptr;
    ASSERT_OL(olxMemcpy(In, All[First], Blank.data(), Size));
    ASSERT_OL(olxMemcpy(In, All[Second], Source.data(), Size));
    ASSERT_OL(olxMemcpy3D(In, All[First] + To[0], To[1], To[2], All[Second] + From[0], From[1],
                          From[2], Width, Rows, Slices));
    ASSERT_OL(olSyncQueue(Queue));
    ASSERT_EQ(read(All[First], Size), Expected) << "round " << Round;
  }
}

TEST_F(Inferred, AColumnOfManyRowsIsGathered) {
  constexpr size_t Rows = 10000;
  Words Matrix(Rows * 4), Column(Rows);
  std::iota(Matrix.begin(), Matrix.end(), 0);
  ASSERT_OL(olxMemcpy3D(Queue, Column.data(), 4, 0, upload(Matrix) + 1, 16, 0, 4, Rows, 1));
  ASSERT_OL(olSyncQueue(Queue));
  for (size_t Row = 0; Row < Rows; ++Row)
    ASSERT_EQ(Column[Row], 4 * Row + 1);
}

TEST_F(Inferred, PrefetchesAreHintsThatChangeNoValue) {
  uint32_t *Managed = allocate<uint32_t>(1024, OL_ALLOC_TYPE_MANAGED), Local = 0;
  std::fill_n(Managed, 1024, 2);
  const void *Ranges[] = {Managed, Managed + 1000, allocate<char>(8), &Local, nullptr, Managed};
  const size_t Sizes[] = {4096, 4096, 8, 4, 4, 0};
  EXPECT_OL(olxMemPrefetch(Queue, 6, Ranges, Sizes, OLX_MEM_MIGRATION_FLAG_HOST_TO_DEVICE));
  launch(Queue, kernel(load("basic"), "step"), shape(32, 32), StepArguments{Managed, 1024, 1});
  EXPECT_OL(olxMemPrefetch(Queue, 6, Ranges, Sizes, OLX_MEM_MIGRATION_FLAG_DEVICE_TO_HOST));
  EXPECT_OL(olxMemPrefetch(Queue, 0, Ranges, Sizes, 0));
  EXPECT_OL(olxMemPrefetch(Queue, 0, nullptr, nullptr, OLX_MEM_MIGRATION_FLAG_HOST_TO_DEVICE));
  EXPECT_OL_ERROR(INVALID_ENUMERATION, olxMemPrefetch(Queue, 1, Ranges, Sizes, 4), "Flags");
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(Words(Managed, Managed + 1024), Words(1024, 7));
}
