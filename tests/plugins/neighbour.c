// An ordinary library, which a plugin finds through $ORIGIN.
int neighbour_version(void);
int neighbour_version(void) { return VERSION; }
