// `graft::rewrite` on a class hierarchy behind `std::unique_ptr`, against the in-place pass that
// one would write by hand for the same fourteen rules. Fails unless both give the same trees.
// Prints the number of input nodes, and then how often each side has allocated. The traits cannot
// clone.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>
#include <utility>

#include <graft/rewrite/drivers.hpp>

#include "core/fourteen_rules.hpp"
#include "measured.hpp"
#include "support/random.hpp"

namespace owned_tree {

std::size_t allocations = 0;

enum class Kind : std::uint8_t { number, name, add, sub, mul, min, max };

struct Expr {
  virtual ~Expr() = default;
  virtual Kind kind() const = 0;
};
using Ptr = std::unique_ptr<Expr>;

struct Leaf : Expr {
  explicit Leaf(std::int64_t given) : value(given) {}
  std::int64_t value;
};
template <Kind Own>
struct LeafOf final : Leaf {
  using Leaf::Leaf;
  Kind kind() const override { return Own; }
};

struct Binary : Expr {
  Binary(Ptr first, Ptr second) : left(std::move(first)), right(std::move(second)) {}
  Ptr left;
  Ptr right;
};
template <Kind Own>
struct BinaryOf final : Binary {
  using Binary::Binary;
  Kind kind() const override { return Own; }
};

Binary& parts(const Ptr& e) { return static_cast<Binary&>(*e); }
std::int64_t value(const Ptr& e) { return static_cast<const Leaf&>(*e).value; }
Ptr number(std::int64_t given) { return std::make_unique<LeafOf<Kind::number>>(given); }
template <Kind Own>
Ptr make(Ptr left, Ptr right) {
  return std::make_unique<BinaryOf<Own>>(std::move(left), std::move(right));
}

// Only what the manual requires.
struct traits {
  using node = Ptr;
  using view = const Ptr*;
  using kinds =
      graft::kinds<graft::kind<graft::ops::constant, Kind::number>,
                   graft::kind<graft::ops::variable, Kind::name>,
                   graft::kind<graft::ops::add, Kind::add>, graft::kind<graft::ops::sub, Kind::sub>,
                   graft::kind<graft::ops::mul, Kind::mul>, graft::kind<graft::ops::min, Kind::min>,
                   graft::kind<graft::ops::max, Kind::max>>;
  static constexpr bool owns_operands = true;
  static constexpr bool pure = true;

