// Generated from api-spec/ by `cargo xtask gen`. Do not edit.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// OffloadExt.h over level 24.

#pragma once

#include "OffloadAPI.h"

#include "../OffloadExt.h"
