// Runs a function on a 512 KiB stack, the size on which every traversal must work.
#pragma once

#include <pthread.h>

#include <cstddef>
#include <cstdlib>

namespace support {

// Catch2's assertions are not thread-safe, but the caller waits, so they can be used inside.
template <class Function>
void on_small_stack(Function function) {
  const auto start = [](void* argument) -> void* {
    (*static_cast<Function*>(argument))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread;
  if (pthread_attr_init(&attributes) != 0 ||
      pthread_attr_setstacksize(&attributes, std::size_t{512} * 1024) != 0 ||
      pthread_create(&thread, &attributes, start, &function) != 0 ||
      pthread_join(thread, nullptr) != 0) {
    std::abort();
  }
  pthread_attr_destroy(&attributes);
}

}  // namespace support
