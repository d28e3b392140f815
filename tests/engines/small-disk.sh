#!/usr/bin/env bash
# usage: small-disk.sh COMMAND...
# Runs the command with DROVER_SMALL_DISK naming a file system of 48 MiB in memory, which only it sees and may fill.
set -euo pipefail
if [[ $1 == --inside ]]; then
  mount -t tmpfs -o size=48m tmpfs "$2"
  DROVER_SMALL_DISK=$2 exec "${@:3}"
fi
isolate=(unshare --map-root-user --mount)
if ! "${isolate[@]}" true; then
  echo 'error: the fault tests need Linux with user namespaces, and unshare (util-linux)' >&2
  exit 1
fi
folder=$(mktemp -d)
trap 'rmdir "$folder"' EXIT
"${isolate[@]}" "$0" --inside "$folder" "$@"
