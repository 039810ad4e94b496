# What the scripts share. Sourcing it enters the repository's root.
# shellcheck shell=bash disable=SC2034

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

CACHE=$PWD/.cache
JOBS=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

BUILD_PACKAGES=(gcc g++ libc6-dev cmake ninja-build pkgconf libtiff-dev libpng-dev libjpeg-dev libdeflate-dev
    libyaml-dev libcjson-dev libexpat1-dev liblzf-dev python3-glad libegl1 libegl-mesa0 libgl1-mesa-dri)
STUDIO_PACKAGES=(libglfw3-dev libimgui-dev libstb-dev libgl1 libglx-mesa0 fonts-roboto-unhinted fonts-font-awesome)
WINDOWS_PACKAGES=(gcc-mingw-w64-x86-64-posix g++-mingw-w64-x86-64-posix libz-mingw-w64-dev liblzf-dev nasm
    cmake ninja-build pkgconf bzip2 xz-utils)
INSTALLER_PACKAGES=(nsis zip llvm python3-markdown)
DEB_PACKAGES=(dpkg-dev file python3-markdown)

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        return 1
    }
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the Debian packages named that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt; it must already have the likes of: $*"
        return
    fi
    local package missing=()
    for package in $(printf '%s\n' "$@" | sort -u); do
        [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>&1) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing ${missing[*]}"
    # An unrelated source that cannot be reached must not stop the installation.
    quietly as_root apt-get update || true
    local options=(-o DPkg::Lock::Timeout=300)
    # A machine that is thrown away need not flush each file.
    [[ ${CI-} ]] && options+=(-o DPkg::Options::=--force-unsafe-io)
    quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        "${options[@]}" "${missing[@]}"
}

# configure FOLDER [CMAKE OPTION]...: options that are not named keep the values that the folder has.
configure() {
    local folder=$1
    shift
    CMAKE_GENERATOR=Ninja quietly cmake -S . -B "$folder" "$@"
}

has_kernels() {
    grep -q NONIUS_HAS_KERNELS=1 "$1/compile_commands.json"
}

# cached FOLDER VARIABLE: its value in that build.
cached() {
    sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt"
}

# A package gets every supported architecture unless the environment names others, whatever its folder had.
architectures_option() {
    if [[ ${NONIUS_CUDA_ARCHITECTURES-} ]]; then
        echo "-DNONIUS_CUDA_ARCHITECTURES=$NONIUS_CUDA_ARCHITECTURES"
    else
        echo -UNONIUS_CUDA_ARCHITECTURES
    fi
}

# announce FOLDER FILE...: says what was made, and for which cards.
announce() {
    local kernels="WITHOUT CUDA kernels, so for the CPU only"
    has_kernels "$1" && kernels="with CUDA kernels for $(cached "$1" NONIUS_CUDA_ARCHITECTURES)"
    echo "Made ${*:2}, $kernels"
}

has_studio() {
    grep -q app/gui/main.c "$1/compile_commands.json"
}

# configure_native [CMAKE OPTION]...: sets up build/.
configure_native() {
    local options=()
    pkg-config --exists cmocka || options+=(-DNONIUS_TESTS=OFF)
    [[ ${NONIUS_CUDA_ARCHITECTURES-} ]] && options+=("-DNONIUS_CUDA_ARCHITECTURES=$NONIUS_CUDA_ARCHITECTURES")
    configure build "${options[@]}" "$@"
    has_kernels build ||
        echo "No nvcc, or NONIUS_CUDA is off: this build runs on the CPU only. For the GPU, install CUDA 13."
}

# build FOLDER [TARGET]: a terminal shows the progress, a log only what went wrong.
build() {
    local command=(cmake --build "$1" --parallel "$JOBS" --target "${2:-all}")
    if [[ -t 1 ]]; then "${command[@]}"; else quietly "${command[@]}"; fi
}
