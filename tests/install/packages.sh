#!/usr/bin/env bash
# Builds each package, installs it outside the checkout, and runs the main job with it: the .deb of
# the build in the folder $1, the wheel, the sdist and a git URL. With $2, keeps the packages there.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(cd "$1" && pwd)
kept=${2:+$(mkdir -p "$2" && cd "$2" && pwd)}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir dist tmp

# Three installs compile the extension, each in a new folder. With relative paths they share a cache,
# and one that is named in CCACHE_DIR may hold the same objects already.
export TMPDIR=$work/tmp CCACHE_BASEDIR=$work CCACHE_NOHASHDIR=1 CCACHE_DIR=${CCACHE_DIR:-$work/cache}
export CMAKE_C_COMPILER_LAUNCHER=ccache SKBUILD_BUILD_DIR=build/wheel PIP_DISABLE_PIP_VERSION_CHECK=1
unset PYTHONPATH

step() { echo "== $1, after $SECONDS s"; }
quietly() { "$@" >log 2>&1 || { cat log; exit 1; }; }

step "the tools"
"${PYTHON:-python3}" -m venv user
"${PYTHON:-python3}" -m venv --without-pip tools
install=(install --quiet --no-compile)
user/bin/pip --python tools/bin/python "${install[@]}" auditwheel build patchelf

step "the sdist, and the wheel from it"
PATH=$work/user/bin:$PATH quietly tools/bin/python -m build --outdir built "$root"
mv built/*.tar.gz dist
PATH=$work/tools/bin:$PATH quietly auditwheel repair --wheel-dir dist built/*.whl

step "the .deb"
quietly cpack --config "$build/CPackConfig.cmake" -B cpack
mv cpack/*.deb dist
quietly apt-get install --simulate ./dist/*.deb # what it depends on exists
# Into a root of its own. All that configuring would add is a run of ldconfig.
mkdir -p system/var/lib/dpkg
PATH=$PATH:/usr/sbin:/sbin quietly dpkg --root=system --log=dpkg.log --force-not-root --unpack dist/*.deb
export PAUCA_PROGRAM=$work/system/usr/bin/pauca
"$PAUCA_PROGRAM" --man | cmp - system/usr/share/man/man1/pauca.1
PKG_CONFIG_PATH=$(dirname "$(find "$work/system" -name pauca.pc)")
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs pauca)
"${CC:-cc}" "$root/examples/lasso.c" -o example "${flags[@]}"
LD_LIBRARY_PATH=$(pkg-config --variable=libdir pauca) ./example | diff "$root/tests/install/expected.txt" -

# check ARGUMENTS: pip installs them, and the result agrees with the program of the .deb.
check() {
    user/bin/pip "${install[@]}" --no-cache-dir "$@"
    user/bin/python -I "$root/tests/install/main_job.py"
    user/bin/pip uninstall --quiet --yes pauca
}

step "installing the wheel"
check dist/pauca-*-abi3-manylinux*.whl

step "installing the sdist"
check dist/pauca-*.tar.gz

step "installing from a git URL"
git init --quiet --bare pauca.git
snapshot=(git --git-dir=pauca.git --work-tree="$root" -c user.name=test -c user.email=)
"${snapshot[@]}" add --all
"${snapshot[@]}" commit --quiet --message "The working tree"
check "git+file://$work/pauca.git"

step "done"
[[ -z $kept ]] || cp dist/* "$kept"
ls dist
