add_test_plugin(needs_neighbour node.c NAME="needs_neighbour" VERSION="1" PARENT="tenon.Object"
                NEEDS="with_neighbour" RANGE="")
