#!/bin/bash
# Builds the fuzzing targets with Clang, and runs each for a while:
#
#     bash tests/fuzz/run.sh SECONDS [TARGET...]
#
# The corpus grows in build/fuzz/corpus, and an input that fails is saved in build/fuzz.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=$here/../../build/fuzz
seconds=$1
shift
[ $# -gt 0 ] || set -- table npy matrix_market libsvm stored model

CC=clang CXX=clang++ cmake -S "$here" -B "$build" -G Ninja --log-level=WARNING
cmake --build "$build" --target "${@/#/fuzz_}"
for target; do
    mkdir -p "$build/corpus/$target"
    python3 "$here/seeds.py" "$target" "$build/corpus/$target"
    "$build/fuzz_$target" "$build/corpus/$target" -max_total_time="$seconds" -max_len=4096 \
        -timeout=20 -close_fd_mask=2 -artifact_prefix="$build/$target-"
done
