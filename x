#!/usr/bin/env bash
# Builds, runs, tests and times Drover. Tools that the machine lacks are installed into the user's cache.
set -euo pipefail
cd "$(dirname "$0")"

usage='usage: ./x COMMAND

  run [GATEWAY OPTION...]        build everything, start the sandbox, and print the address of the editor
  test [SUITE...]                run the suites rust, api, browser, faults, cluster and secure, with real Hive, Pig and Chromium
  test faults                    kill the engines and the gateway, cut their lines and fill a small disk of their own
  test cluster                   run workflows on real HDFS and YARN, in a network namespace of their own
  test kerberos                  run code as its user on real HDFS and YARN with Kerberos, in such a namespace
  test secure                    log in to real HiveServer2 in each mode, in a network namespace of its own
  test older                     run a short suite on real Hive 3.1 and 2.3, in a network namespace of their own
  lint                           check the format, lints and types of all code
  bench [PART] [--record]        time the parts compiler, gateway, import, java, page and preview'

cache=${XDG_CACHE_HOME:-$HOME/.cache}/drover
target=${CARGO_TARGET_DIR:-$PWD/target}
wasm='wasm32-unknown-unknown'
rust=1.96.0

say() { printf '%s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }

# Tools

# provide FOLDER TEST CONDA_PACKAGES FALLBACK ADVICE
# Takes the first that passes TEST: what is on the path, in the cache, from micromamba, or from the FALLBACK command.
provide() {
  local folder=$cache/$1 test=$2 fallback=$4 advice=$5 packages
  read -ra packages <<<"$3"
  $test && return
  PATH=$folder/bin:$PATH
  hash -r
  $test && return
  if ((${#packages[@]})) && has micromamba; then
    say "Installing ${packages[*]} into $folder"
    rm -rf "$folder"
    micromamba create --quiet --yes --root-prefix "$cache/mamba" --prefix "$folder" -c conda-forge "${packages[@]}" >&2 || true
    hash -r
    $test && return
  fi
  $fallback >&2 && $test && return
  say "error: $advice"
  exit 1
}

# Only root can do this without being asked for a password.
from_debian() {
  ((EUID == 0)) && has apt-get && apt-get update -qq &&
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
}

from_rustup() { has rustup && rustup target add $wasm; }

has_rust() { has cargo && [[ -d $(rustc --print target-libdir --target $wasm 2>/dev/null) ]]; }
has_wasm_bindgen() { [[ $(wasm-bindgen --version 2>/dev/null) == "wasm-bindgen $1" ]]; }
has_jdk() { [[ $("${JAVA_HOME:+$JAVA_HOME/bin/}javac" -J-fullversion 2>&1) == *'"17'[.+\"-]* ]]; }
has_node() { has npm && node -e 'process.exit(process.versions.node.localeCompare("20.11", "en", { numeric: true }) < 0 ? 1 : 0)'; }
has_python() { python3 -c 'import ensurepip, tomllib' 2>/dev/null; }
has_kerberos() { has krb5kdc && has kadmin.local && has kinit && has openssl; }
has_chromium() { [[ ${CHROMIUM:-} ]] || has chromium || has chromium-browser || has google-chrome; }

need_rust() {
  provide rust has_rust "rust=$rust rust-std-$wasm=$rust" from_rustup \
    "install Rust with rustup, then run: rustup target add $wasm"
}

# It must have the version of the library.
need_wasm_bindgen() {
  local version
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/.*"\(.*\)"/\1/p;}' Cargo.lock)
  provide tools "has_wasm_bindgen $version" '' "install_crate tools --bin wasm-bindgen wasm-bindgen-cli@$version" \
    "run: cargo install --locked wasm-bindgen-cli@$version"
}

# It must fit the library wasm_split_helpers, and cannot tell its version, so each has a folder.
need_wasm_split() {
  local version=0.2.4
  PATH=$cache/wasm-split-$version/bin:$PATH
  [[ -x $cache/wasm-split-$version/bin/wasm-split-cli ]] ||
    install_crate "wasm-split-$version" --features build-binary "wasm_split_cli_support@$version"
}

# install_crate FOLDER OPTION...
# These tools do little work, so an unoptimised build is the quickest way.
install_crate() {
  CARGO_PROFILE_RELEASE_OPT_LEVEL=0 cargo install --force --locked --root "$cache/$1" "${@:2}"
}

need_java() {
  has_jdk || unset JAVA_HOME
  provide jdk has_jdk openjdk=17 'from_debian openjdk-17-jdk-headless' \
    'install JDK 17 (Debian: openjdk-17-jdk-headless), and point JAVA_HOME at it'
  provide maven 'has mvn' 'maven openjdk=17' 'from_debian maven' 'install Maven (Debian: maven)'
}

# Hive 3.1 and 2.3 run on nothing newer. It stays off the path, where the sandbox needs JDK 17.
need_java_8() {
  export JAVA8_HOME=${JAVA8_HOME:-$cache/jdk8}
  if [[ ! -x $JAVA8_HOME/bin/java ]] && has micromamba; then
    say "Installing openjdk=8 into $JAVA8_HOME"
    micromamba create --quiet --yes --root-prefix "$cache/mamba" --prefix "$JAVA8_HOME" -c conda-forge openjdk=8 >&2 || true
  fi
  [[ -x $JAVA8_HOME/bin/java ]] && return
  say 'error: install JDK 8, and point JAVA8_HOME at it'
  exit 1
}

need_node() {
  provide node has_node nodejs=22 false 'install Node.js 20.11 or later, with npm'
}

need_node_modules() {
  need_node
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
}

need_chromium() {
  provide chromium has_chromium '' 'from_debian chromium' 'install Chromium (Debian: chromium), or set CHROMIUM to its path'
}

need_ip() {
  provide ip 'has ip' '' 'from_debian iproute2' 'install ip (Debian: iproute2)'
}

need_kerberos() {
  PATH=$PATH:/usr/sbin
  provide kerberos has_kerberos '' 'from_debian krb5-kdc krb5-admin-server krb5-user openssl' \
    'install MIT Kerberos and OpenSSL (Debian: krb5-kdc krb5-admin-server krb5-user openssl)'
}

need_shell_linters() {
  provide shellcheck 'has shellcheck' shellcheck 'from_debian shellcheck' 'install ShellCheck (Debian: shellcheck)'
  provide shfmt 'has shfmt' go-shfmt 'from_debian shfmt' 'install shfmt (Debian: shfmt)'
}

need_python_packages() {
  provide python has_python python=3.12 'from_debian python3-venv' 'install Python 3.11 or later (Debian: python3-venv)'
  if ! cmp -s tests/bench/requirements.txt "$cache/venv/requirements.txt"; then
    python3 -m venv --clear "$cache/venv"
    "$cache/venv/bin/pip" install --quiet --disable-pip-version-check --requirement tests/bench/requirements.txt
    cp tests/bench/requirements.txt "$cache/venv"
  fi
  PATH=$cache/venv/bin:$PATH
}

need_wasm_peer() {
  local package=@polyglot-sql/sdk version=0.12.1
  export NODE_PATH=$cache/peers/$version/node_modules
  [[ -d $NODE_PATH/$package ]] ||
    npm install --loglevel error --no-audit --no-fund --prefix "$cache/peers/$version" "$package@$version"
}

# Commands

build_page() {
  need_wasm_bindgen
  need_wasm_split
  ui/build.sh "$1"
}

x_run() {
  need_rust
  need_java
  cargo build --release --package drover --package drover-gateway
  build_page page
  say $'\n'"The drover command is $target/release/drover"
  say 'Open the editor at this address. Ctrl-C stops the sandbox.'
  exec "$target/release/drover-gateway" --sandbox --editor dist "$@"
}

x_test() {
  (($#)) || set -- rust api browser faults cluster secure
  for suite; do has "test_$suite" || wrong_call; done
  need_rust
  for suite; do "test_$suite"; done
}

# Builds the programs with the tests' features, as `cargo build` would compile their dependencies a second time.
prepare_sandbox() {
  need_java
  cargo test --workspace --no-run
  "$target/debug/drover-gateway" fetch
}

prepare_browser() {
  need_node_modules
  need_chromium
  need_wasm_bindgen
}

test_rust() {
  prepare_sandbox
  cargo test --workspace
}

test_api() {
  prepare_browser
  compiler/wasm/build.sh dev
  npm run test:api
}

test_browser() {
  prepare_browser
  prepare_sandbox
  build_page dev
  npm test
}

test_cluster() {
  prepare_sandbox
  need_ip
  tests/engines/cluster/run.sh "$cache/cluster" \
    cargo test --offline --workspace --test cluster -- --ignored --skip under_kerberos --test-threads 2
}

test_kerberos() {
  prepare_sandbox
  need_ip
  need_kerberos
  DROVER_CLUSTER_KERBEROS=1 tests/engines/cluster/run.sh "$cache/cluster" \
    cargo test --offline --workspace --test cluster -- --ignored under_kerberos
}

test_secure() {
  prepare_sandbox
  log_in_to "$cache/cluster" 4.0.1
}

# log_in_to CACHE HIVE_VERSION
log_in_to() {
  need_ip
  need_kerberos
  tests/engines/secure/run.sh "$@" \
    cargo test --offline --workspace --test gateway -- connections:: --ignored --test-threads 3
}

test_faults() {
  prepare_sandbox
  tests/engines/small-disk.sh cargo test --workspace --test faults -- --ignored --nocapture --test-threads 1
}

test_older() {
  prepare_sandbox
  need_java_8
  tests/engines/older/run.sh "$cache/older" cargo test --offline --workspace --test older -- --ignored
  log_in_to "$cache/older" 3.1.3
  log_in_to "$cache/older" 2.3.10
}

x_lint() {
  (($# == 0)) || wrong_call
  need_rust
  need_node_modules
  need_shell_linters
  need_python_packages
  need_java
  local scripts=(x .ci/run) script
  while read -r script; do scripts+=("$script"); done < <(git ls-files --cached --others --exclude-standard '*.sh')
  shellcheck "${scripts[@]}"
  shfmt --diff --indent 2 --case-indent "${scripts[@]}"
  (cd tests/bench && ruff format --check --no-cache && ruff check --no-cache && mypy --cache-dir "$target/mypy")
  npm run lint
  lint_java
  cargo fmt --all --check
  cargo clippy --locked --workspace --all-targets -- -D warnings
  cargo clippy --locked --package drover-ui --package drover-wasm --package drover-worker --package drover-preview --target $wasm -- -D warnings
}

# The editor's templates have holes, so only its tests compile them.
lint_java() {
  local version=1.28.0 sources work engine jars=''
  local formatter=$cache/java/google-java-format-$version-all-deps.jar
  mapfile -t sources < <(git ls-files --cached --others --exclude-standard 'gateway/*.java')
  [[ -f $formatter ]] || mvn --batch-mode --quiet dependency:copy "-DoutputDirectory=$cache/java" \
    "-Dartifact=com.google.googlejavaformat:google-java-format:$version:jar:all-deps"
  "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$formatter" --dry-run --set-exit-if-changed "${sources[@]}"
  work=$target/java-lint
  for engine in pig hive; do
    mvn --batch-mode --quiet --file "gateway/sandbox/$engine.pom.xml" dependency:build-classpath \
      "-Dmdep.outputFile=$work/$engine.path"
    jars+=$(<"$work/$engine.path"):
  done
  "${JAVA_HOME:+$JAVA_HOME/bin/}javac" -Xlint:all,-path,-classfile -Werror -proc:none -encoding UTF-8 \
    -cp "${jars%:}" -d "$work" "${sources[@]}"
}

x_bench() {
  local part parts=()
  for part; do [[ $part == -* ]] || parts+=("$part"); done
  ((${#parts[@]})) || parts=(compiler gateway import java page preview)
  for part in "${parts[@]}"; do has "prepare_bench_$part" || wrong_call; done
  need_rust
  need_node
  need_python_packages
  for part in "${parts[@]}"; do "prepare_bench_$part"; done
  python3 tests/bench/bench.py "$target/release" "$@"
}

prepare_bench_preview() { cargo build --release --package drover --package drover-bench; }

prepare_bench_import() {
  prepare_bench_preview
  need_wasm_peer
  need_wasm_bindgen
  compiler/wasm/build.sh api
}

prepare_bench_compiler() { prepare_bench_import; }

prepare_bench_java() {
  need_java
  cargo build --release --package drover-gateway
}

prepare_bench_gateway() { prepare_bench_java; }

prepare_bench_page() {
  prepare_browser
  build_page page
}

wrong_call() {
  say "$usage"
  exit 2
}

case ${1:-} in
  run | test | lint | bench) "x_$1" "${@:2}" ;;
  help | --help | -h) echo "$usage" ;;
  *) wrong_call ;;
esac
