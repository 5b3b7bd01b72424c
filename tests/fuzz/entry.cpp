// libFuzzer's entry points. GRAFT_FUZZ_TARGET names the target to call.
#include <cstddef>
#include <cstdint>
#include <string>

#include "fuzz/mutator.hpp"
#include "fuzz/target.hpp"

extern "C" {

// Weak, so that this file also links without libFuzzer.
[[gnu::weak]] std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::GRAFT_FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                    unsigned seed) {
  support::random random(seed);
  if (random.one_in(3)) return LLVMFuzzerMutate(data, size, room);
  char* const letters = reinterpret_cast<char*>(data);
  return fuzz::mutate_pieces({letters, size}, random).copy(letters, room);
}
}
