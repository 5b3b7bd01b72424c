// A small typed IR in continuation-passing style. Types are nodes, and have no type themselves.
//
// The constructors normalise: a tuple of one is its component, a tuple type of equal components is
// an array, and a literal index into a literal tuple is the component.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace cps {

enum class kind : std::uint8_t {
  base_type,
  index_type,  // the numbers below its operand
  tuple_type,
  array_type,
  function_type,
  function,
  variable,
  literal,
  bottom,
  top,
  primitive,
  tuple,
  projection,
  call,
  add,
  sub,
  mul,
  equal,
  less,
};

enum class base : std::uint8_t { memory, int32, float32, natural, pointer, never };
inline constexpr std::string_view base_names[] = {"M", "I32", "F32", "Nat", "Ptr", "Never"};

enum class primitive : std::uint8_t { alloc, load, store, print, fold, iterate, fresh };
inline constexpr std::string_view primitive_names[] = {"alloc", "load",    "store", "print",
                                                       "fold",  "iterate", "fresh"};

class world;
struct node_data;
using node = node_data*;

struct node_data {
  cps::kind kind;
  bool is_mutable;
  bool has_calls;  // outside the bodies of functions
  std::uint32_t id;
  world* const* home;
  node type;
  std::int64_t payload;      // a literal's bits, a `base` or a `primitive`
  std::span<node> operands;  // null where a mutable node is not filled yet
  node binder = nullptr;     // of a variable
  std::string_view name{};
  std::vector<std::string_view>* parameter_names = nullptr;
};

inline bool is_base(node type, base wanted) {
  return type != nullptr && type->kind == kind::base_type && type->payload == int(wanted);
}
inline bool is_continuation(node type) {
  return type->kind == kind::function_type && is_base(type->operands[1], base::never);
}
// The value of a literal that can be an index or a length.
std::optional<std::size_t> literal_index(node value);
// The number of components of a tuple type or an array of literal length.
std::optional<std::size_t> component_count(node type);
// The same, where any other type counts as one.
inline std::size_t parameter_count(node domain) { return component_count(domain).value_or(1); }
std::string_view parameter_name(node binder, std::size_t index);

// Owns nodes, and frees them all at once.
class world {
 public:
  using node = cps::node;

  world();
  world(world&& other) noexcept;
  world& operator=(world&& other) noexcept;

  // Any immutable node, normalised. The type of a tuple is worked out.
  node make(kind what, node type, std::span<const node> operands, std::int64_t payload = 0);
  node make(kind what, node type, std::initializer_list<node> operands, std::int64_t payload = 0) {
    return make(what, type, std::span(operands.begin(), operands.size()), payload);
  }
  node stub(kind what, node type, std::size_t arity);

  node type(base which) { return make(kind::base_type, nullptr, {}, int(which)); }
  node index_type(node bound) { return make(kind::index_type, nullptr, {bound}); }
  node boolean_type() { return index_type(natural(2)); }
  node tuple_type(std::initializer_list<node> parts) {
    return make(kind::tuple_type, nullptr, parts);
  }
  node function_type(node domain, node codomain) {
    return make(kind::function_type, nullptr, {domain, codomain});
  }
  node continuation_type(node domain) { return function_type(domain, type(base::never)); }

  node literal(node type, std::int64_t bits) { return make(kind::literal, type, {}, bits); }
  node natural(std::size_t value) { return literal(type(base::natural), std::int64_t(value)); }
  node builtin(primitive which);
  node variable(node binder);
  node tuple(std::initializer_list<node> parts) { return make(kind::tuple, nullptr, parts); }
  // These two take a tuple that has the component, and a callee that is a function.
  node project(node whole, std::size_t index);
  node call(node callee, node argument) {
    return make(kind::call, callee->type->operands[1], {callee, argument});
  }
  // One of the parameters for which `whole` stands.
  node parameter(node whole, std::size_t index) {
    return component_count(whole->type) ? project(whole, index) : whole;
  }
  // The type that component `index` of `whole` has, if `whole` is taken to be of `type`.
  node component_type(node type, node whole, std::size_t index);

  void set_name(node named, std::string_view name) { named->name = keep(name); }
  void set_parameter_name(node binder, std::size_t index, std::string_view name);

  bool owns(node any) const { return *any->home == this; }
  std::size_t size() const { return storage_->size; }

  std::vector<node> roots;
  std::vector<node> builtins;

 private:
  // Stays in place when the world moves.
  struct storage {
    world* owner = nullptr;
    std::pmr::monotonic_buffer_resource memory;
    std::deque<std::vector<std::string_view>> name_lists;
    std::vector<node> table = std::vector<node>(256);
    std::uint32_t size = 0;
  };

  node normalise(kind what, std::span<const node> operands);
  node intern(kind what, node type, std::span<const node> operands, std::int64_t payload);
  node allocate(kind what, node type, std::size_t arity, std::int64_t payload);
  void grow_table();
  std::string_view keep(std::string_view text);

  std::unique_ptr<storage> storage_;
};

}  // namespace cps
