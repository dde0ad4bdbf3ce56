# Sourced by ./dev, to refuse a tool or a library that is too old before anything is installed or
# compiled. The CMake files state the same minimums, for those who do not use ./dev.

# Each line gives a Debian package, the name that people know it by, its oldest usable version, and
# a command that prints the version which the build would use.
minimums='
cmake               CMake          3.25  cmake_version
g++                 GCC            12    gcc_version
libfmt-dev          fmt            9     library_version fmt
libcli11-dev        CLI11          2     library_version CLI11
libtomlplusplus-dev toml++         3.3   library_version tomlplusplus
nlohmann-json3-dev  nlohmann-json  3     library_version nlohmann_json
libcapnp-dev        CapnProto      0.9   library_version capnp-rpc
python3             Python         3.11  python_version'
oldest_clang=16

first_number() { grep -oE '[0-9]+([.][0-9]+)*' | head -n 1; }
cmake_version() { cmake --version | first_number; }
python_version() { python3 --version | first_number; }
compiler_macro() { ${CXX:-c++} -E -dM -x c++ /dev/null | awk -v name="$1" '$2 == name { print $3 }'; }
gcc_version() { compiler_macro __GNUC__; }

# Like CMake, this looks under CMAKE_PREFIX_PATH first.
library_version() {
    local prefix prefixes path=
    IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH-}"
    for prefix in "${prefixes[@]}"; do
        path+=$prefix/lib/pkgconfig:$prefix/lib64/pkgconfig:$prefix/share/pkgconfig:
    done
    PKG_CONFIG_PATH=$path${PKG_CONFIG_PATH-} pkg-config --modversion "$1"
}

# Prints the version of a package that apt would install, without Debian's prefix and suffix.
offered_version() {
    LC_ALL=C apt-cache policy "$1" | sed -En 's/^ *Candidate: ([0-9]+:)?//p' | first_number
}

is_older() { ! printf '%s\n' "$2" "$1" | sort -C -V; }

# check_versions installed|offered PACKAGE...
# Exits with a message if any of these packages is too old. `installed` looks at what is on this
# machine. `offered` looks at what apt would install in place of anything that is not.
check_versions() {
    local mode=$1 package name oldest probe found clang faults=()
    shift
    while read -r package name oldest probe; do
        [[ $package && " $* " == *" $package "* ]] || continue
        found=$($probe 2>/dev/null) || true
        if [[ $package == g++ ]] && clang=$(compiler_macro __clang_major__ 2>/dev/null) && [[ $clang ]]; then
            name=Clang oldest=$oldest_clang found=$clang
        fi
        if [[ $found ]]; then
            ! is_older "$found" "$oldest" || faults+=("$name $oldest or later, but found $found")
        elif [[ $mode == offered ]] && found=$(offered_version "$package") && is_older "$found" "$oldest"; then
            faults+=("$name $oldest or later, but this system's package $package has $found")
        fi
    done <<<"$minimums"
    ((${#faults[@]} > 0)) || return 0
    printf 'Tenon needs %s.\n' "${faults[@]}" >&2
    echo "Install a newer version, or use one of the systems that README.md names." >&2
    exit 1
}
