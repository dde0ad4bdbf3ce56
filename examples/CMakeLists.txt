add_subdirectory(digest)
add_subdirectory(follow)
add_subdirectory(rv64)
add_subdirectory(sqlite)
