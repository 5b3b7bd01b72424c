"""Test that signatures.py notices each way in which a page can differ from a header."""

import unittest

from signatures import tokens_of, unmatched

HEADER = """
enum class goal { speed, size, };  ///< a comment

template <std::copyable T, int Limit = 8>
struct box : detail::base<T> {
  std::size_t steps = 1'000;
  [[nodiscard]] GRAFT_INLINE constexpr T get(int /*index*/, T usual = {}) const { return usual; }
};

struct other {
  bool flag;
};
"""
HEAD = "template <std::copyable T, int Limit = 8> struct box"


def faults(shown):
    return list(unmatched(tokens_of(shown), " ".join(tokens_of(HEADER))))


class Drift(unittest.TestCase):
    def test_accepts_what_the_header_declares(self):
        for shown in [
            "enum class goal { speed, size };",
            HEAD + " { std::size_t steps = 1'000; };",
            HEAD + " { constexpr T get(int index, T usual = {}) const; };",
            "template </* ... */> struct box : detail::base<T> { std::size_t steps; };",
        ]:
            with self.subTest(shown):
                self.assertEqual(faults(shown), [])

    def test_reports_each_difference(self):
        for difference, shown in {
            "an enumerator": "enum class goal { speed };",
            "a concept": "template <class T, int Limit = 8> struct box {};",
            "a template's default": "template <std::copyable T, int Limit> struct box {};",
            "no template head": "struct box {};",
            "a base": HEAD + " : other {};",
            "a member's default": HEAD + " { std::size_t steps = 1; };",
            "a parameter": HEAD + " { constexpr T get(int index) const; };",
            "no const": HEAD + " { constexpr T get(int index, T usual = {}); };",
            "another class's member": HEAD + " { bool flag; };",
        }.items():
            with self.subTest(difference):
                self.assertEqual(len(faults(shown)), 1)


if __name__ == "__main__":
    unittest.main()
