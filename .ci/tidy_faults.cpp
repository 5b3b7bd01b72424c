// Faults that clang-tidy must still find with tidy_scope.cpp loaded, each on a line marked `fault`.
#include <string>
#include <utility>
#include <vector>

int* plain() { return 0; }  // fault

template <class T>
int* never_instantiated() {
  return 0;  // fault
}

// These are faults only in the last of several instantiations.

template <class T>
double halved(T value) {
  return 1.5 * (value / 2);  // fault if instantiated
}

template <class T>
struct box {
  T held;
};

template <class T>
struct reader {
  bool is_set(const T& given) const {
    const T copy = given;  // fault if instantiated
    return copy.held == T{}.held;
  }
};

template <bool Reads>
std::size_t moved(std::string text) {
  const std::vector<std::string> kept{std::move(text)};
  if constexpr (Reads) return text.size();  // fault if instantiated
  return kept.size();
}

bool instantiate() {
  return halved(1.0) == halved(1.0F) && halved(1) == 0 && reader<box<int>>{}.is_set({}) &&
         reader<box<std::string>>{}.is_set({}) && moved<false>("") == moved<true>("");
}
