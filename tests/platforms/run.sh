#!/usr/bin/env bash
# The pinned bytes and the tests of files, here and under both emulators: run.sh FOLDER
set -euo pipefail
cd "$(dirname "$0")/../.."
tests/platforms/set_up.sh "$1"
emulators=$(cd "$1" && pwd)
export FIRTH_EXCHANGE=$emulators/models
rm -rf "$FIRTH_EXCHANGE"

pytest=(-m pytest -q -p no:cacheprovider tests/test_{platforms,released}.py)
pytest+=(tests/methods/test_pinned.py tests/_compiler)
pythons=(.venv/bin/python "$emulators"/{windows,arm}/python)
for python in "${pythons[@]}"; do
  "$python" "${pytest[@]}" -k "not real_text"
done
# Those that ran first have yet to open the later ones' models.
for python in "${pythons[@]:0:2}"; do
  "$python" "${pytest[@]}" -k not_saved
done
for cpu in avx2 sse2; do
  FIRTH_CPU=$cpu .venv/bin/python "${pytest[@]}" -k pinned_bytes
done
