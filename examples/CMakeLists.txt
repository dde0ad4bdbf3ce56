add_subdirectory(digest)
add_subdirectory(follow)
add_subdirectory(rv64)
