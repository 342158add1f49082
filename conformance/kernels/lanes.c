// Every lane operation, on the lanes whose bit is set in `Taking`.

#include "types.h"

#include <gpuintrin.h>

__gpu_kernel void lanes(struct LaneResults *Out, uint64_t Taking) {
  uint32_t Lane = __gpu_lane_id(), Lanes = __gpu_num_lanes();
  if (!(Taking >> Lane & 1))
    return;
  uint64_t Mask = __gpu_lane_mask();
  uint32_t Value = __gpu_thread_id_x() * 3 + 1;
  uint64_t Wide = (uint64_t)Value << 33 | Lane;
  uint64_t Later = Mask >> Lane >> 1;
  uint32_t Next = Later ? Lane + 1 + __builtin_ctzll(Later) : __builtin_ctzll(Mask);

  struct LaneResults *Mine = &Out[__gpu_thread_id_x()];
  Mine->Lanes = Lanes;
  Mine->Mask = Mask;
  Mine->Ballot = __gpu_ballot(Mask, Value % 2);
  Mine->FirstLane = __gpu_first_lane_id(Mask);
  Mine->IsFirst = __gpu_is_first_in_lane(Mask);
  Mine->First = __gpu_read_first_lane_u32(Mask, Value);
  Mine->First64 = __gpu_read_first_lane_u64(Mask, Wide);
  Mine->FirstFloat = __gpu_read_first_lane_f32(Mask, (float)Value / 2);
  Mine->FirstDouble = __gpu_read_first_lane_f64(Mask, (double)Value / 4);
  Mine->Rotated = __gpu_shuffle_idx_u32(Mask, Next, Value, Lanes);
  Mine->Rotated64 = __gpu_shuffle_idx_u64(Mask, Next, Wide, Lanes);
  Mine->RotatedFloat = __gpu_shuffle_idx_f32(Mask, Next, (float)Value / 2, Lanes);
  Mine->RotatedDouble = __gpu_shuffle_idx_f64(Mask, Next, (double)Value / 4, Lanes);
  __gpu_sync_lane(Mask);
  Mine->MatchAny = __gpu_match_any_u32(Mask, Lane % 3);
  Mine->MatchAny64 = __gpu_match_any_u64(Mask, (uint64_t)(Lane % 5) << 40);
  Mine->MatchAll = __gpu_match_all_u32(Mask, 7);
  Mine->MatchAll64 = __gpu_match_all_u64(Mask, Wide);
  Mine->Sum = __gpu_lane_sum_u32(Mask, Value);
  Mine->Scan = __gpu_lane_scan_u32(Mask, Value);
  Mine->Sum64 = __gpu_lane_sum_u64(Mask, Wide);
  Mine->SumFloat = __gpu_lane_sum_f32(Mask, (float)Value / 2);
  Mine->SumDouble = __gpu_lane_sum_f64(Mask, (double)Value / 4);
  if (Mask == ~0ull >> (64 - Lanes))
    Mine->InSegment = __gpu_shuffle_idx_u32(Mask, 1, Value, 8);
}
