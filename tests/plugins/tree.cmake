add_test_plugin(grove grove.cpp)
