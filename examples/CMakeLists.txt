add_subdirectory(digest)
add_subdirectory(follow)
