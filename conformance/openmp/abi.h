// The calls and records of libomptarget that no installed header declares.

#pragma once

#include <omp.h>
#include <stddef.h>
#include <stdint.h>

enum {
  MapTo = 1,
  MapFrom = 2,
  MapParameter = 0x20,
  MapPrivate = 0x80,
  MapLiteral = 0x100,
  MapAttach = 0x4000
};

typedef struct {
  uint64_t Reserved;
  uint16_t Version, Language;
  uint32_t Flags;
  void *Host;
  const char *Name;
  uint64_t Size, Data;
  void *Auxiliary;
} Entry;

typedef struct {
  const char *Start, *End;
  Entry *Entries, *EntriesEnd;
} Image;

typedef struct {
  int32_t ImageCount;
  Image *Images;
  Entry *Entries, *EntriesEnd;
} Descriptor;

typedef struct {
  uint32_t Version, Count;
  void **Bases, **Begins;
  int64_t *Sizes, *Types;
  void *Names, *Mappers;
  uint64_t TripCount, Flags;
  uint32_t Teams[3], Threads[3], SharedBytes;
} KernelArguments;

typedef struct {
  uint32_t X, Y, Z;
} Extents;

typedef struct {
  int32_t Runtime;
  uint32_t Attributes;
  int64_t Reserved;
} Preference;

typedef struct {
  uint32_t Version, Flags;
  int32_t Thread;
} InteropContext;

void __tgt_register_lib(Descriptor *);
void __tgt_unregister_lib(Descriptor *);
int __tgt_target_kernel(void *, int64_t, int32_t, int32_t, void *, KernelArguments *);
int __tgt_target_teams(int64_t, void *, int32_t, void **, void **, int64_t *, int64_t *, int32_t,
                       int32_t);
void __kmpc_push_target_tripcount(int64_t, uint64_t);
void __tgt_target_data_begin(int64_t, int32_t, void **, void **, int64_t *, int64_t *);
void __tgt_target_data_end(int64_t, int32_t, void **, void **, int64_t *, int64_t *);
int __tgt_activate_record_replay(int64_t, uint64_t, void *, int, int, uint64_t *);
unsigned __llvmPushCallConfiguration(Extents, Extents, size_t, void *);
unsigned __llvmPopCallConfiguration(Extents *, Extents *, size_t *, void **);
unsigned llvmLaunchKernel(void *, Extents, Extents, void *, size_t, void *);
omp_interop_t __tgt_interop_get(void *, int32_t, int64_t, int32_t, Preference *, InteropContext *,
                                void *);
int __tgt_interop_use60(void *, omp_interop_t, InteropContext *, void *);
int __tgt_interop_release(void *, omp_interop_t, InteropContext *, void *);
int ompx_interop_add_completion_callback(omp_interop_t, void (*)(omp_interop_t, void *), void *);
