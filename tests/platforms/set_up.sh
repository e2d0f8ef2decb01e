#!/usr/bin/env bash
# Makes FOLDER/arm/python and FOLDER/windows/python, which run under emulation: set_up.sh FOLDER
# It needs Debian's qemu-user-static, wine, wine64 and gcc-mingw-w64-x86-64; uv; and micromamba.
set -euo pipefail
project=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$1"/{arm,windows}
cd "$1"

packages() {
  uv pip install --quiet --only-binary :all: --python-version 3.11 --python-platform "$1" \
    --target "$2" --requirements "$project/pyproject.toml" pytest hypothesis
}

if [ ! -x arm/python ]; then
  mkdir -p arm/apt/{lists,archives}/partial
  touch arm/apt/status
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o APT::Sandbox::User=root
    -o Dir::State="$PWD/arm/apt" -o Dir::State::status="$PWD/arm/apt/status" -o Dir::Cache="$PWD/arm/apt")
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends python3.11 libstdc++6 libgomp1
  for package in arm/apt/archives/*.deb; do dpkg -x "$package" arm/root; done
  packages aarch64-manylinux_2_28 arm/site
  # It calls itself Python, so that the tests' own subprocesses are emulated too.
  cat >arm/python <<END
#!/bin/sh
export PYTHONPATH="$project/src:$PWD/arm/site" PYTHONHOME="$PWD/arm/root/usr"
exec qemu-aarch64-static -cpu neoverse-n1 -L "$PWD/arm/root" -0 "\$0" "$PWD/arm/root/usr/bin/python3.11" "\$@"
END
  chmod +x arm/python
fi

if [ ! -x windows/python ]; then
  export WINEPREFIX=$PWD/windows/prefix WINEDEBUG=-all
  micromamba create --quiet --yes --prefix "$PWD/windows/root" --platform win-64 --channel conda-forge python=3.11
  packages x86_64-pc-windows-msvc windows/site
  wine winecfg -v win10
  # Wheels written in Rust ask for this library, which Wine 8 lacks.
  printf 'EXPORTS\nProcessPrng=advapi32.SystemFunction036\n' >windows/stub.def
  x86_64-w64-mingw32-gcc -shared -o windows/root/bcryptprimitives.dll windows/stub.def
  # Python gets Microsoft's C runtime, which comes with it, and needs pipes for its streams.
  cat >windows/python <<END
#!/usr/bin/env bash
set -o pipefail
export WINEPREFIX="$WINEPREFIX" WINEDEBUG=-all WINEDLLOVERRIDES=ucrtbase=n,b LANG=C.UTF-8
export PYTHONPATH="Z:$project/src;Z:$PWD/windows/site" WINEPATH="Z:$PWD/windows/root/Library/bin"
: | wine "$PWD/windows/root/python.exe" "\$@" 2>&1 | cat
END
  chmod +x windows/python
fi
