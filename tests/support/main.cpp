// Catch2 v2's main, built once. Version 3 ships its own.
#include <new>  // which Catch2 v2 needs and does not include

#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
