#!/usr/bin/env bash
# Builds the editor into dist/. `dev` builds quickly; `page` builds the small page that is released.
# Needs cargo with the wasm32-unknown-unknown target, wasm-bindgen of Cargo.lock's version, and for `page` wasm-opt.
set -euo pipefail
cd "$(dirname "$0")/.."

profile=${1:-dev}
case $profile in
  dev) folder=debug shrink=(--remove-producers-section) ;;
  page) folder=page shrink=(--remove-producers-section --remove-name-section) ;;
  *) echo "usage: ui/build.sh [dev|page]" >&2 && exit 2 ;;
esac

cargo build --package drover-ui --target wasm32-unknown-unknown --profile "$profile"
built=${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/$folder
page=$built/editor

# Binding and shrinking take longer than a cargo build that finds nothing to do.
if [[ ! $page/editor_bg.wasm -nt $built/drover-ui.wasm ]]; then
  rm -rf "$page" "$page.new"
  wasm-bindgen --target web --no-typescript "${shrink[@]}" --out-name editor --out-dir "$page.new" "$built/drover-ui.wasm"
  if [[ $profile == page ]]; then
    wasm-opt -Os --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext --enable-reference-types \
      --enable-multivalue "$page.new/editor_bg.wasm" -o "$page.new/editor_bg.wasm"
  fi
  mv "$page.new" "$page"
fi

rm -rf dist
cp -R "$page" dist
cp index.html ui/assets/* dist/
cat ui/styles/{base,shell,canvas,form,dock}.css >dist/style.css
