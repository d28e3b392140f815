#!/usr/bin/env bash
# Builds the editor into dist/. `dev` builds quickly; `page` builds the small page that is released.
# Needs cargo with the wasm32-unknown-unknown target, wasm-split-cli, and wasm-bindgen of the version in Cargo.lock.
# There is no wasm-opt step: once compressed, the page is the same size without it.
set -euo pipefail
cd "$(dirname "$0")/.."

profile=${1:-dev}
options=(--target web --no-typescript)
case $profile in
  dev) folder=debug ;;
  page) folder=page options+=(--remove-name-section --remove-producers-section) ;;
  *) echo "usage: ui/build.sh [dev|page]" >&2 && exit 2 ;;
esac

cargo build --package drover-ui --target wasm32-unknown-unknown --profile "$profile"
# Built together, the page would get the features that the worker asks of their common dependencies.
cargo build --package drover-worker --target wasm32-unknown-unknown --profile "$profile"

rm -rf dist
built=${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/$folder
# This gives split_later.wasm, its loader, and the rest of the page as editor.wasm.
wasm-split-cli --out-name editor "$built/drover-ui.wasm" dist
wasm-bindgen "${options[@]}" --keep-lld-exports --no-demangle --out-dir dist --out-name editor dist/editor.wasm
rm dist/editor.wasm
wasm-bindgen "${options[@]}" --out-dir dist --out-name preview "$built/drover_worker.wasm"
cp index.html ui/assets/* dist/
cat ui/styles/{base,shell,canvas,form,assist,dock,rows,code,catalog}.css >dist/style.css

files=$(cd dist && find . -type f | sort | sed 's/.*/"&",/')
version=$(find dist -type f | sort | xargs cat | cksum)
printf 'const FILES = [\n%s\n];\nconst VERSION = "%s";\n' "$files" "$version" | cat - ui/offline.js >dist/offline.js
