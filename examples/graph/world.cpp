#include "graph/world.hpp"

#include <algorithm>
#include <utility>

#include <graft/graph/substitute.hpp>

#include "graph/traits.hpp"

namespace cps {
namespace {

std::size_t hash(kind what, node type, std::span<const node> operands, std::int64_t payload) {
  constexpr std::uint64_t spread = 0x9e3779b97f4a7c15;
  std::uint64_t sum = (std::uint64_t(payload) * spread + std::uint64_t(what)) * spread;
  if (type != nullptr) sum = (sum + type->id) * spread;
  for (node operand : operands) sum = (sum + operand->id) * spread;
  return sum ^ sum >> 32U;
}

}  // namespace

std::optional<std::size_t> literal_index(node value) {
  if (value->kind != kind::literal) return std::nullopt;
  if (!is_base(value->type, base::natural) && value->type->kind != kind::index_type) {
    return std::nullopt;
  }
  return std::size_t(value->payload);
}

std::optional<std::size_t> component_count(node type) {
  if (type->kind == kind::tuple_type) return type->operands.size();
  return type->kind == kind::array_type ? literal_index(type->operands[0]) : std::nullopt;
}

std::string_view parameter_name(node binder, std::size_t index) {
  const std::vector<std::string_view>* names = binder->parameter_names;
  return names != nullptr && index < names->size() ? (*names)[index] : std::string_view{};
}

world::world() : storage_(std::make_unique<storage>()) { storage_->owner = this; }

world::world(world&& other) noexcept { *this = std::move(other); }

world& world::operator=(world&& other) noexcept {
  roots = std::move(other.roots);
  builtins = std::move(other.builtins);
  storage_ = std::move(other.storage_);
  if (storage_) storage_->owner = this;
  return *this;
}

node world::make(kind what, node type, std::span<const node> operands, std::int64_t payload) {
  if (node simpler = normalise(what, operands)) return simpler;
  if (what == kind::tuple) {
    std::vector<node> types(operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i) types[i] = operands[i]->type;
    type = make(kind::tuple_type, nullptr, types);
  } else if (what == kind::projection && operands[1]->kind == kind::literal) {
    const node position[] = {operands[0], natural(std::size_t(operands[1]->payload))};
    return intern(what, type, position, payload);
  }
  return intern(what, type, operands, payload);
}

node world::normalise(kind what, std::span<const node> operands) {
  if ((what == kind::tuple || what == kind::tuple_type) && operands.size() == 1) return operands[0];
  if (what == kind::tuple_type && !operands.empty() &&
      std::equal(operands.begin() + 1, operands.end(), operands.begin())) {
    return make(kind::array_type, nullptr, {natural(operands.size()), operands[0]});
  }
  if (what == kind::array_type && literal_index(operands[0]).value_or(2) < 2) {
    return operands[0]->payload == 0 ? tuple_type({}) : operands[1];
  }
  if (what != kind::projection || operands[1]->kind != kind::literal) return nullptr;
  // An array of unknown length may have turned out to have one element.
  if (!component_count(operands[0]->type)) return operands[0];
  if (operands[0]->kind != kind::tuple) return nullptr;
  return operands[0]->operands[std::size_t(operands[1]->payload)];
}

node world::intern(kind what, node type, std::span<const node> operands, std::int64_t payload) {
  if (2 * size() >= storage_->table.size()) grow_table();
  node* const table = storage_->table.data();
  const std::size_t mask = storage_->table.size() - 1;
  std::size_t at = hash(what, type, operands, payload) & mask;
  for (; table[at] != nullptr; at = (at + 1) & mask) {
    const node_data& held = *table[at];
    if (held.kind == what && held.type == type && held.payload == payload &&
        held.operands.size() == operands.size() &&
        std::equal(operands.data(), operands.data() + operands.size(), held.operands.data())) {
      return table[at];
    }
  }
  node made = table[at] = allocate(what, type, operands.size(), payload);
  node* slot = made->operands.data();
  for (node operand : operands) {
    *slot++ = operand;
    made->has_calls = made->has_calls || operand->has_calls;
  }
  return made;
}

void world::grow_table() {
  std::size_t capacity = storage_->table.size();
  while (capacity <= 3 * size()) capacity *= 2;
  std::vector<node> larger(capacity);
  for (node held : storage_->table) {
    if (held == nullptr) continue;
    std::size_t at = hash(held->kind, held->type, held->operands, held->payload);
    while (larger[at & (capacity - 1)] != nullptr) ++at;
    larger[at & (capacity - 1)] = held;
  }
  storage_->table = std::move(larger);
}

node world::allocate(kind what, node type, std::size_t arity, std::int64_t payload) {
  std::pmr::polymorphic_allocator<> memory(&storage_->memory);
  const std::span<node> operands(memory.allocate_object<node>(arity), arity);
  return new (memory.allocate_object<node_data>()) node_data{
      what, false, what == kind::call, storage_->size++, &storage_->owner, type, payload, operands};
}

node world::stub(kind what, node type, std::size_t arity) {
  node made = allocate(what, type, arity, 0);
  made->is_mutable = true;
  std::fill(made->operands.begin(), made->operands.end(), nullptr);
  return made;
}

node world::variable(node binder) {
  node type = binder->kind == kind::function ? binder->type->operands[0] : binder;
  node made = intern(kind::variable, type, {}, binder->id);
  made->binder = binder;
  return made;
}

node world::project(node whole, std::size_t index) {
  if (whole->kind == kind::tuple) return whole->operands[index];
  return make(kind::projection, component_type(whole->type, whole, index), {whole, natural(index)});
}

node world::component_type(node type, node whole, std::size_t index) {
  if (type->kind == kind::array_type) return type->operands[1];
  if (!type->is_mutable || whole->binder == type) return type->operands[index];
  return graft::graph::substitute(*this, type->operands[index], {{variable(type), whole}});
}

node world::builtin(primitive which) {
  node memory = type(base::memory);
  node number = type(base::int32);
  node pointer = type(base::pointer);
  const auto folder = [&] {
    node step = continuation_type(tuple_type({number, continuation_type(number)}));
    return function_type(tuple_type({step, number}), number);
  };
  const auto signature = [&]() -> node {
    switch (which) {
      case primitive::alloc:
        return function_type(memory, tuple_type({memory, pointer}));
      case primitive::load: {
        node domain = tuple_type({memory, pointer});
        return function_type(domain, tuple_type({memory, number}));
      }
      case primitive::store:
        return function_type(tuple_type({memory, pointer, number}), memory);
      case primitive::print:
        return function_type(tuple_type({memory, number}), memory);
      case primitive::fold:
        return folder();
      case primitive::iterate:
        return function_type(number, folder());
      case primitive::fresh:
        break;
    }
    return continuation_type(tuple_type({type(base::natural), continuation_type(memory)}));
  };
  node made = make(kind::primitive, signature(), {}, int(which));
  made->name = primitive_names[int(which)];
  return made;
}

void world::set_parameter_name(node binder, std::size_t index, std::string_view name) {
  if (binder->parameter_names == nullptr) {
    binder->parameter_names = &storage_->name_lists.emplace_back();
  }
  if (binder->parameter_names->size() <= index) binder->parameter_names->resize(index + 1);
  (*binder->parameter_names)[index] = keep(name);
}

std::string_view world::keep(std::string_view text) {
  auto* letters = static_cast<char*>(storage_->memory.allocate(text.size() + 1, 1));
  return {letters, text.copy(letters, text.size())};
}

}  // namespace cps
