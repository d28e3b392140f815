#!/usr/bin/env bash
# Builds the editor into dist/. `dev` builds quickly; `page` builds the small page that is released.
# Needs cargo with the wasm32-unknown-unknown target, and wasm-bindgen of the version in Cargo.lock.
# There is no wasm-opt step: once compressed, the page is the same size without it.
set -euo pipefail
cd "$(dirname "$0")/.."

profile=${1:-dev}
options=(--target web --no-typescript --out-name editor)
case $profile in
  dev) folder=debug ;;
  page) folder=page options+=(--remove-name-section --remove-producers-section) ;;
  *) echo "usage: ui/build.sh [dev|page]" >&2 && exit 2 ;;
esac

cargo build --package drover-ui --target wasm32-unknown-unknown --profile "$profile"

rm -rf dist
wasm-bindgen "${options[@]}" --out-dir dist "${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/$folder/drover-ui.wasm"
cp index.html ui/assets/* dist/
cat ui/styles/{base,shell,canvas,form,dock,code}.css >dist/style.css
