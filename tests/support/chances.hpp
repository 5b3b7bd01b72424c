// Makes an algorithm meet an exception at each call of a user's hook in turn. Under ASan, a run
// that leaks fails the test program when it exits.
#pragma once

#include <cstddef>
#include <utility>

#include "support/catch.hpp"

// In traits that derive from `support::throwing<Plain>`: that hook, after a chance to throw.
#define THROWING_HOOK(hook)                                                          \
  template <class... Arguments, class Plain = plain>                                 \
  auto hook(Arguments&&... arguments) const                                          \
      -> decltype(std::declval<const Plain&>().hook(std::declval<Arguments>()...)) { \
    this->chance();                                                                  \
    return plain::hook(std::forward<Arguments>(arguments)...);                       \
  }

namespace support {

class chances {
 public:
  void take() {
    if (left_ == 0) return;
    if (--left_ == 0) throw thrown{};
  }

  // Calls `attempt` with a throw at its first chance, then at its second, and so on until it
  // finishes; and `after_throw` after each throw. Gives the number of chances.
  std::size_t try_each(const auto& attempt, const auto& after_throw) {
    for (std::size_t passed = 0;; ++passed) {
      left_ = passed + 1;
      try {
        attempt();
        if (std::exchange(left_, 0) == 0) FAIL("the exception was swallowed");
        return passed;
      } catch (const thrown&) {
        CAPTURE(passed);
        after_throw();
      }
    }
  }

 private:
  struct thrown {};

  std::size_t left_ = 0;  // none is thrown while this is 0
};

// A base for traits, which serve as the observer too.
template <class Plain>
struct throwing : Plain {
  using plain = Plain;

  chances* source = nullptr;

  void chance() const { source->take(); }
  void on_rewrite(const auto& /*rule*/, const auto& /*before*/, const auto& /*after*/) const {
    chance();
  }
};

}  // namespace support
