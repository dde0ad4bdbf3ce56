# For test scripts to source.

# skip REASON
# Ends a test that needs something which this machine lacks. CTest reports the status 77 as a skip.
# With TENON_STRICT set, as it is in CI, the test fails instead.
skip() {
    if [[ ${TENON_STRICT-} ]]; then
        echo "$1 TENON_STRICT is set, so this test fails instead of being skipped." >&2
        exit 1
    fi
    echo "Skipped. $1" >&2
    exit 77
}
