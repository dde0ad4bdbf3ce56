add_test_plugin(luggage luggage.cpp)
