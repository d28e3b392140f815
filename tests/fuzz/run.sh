#!/usr/bin/env bash
# Fuzzes an importer with libFuzzer, guided by coverage, on stable Rust. Needs a C++ compiler.
# The corpus grows in target/fuzz/LANGUAGE, and an input that panics or takes over 10 seconds is kept beside it.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

language=${1:-}
if [[ $language != hive && $language != pig ]]; then
  echo "usage: tests/fuzz/run.sh hive|pig [FOLDER OF MORE SCRIPTS | OPTION OF LIBFUZZER]..." >&2 && exit 2
fi

work=${CARGO_TARGET_DIR:-$here/../../target}/fuzz
host=$(rustc --print host-tuple)
flags=(--cfg fuzzing -C passes=sancov-module)
for option in level=3 inline-8bit-counters pc-table trace-compares; do
  flags+=(-C "llvm-args=-sanitizer-coverage-$option")
done

# Naming the target keeps the flags from build scripts.
RUSTFLAGS=${flags[*]} cargo build --release --manifest-path "$here/Cargo.toml" --target "$host" --target-dir "$work"
mkdir -p "$work/$language"
exec "$work/$host/release/$language" -max_total_time=1200 -timeout=10 -max_len=4096 \
  -artifact_prefix="$work/$language-" "$work/$language" "$here/seeds/$language" "${@:2}"
