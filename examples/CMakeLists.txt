add_subdirectory(digest)
