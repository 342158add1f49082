// What the kernel and the program that launches it must agree on.

#pragma once

// A group is TILE by TILE threads.
#define TILE 32
