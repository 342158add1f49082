#!/bin/sh
# Runs the conformance suite and the benchmarks on each GPU of this machine and on its CPU, and
# leaves report.txt and junit/ beside this script. Exits with 0 only if everything passed, and there
# is a GPU or --cpu was given.
#
#   run.sh [--gpu | --cpu] [PATTERN]
#
# --gpu and --cpu run only that half. PATTERN picks the suite's tests as --gtest_filter does.

cd "$(dirname "$0")" || exit 2
LD_LIBRARY_PATH="$PWD/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export LD_LIBRARY_PATH
half=
case $1 in
--gpu | --cpu) half=$1 && shift ;;
--*) echo "usage: run.sh [--gpu | --cpu] [PATTERN]" >&2 && exit 2 ;;
esac
pattern=${1:-*}
passed=0 failed=0 skipped=0
tab=$(printf '\t')

rm -rf junit && mkdir junit && : >report.txt || exit 2
say() { printf '%s\n' "$@" | tee -a report.txt; }

# Runs a program for at most ten minutes, and keeps what it printed in $output.
attempt() { output=$(timeout --kill-after=5 600 "$@" 2>&1 </dev/null); }

fail() {
  failed=$((failed + 1))
  say "FAILED: $1" "$(printf '%s\n' "$output" | grep -v '^covered: ' | tail -n 40)"
}

# Shows a program's output, whether or not it succeeds.
show() {
  say "" "== $*"
  if attempt "$@"; then say "$output"; else fail "$1"; fi
}

say "$(date -u)" "$(uname -srm)"
show bin/ol-info

devices=$(bin/cts --list-devices | grep "$tab")
gpus= cpu=
[ "$half" = --cpu ] || gpus=$(printf '%s\n' "$devices" | grep -v -e _HOST -e _CPU | cut -f 2)
[ "$half" = --gpu ] || cpu=$(printf '%s\n' "$devices" | grep _CPU | head -n 1 | cut -f 2)
tests=$(bin/cts --gtest_list_tests --gtest_filter="$pattern" |
  awk '/^[^ ]/ { group = $1; next } { print group $1 }')
output=
[ -n "$gpus" ] || [ "$half" = --cpu ] || fail "there is no GPU"
[ -n "$cpu" ] || [ "$half" = --gpu ] || fail "there is no CPU device"
[ -n "$tests" ] || fail "no test matches $pattern"

for device in $gpus $cpu; do
  architecture=$(printf '%s\n' "$devices" | grep -F "$tab$device$tab" | cut -f 4)
  say "" "== conformance on $device ($architecture)"
  # Each test has a process of its own, because some fault the device on purpose.
  for test in $tests; do
    attempt env OFFLOAD_CTS_DEVICE="$device" bin/cts --gtest_filter="$test" \
      --gtest_output="xml:junit/$device-$test.xml"
    status=$?
    case $status:$output in
    0:*'[  SKIPPED ]'*) skipped=$((skipped + 1)) ;;
    0:*'[  PASSED  ] 1 test'*) passed=$((passed + 1)) ;;
    *) fail "$test (status $status)" ;;
    esac
  done
done

# The cases of the CUDA runtime layer. Where there is an nvcc they also run on NVIDIA's own runtime,
# and one that fails there expects something that CUDA does not do.
compare_runtimes() {
  programs=bin/cudart
  say "" "== the CUDA runtime layer"
  if ! command -v nvcc >/dev/null; then
    say "there is no nvcc to compare with"
  elif attempt nvcc -std=c++17 -arch=native -c --default-stream per-thread cudart/per_thread.cu -o bin/per_thread.o &&
    attempt nvcc -std=c++17 -arch=native -O2 --extended-lambda $(ls cudart/*.cu | grep -v per_thread) \
      bin/per_thread.o -o bin/cudart-nvcc; then
    programs="$programs bin/cudart-nvcc"
  else
    fail "the build with nvcc"
  fi
  for name in $(bin/cudart); do
    for program in $programs; do
      attempt env OFFLOAD_DEVICES=cuda "$program" "$name"
      case $?:$output in
      0:skipped*) skipped=$((skipped + 1)) ;;
      0:*) passed=$((passed + 1)) ;;
      *) fail "$program $name" ;;
      esac
    done
  done
}

# Each file runs with every instruction set that this machine has, and says which those were.
replay_random_kernels() {
  say "" "== random kernels on the CPU"
  for file in random/*.kernels; do
    if attempt bin/replay-kernels "$file"; then
      passed=$((passed + 1))
      say "$file: $output"
    else
      fail "$file"
    fi
  done
}

if [ -n "$gpus" ]; then
  compare_runtimes
  show bin/matmul bin/matmul.bin
  show bin/driver-overhead lib/liboffload.so.1
fi
if [ -n "$cpu" ]; then
  replay_random_kernels
  show bin/bench --alone --filter scaling --prefix . --images scaling
fi
say "" "$passed passed, $failed failed, $skipped skipped; the report is $PWD/report.txt"
[ "$failed" -eq 0 ]