  static Kind kind(view e) { return (*e)->kind(); }
  static view operand(view e, std::size_t index) {
    return index == 0 ? &parts(*e).left : &parts(*e).right;
  }
  static bool same_payload(view a, view b) {
    return kind(a) > Kind::name || value(*a) == value(*b);
  }
  static std::int64_t value_of(view e) { return value(*e); }
  static Ptr make_constant(std::int64_t given, const auto& /*site*/) { return number(given); }
  template <class Own>
  static Ptr build(Own /*kind*/, std::span<Ptr> all, const auto& /*site*/) {
    return make<Own::value>(std::move(all[0]), std::move(all[1]));
  }
};

bool same(const Ptr& a, const Ptr& b) {
  const Kind kind = a->kind();
  if (kind != b->kind()) return false;
  if (kind <= Kind::name) return value(a) == value(b);
  return same(parts(a).left, parts(b).left) && same(parts(a).right, parts(b).right);
}

// Each function takes operands in normal form. If a rule applies, it moves what it needs of them
// into the result. If none does, it gives null and leaves them alone.
namespace by_hand {

bool is_number(const Ptr& e) { return e->kind() == Kind::number; }
bool has_constant(const Ptr& e, Kind kind) {
  return e->kind() == kind && is_number(parts(e).right);
}

Ptr try_add(Ptr& a, Ptr& b);
Ptr try_sub(Ptr& a, Ptr& b);
Ptr try_mul(Ptr& a, Ptr& b);
Ptr try_min(Ptr& a, Ptr& b);

template <Kind Own, Ptr Try(Ptr&, Ptr&)>
Ptr normal(Ptr a, Ptr b) {
  Ptr result = Try(a, b);
  return result ? std::move(result) : make<Own>(std::move(a), std::move(b));
}
constexpr auto add = normal<Kind::add, try_add>;
constexpr auto sub = normal<Kind::sub, try_sub>;
constexpr auto mul = normal<Kind::mul, try_mul>;
constexpr auto least = normal<Kind::min, try_min>;

Ptr try_add(Ptr& a, Ptr& b) {
  std::int64_t folded = 0;
  const Kind first = a->kind();
  const bool has_offset = first == Kind::add && is_number(parts(a).right);
  if (is_number(b)) {
    if (first == Kind::number && !__builtin_add_overflow(value(a), value(b), &folded))
      return number(folded);
    if (value(b) == 0) return std::move(a);
    if (has_offset && !__builtin_add_overflow(value(parts(a).right), value(b), &folded))
      return add(std::move(parts(a).left), number(folded));
  }
  if (has_offset)
    return add(add(std::move(parts(a).left), std::move(b)), std::move(parts(a).right));
  if (first == Kind::sub && same(parts(a).right, b)) return std::move(parts(a).left);
  return nullptr;
}

Ptr try_sub(Ptr& a, Ptr& b) {
  const Kind second = b->kind();
  if (second == Kind::number && value(b) != INT64_MIN) return add(std::move(a), number(-value(b)));
  if (same(a, b)) return number(0);
  if (second == Kind::sub)
    return sub(add(std::move(a), std::move(parts(b).right)), std::move(parts(b).left));
  return nullptr;
}

Ptr try_mul(Ptr& a, Ptr& b) {
  if (!is_number(b)) return nullptr;
  if (value(b) == 1) return std::move(a);
  const Kind first = a->kind();
  std::int64_t folded = 0;
  if ((first != Kind::mul && first != Kind::add) || !is_number(parts(a).right) ||
      __builtin_mul_overflow(value(parts(a).right), value(b), &folded))
    return nullptr;
  if (first == Kind::mul) return mul(std::move(parts(a).left), number(folded));
  return add(mul(std::move(parts(a).left), std::move(b)), number(folded));
}

Ptr try_min(Ptr& a, Ptr& b) {
  std::int64_t folded = 0;
  if (same(a, b)) return std::move(a);
  if (has_constant(a, Kind::add) && has_constant(b, Kind::add) &&
      value(parts(a).right) < value(parts(b).right) &&
      !__builtin_sub_overflow(value(parts(b).right), value(parts(a).right), &folded))
    return add(least(std::move(parts(a).left), add(std::move(parts(b).left), number(folded))),
               std::move(parts(a).right));
  return nullptr;
}

Ptr try_rules(Kind kind, Ptr& a, Ptr& b) {
  switch (kind) {
    case Kind::add:
      return try_add(a, b);
    case Kind::sub:
      return try_sub(a, b);
    case Kind::mul:
      return try_mul(a, b);
    case Kind::min:
      return try_min(a, b);
    default:
      return same(a, b) ? std::move(a) : nullptr;
  }
}

void simplify(Ptr& slot) {
  const Kind kind = slot->kind();
  if (kind <= Kind::name) return;
  Binary& own = parts(slot);
  simplify(own.left);
  simplify(own.right);
  if (Ptr result = try_rules(kind, own.left, own.right)) slot = std::move(result);
}

}  // namespace by_hand

Ptr grow(support::random& rng, int depth) {
  static constexpr Ptr (*operators[])(Ptr, Ptr) = {
      make<Kind::add>, make<Kind::add>, make<Kind::add>, make<Kind::sub>,
      make<Kind::mul>, make<Kind::mul>, make<Kind::min>, make<Kind::max>};
  if (depth == 0 || rng.one_in(6)) return std::make_unique<LeafOf<Kind::name>>(rng.between(0, 3));
  Ptr left = grow(rng, depth - 1);
  Ptr right = rng.one_in(3) ? number(rng.between(0, 5)) : grow(rng, depth - 1);
  return rng.pick(operators)(std::move(left), std::move(right));
}

MEASURED void measured_by_hand(Ptr& tree) { by_hand::simplify(tree); }
MEASURED void measured_rules(Ptr& tree) {
  tree = graft::rewrite<fourteen_rules::algebra>(std::move(tree), traits{}).node;
}

}  // namespace owned_tree

// Not inlined, so that both sides pay the same for the count.
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++owned_tree::allocations;
  void* const memory = std::malloc(size);
  if (memory == nullptr) std::abort();
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

int main() {
  using namespace owned_tree;
  support::random ours(1);
  support::random theirs(1);
  std::size_t nodes = 0;
  std::size_t by_rules = 0;
  std::size_t by_hand = 0;
  for (int i = 0; i < 3000; ++i) {
    Ptr expected = grow(theirs, 8);
    allocations = 0;
    Ptr found = grow(ours, 8);
    nodes += std::exchange(allocations, 0);
    measured_by_hand(expected);
    by_hand += std::exchange(allocations, 0);
    measured_rules(found);
    by_rules += allocations;
    if (same(found, expected)) continue;
    std::fprintf(stderr, "the results differ on term %d\n", i);
    return EXIT_FAILURE;
  }
  std::printf("%zu %zu %zu\n", nodes, by_rules, by_hand);
}
