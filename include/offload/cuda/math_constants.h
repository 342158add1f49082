// CUDA's names for common constants. Those that end in _F are floats.

#pragma once

#include <math.h>

#define CUDART_INF __builtin_inf()
#define CUDART_NAN __builtin_nan("")
#define CUDART_PI M_PI
#define CUDART_PIO2 M_PI_2
#define CUDART_PIO4 M_PI_4
#define CUDART_2_OVER_PI M_2_PI
#define CUDART_SQRT_TWO M_SQRT2
#define CUDART_SQRT_HALF M_SQRT1_2
#define CUDART_SQRT_2OPI (M_2_SQRTPI * M_SQRT1_2)
#define CUDART_LN2 M_LN2
#define CUDART_LNT M_LN10
#define CUDART_L2E M_LOG2E
#define CUDART_LGE M_LOG10E

#define CUDART_INF_F __builtin_inff()
#define CUDART_NAN_F __builtin_nanf("")
#define CUDART_MAX_NORMAL_F __FLT_MAX__
#define CUDART_MIN_DENORM_F __FLT_DENORM_MIN__
#define CUDART_NEG_ZERO_F (-0.0f)
#define CUDART_ZERO_F 0.0f
#define CUDART_ONE_F 1.0f
#define CUDART_THIRD_F (1.0f / 3)
#define CUDART_PI_F ((float)CUDART_PI)
#define CUDART_PIO2_F ((float)CUDART_PIO2)
#define CUDART_PIO4_F ((float)CUDART_PIO4)
#define CUDART_2_OVER_PI_F ((float)CUDART_2_OVER_PI)
#define CUDART_SQRT_TWO_F ((float)CUDART_SQRT_TWO)
#define CUDART_SQRT_HALF_F ((float)CUDART_SQRT_HALF)
#define CUDART_SQRT_2_OVER_PI_F ((float)CUDART_SQRT_2OPI)
#define CUDART_LN2_F ((float)CUDART_LN2)
#define CUDART_LNT_F ((float)CUDART_LNT)
#define CUDART_L2E_F ((float)CUDART_L2E)
#define CUDART_LGE_F ((float)CUDART_LGE)
