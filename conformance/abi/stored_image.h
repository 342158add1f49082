// Loads an image that a release has stored.

#pragma once

#include "../../examples/example.h"

// Starts the library, and loads the file on the first device that takes it.
static inline ol_program_handle_t loadStoredImage(const char *Path, ol_device_handle_t *Device) {
  static char Image[1 << 20];
  FILE *File = fopen(Path, "rb");
  if (!File)
    fail("cannot open the image");
  size_t Size = fread(Image, 1, sizeof Image, File);
  fclose(File);

  check(olInit());
  *Device = devicesFor(Image, Size).Devices[0];
  ol_program_handle_t Program;
  check(olCreateProgram(*Device, Image, Size, &Program));
  return Program;
}
