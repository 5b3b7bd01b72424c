// Catch2 v2's main, built once. Version 3 ships its own.
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
