#!/usr/bin/env bash
# Installs the build in the folder $1, moves the installation, and uses it in each way that a
# C programmer would.
set -euxo pipefail

here=$(cd "$(dirname "$0")" && pwd)
example=$here/../../examples/lasso.c
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$1" --prefix "$work/first"
cd "$work"
mv first moved

# check PROGRAM NEEDED: it prints the known answer, and loads NEEDED, or no libpauca if that is "".
check() {
    "$1" | diff "$here/expected.txt" -
    [[ $(objdump -p "$1" | awk '$1 == "NEEDED" && /libpauca/ { print $2 }') == "$2" ]]
}

PKG_CONFIG_PATH=$(dirname "$(find "$work/moved" -name pauca.pc)")
export PKG_CONFIG_PATH
libdir=$(pkg-config --variable=libdir pauca)
version=$(pkg-config --modversion pauca)
soname=libpauca.so.${version%%.*}
compile=("${CC:-cc}" -std=c11 -Wall -Wextra -Wpedantic -Werror "$example")

"${compile[@]}" -o shared $(pkg-config --cflags --libs pauca) -Wl,-rpath,"$libdir"
check ./shared "$soname"
"${compile[@]}" -o static $(pkg-config --static --cflags --libs pauca | sed 's/-lpauca/-l:libpauca.a/')
check ./static ""

cmake -S "$here" -B user -DCMAKE_PREFIX_PATH="$work/moved"
cmake --build user
check user/shared "$soname"
check user/static ""

# The shared library exports the functions of the header, and nothing else.
diff <(grep '^PAUCA_API' moved/include/pauca.h | grep -o 'pauca_[a-z0-9_]*(' | tr -d '(' | sort) \
    <(nm --dynamic --defined-only --format=just-symbols "$libdir/libpauca.so.$version" | sort)

# A static library shows even its hidden names to its user's linker, so they too have a prefix.
nm --extern-only --defined-only --format=just-symbols "$libdir/libpauca.a" >static-names
diff /dev/null <(grep -vE '^(pauca|pc)_' static-names)

if [[ -e moved/bin ]]; then
    moved/bin/pauca --version | grep -F "$version"
fi
