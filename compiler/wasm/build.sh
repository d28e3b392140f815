#!/usr/bin/env bash
# Builds the JavaScript API into compiler/wasm/pkg/. `dev` builds quickly; `api` builds the fast module that is released.
# Needs cargo with the wasm32-unknown-unknown target, and wasm-bindgen of Cargo.lock's version.
set -euo pipefail
cd "$(dirname "$0")/../.."

profile=${1:-dev}
case $profile in
  dev) folder=debug shrink=(--remove-producers-section) ;;
  api) folder=api shrink=(--remove-producers-section --remove-name-section) ;;
  *) echo "usage: compiler/wasm/build.sh [dev|api]" >&2 && exit 2 ;;
esac

cargo build --package drover-wasm --target wasm32-unknown-unknown --profile "$profile"
wasm-bindgen --target web "${shrink[@]}" --out-name drover --out-dir compiler/wasm/pkg \
  "${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/$folder/drover_wasm.wasm"
