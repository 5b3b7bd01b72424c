#include "blocks/typing.hpp"

#include <span>
#include <utility>

#include "blocks/printer.hpp"

namespace blocks {
namespace {

Type row_of(Type array) {
  if (array.dimensions.size() <= 1) {
    return {array.element == Element::boolean ? Sort::boolean : Sort::integer};
  }
  array.dimensions.pop_back();
  return array;
}

Type array_of(Type row) {
  if (row.sort == Sort::boolean) row.element = Element::boolean;
  row.sort = Sort::array;
  row.dimensions.emplace_back();
  return row;
}

// Types one statement, and keeps its first error.
class Inference {
 public:
  Inference(const Typing& typing, const StatementNode& node) : typing_(typing), node_(node) {}

  Typed finish(std::vector<Type> types) { return {std::move(types), std::move(error_)}; }

  std::vector<Type> parameters(std::size_t position) {
    if (node_.kind == Kind::accumulate) return accumulator_parameters(position);
    std::vector<Type> types;
    if (node_.is_loop()) {
      for (std::size_t i = 0; i < count(); ++i) types.push_back(operand(i));
      if (node_.kind == Kind::counted_loop) scalar(count() - 1, Sort::integer);
    } else if (node_.kind == Kind::map) {
      require(count() >= 2, "map takes a width and at least one array");
      for (std::size_t i = 1; i < count(); ++i) types.push_back(row_of(array(i)));
    } else if (node_.is_kernel()) {
      types = folded();
      for (const Type& again : std::vector(types)) types.push_back(again);
    }
    if (node_.is_kernel() && error_.empty()) scalar(0, Sort::integer);
    return types;
  }

  std::vector<Type> results() {
    if (node_.kind == Kind::match) return match();
    if (node_.kind == Kind::accumulate) return accumulate();
    if (node_.is_loop()) return loop();
    if (node_.is_kernel()) return kernel();
    if (node_.is_invocation()) return invocation();
    if (node_.kind == Kind::dummy) {
      require(node_.pattern.size() == 1, "dummy binds one name");
      return {error_.empty() ? node_.pattern[0].type : Type{}};
    }
    return {node_.kind <= Kind::assertion ? arithmetic() : array_operation()};
  }

 private:
  std::size_t count() const { return node_.operands.size(); }
  Type operand(std::size_t i) const { return typing_.type_of(node_.operands[i]); }

  void require(bool holds, const std::string& cause) {
    if (!holds && error_.empty()) error_ = cause;
  }
  void require_operand(std::size_t i, bool holds, const std::string& wanted) {
    if (holds) return;
    require(false, "operand " + std::to_string(i + 1) + " of " + std::string(node_.invoked()) +
                       " must be " + wanted + ", not " + describe(operand(i)));
  }
  Type like(std::size_t i, const Type& wanted) {
    if (!fits(operand(i), wanted)) require_operand(i, false, describe(wanted));
    return wanted;
  }
  Type scalar(std::size_t i, Sort sort) { return like(i, {sort}); }
  Type array(std::size_t i) {
    require_operand(i, operand(i).sort == Sort::array, "an array");
    return operand(i);
  }
  Type flat_array(std::size_t i) {
    require_operand(i, array(i).dimensions.size() == 1, "an array of one dimension");
    return operand(i);
  }
  Type row(std::size_t i) {
    require_operand(i, operand(i).is_scalar() || operand(i).sort == Sort::array,
                    "a scalar or an array");
    return operand(i);
  }

  std::vector<Type> yielded(std::size_t position) const {
    std::vector<Type> types;
    for (const Atom& result : node_.blocks[position]->results) {
      types.push_back(typing_.type_of(result));
    }
    return types;
  }
  void require_yield(std::size_t position, const std::vector<Type>& wanted) {
    const std::vector<Type> found = yielded(position);
    require(found.size() == wanted.size(), "a block yields " + std::to_string(found.size()) +
                                               " results, but " + std::to_string(wanted.size()) +
                                               " are needed");
    for (std::size_t i = 0; error_.empty() && i < found.size(); ++i) {
      require(fits(found[i], wanted[i]), "result " + std::to_string(i + 1) + " of a block is " +
                                             describe(found[i]) + ", but must be " +
                                             describe(wanted[i]));
    }
  }

  Type arithmetic() {
    const Kind kind = node_.kind;
    const bool logical = kind == Kind::logical_and || kind == Kind::logical_or ||
                         kind == Kind::logical_not || kind == Kind::assertion;
    const bool on_booleans =
        logical || ((kind == Kind::eq || kind == Kind::ne) && operand(0).sort == Sort::boolean);
    for (std::size_t i = 0; i < count(); ++i)
      scalar(i, on_booleans ? Sort::boolean : Sort::integer);
    return {logical || (kind >= Kind::lt && kind <= Kind::ne) ? Sort::boolean : Sort::integer};
  }

  void integers_from(std::size_t first) {
    for (std::size_t i = first; i < count(); ++i) scalar(i, Sort::integer);
  }

  Type array_operation() {
    switch (node_.kind) {
      case Kind::alloc:
        integers_from(0);
        return {Sort::memory};
      case Kind::iota:
        return array_of(scalar(0, Sort::integer));
      case Kind::replicate:
        scalar(0, Sort::integer);
        return array_of(row(1));
      case Kind::literal:
        for (std::size_t i = 0; i < count(); ++i) {
          scalar(i, operand(0).sort == Sort::boolean ? Sort::boolean : Sort::integer);
        }
        return array_of(count() == 0 ? Type{} : operand(0));
      case Kind::index:
        return indexed();
      case Kind::update:
        require_operand(0, operand(0).has_elements(), "an array or an accumulator");
        scalar(1, Sort::integer);
        like(2, row_of(operand(0)));
        return operand(0);
      case Kind::slice:
        integers_from(1);
        return array(0);
      case Kind::flatten:
        return {Sort::array, array(0).element, {std::nullopt}};
      case Kind::copy:
        require_operand(0, operand(0).has_elements(), "an array");
        return operand(0);
      default:
        return operand(0);
    }
  }

  Type indexed() {
    Type type = array(0);
    integers_from(1);
    require(count() > 1 && count() - 1 <= type.dimensions.size(),
            describe(type) + " cannot take " + std::to_string(count() - 1) + " indices");
    for (std::size_t i = 1; i < count(); ++i) type = row_of(type);
    return type;
  }

  std::vector<Type> invocation() {
    if (node_.kind == Kind::call) return call(*node_.callee);
    if (node_.kind == Kind::print) {
      row(0);
    } else {
      integers_from(0);
    }
    return std::vector<Type>(node_.kind == Kind::load ? 1 : 0);
  }

  std::vector<Type> call(const Signature& callee) {
    const auto require_plain = [&](const Type& type) {
      require(!type.place && (type.is_scalar() || type.sort == Sort::array),
              "a function that is called takes and yields only scalars, and arrays without @");
    };
    for (std::size_t i = 0; i < count(); ++i) require_plain(like(i, callee.parameters[i]));
    for (const Type& result : callee.results) require_plain(result);
    return callee.results;
  }

  std::vector<Type> match() {
    for (std::size_t i = 0; i < count(); ++i) {
      require_operand(i, operand(i).is_scalar(), "a scalar");
    }
    for (const graft::block::case_values& values : node_.cases) {
      require(values.size() == count(), "a case needs one value for each scrutinee");
      for (std::size_t i = 0; i < values.size() && i < count(); ++i) {
        if (values[i]) like(i, typing_.type_of({std::nullopt, *values[i]}));
      }
    }
    std::vector<Type> types = yielded(0);
    for (std::size_t i = 1; i < node_.blocks.size(); ++i) require_yield(i, types);
    return types;
  }

  std::vector<Type> loop() {
    std::vector<Type> types = parameters(0);
    if (node_.kind == Kind::counted_loop) {
      types.pop_back();
    } else {
      scalar(node_.condition, Sort::boolean);
    }
    require_yield(0, types);
    return types;
  }

  // The scalars that the operator of a reduction, scan or histogram combines.
  std::vector<Type> folded() {
    const bool histogram = node_.kind == Kind::histogram;
    require(histogram ? count() >= 5 && count() % 3 == 2 : count() >= 3 && count() % 2 == 1,
            histogram ? "histogram takes a width, indices, and as many destinations as arrays of "
                        "values and neutral elements"
                      : "this takes a width, and as many arrays as neutral elements");
    if (!error_.empty()) return {};
    const std::size_t folds = node_.fold_count();
    std::vector<Type> types;
    for (std::size_t i = count() - folds; i < count(); ++i) {
      types.push_back(like(i, row_of(flat_array(i - folds))));
      if (histogram) like(i, row_of(flat_array(i - 2 * folds)));
    }
    if (histogram) {
      require_operand(1, row_of(flat_array(1)).sort == Sort::integer, "an array of integers");
    }
    return types;
  }

  std::vector<Type> kernel() {
    std::vector<Type> types = node_.kind == Kind::map ? yielded(0) : folded();
    require_yield(0, types);
    for (std::size_t i = 0; error_.empty() && i < types.size(); ++i) {
      require(types[i].is_scalar() || types[i].sort == Sort::array,
              "a map cannot yield " + describe(types[i]));
      if (node_.kind == Kind::histogram) {
        types[i] = operand(2 + i);
      } else if (node_.kind != Kind::reduce) {
        types[i] = array_of(types[i]);
      }
    }
    return types;
  }

  std::vector<Type> accumulator_parameters(std::size_t position) {
    const std::size_t inputs = node_.has_operator.size();
    std::vector<Type> types(inputs, Type{Sort::token});
    for (std::size_t i = 0, operators = 0; i < inputs; ++i) {
      scalar(i, Sort::integer);
      Type input = flat_array(inputs + i);
      if (node_.has_operator[i] && operators++ == position) {
        return {like(2 * inputs + position, row_of(input)), row_of(input)};
      }
      input.sort = Sort::accumulator;
      types.push_back(input);
    }
    return types;
  }

  std::vector<Type> accumulate() {
    const std::size_t inputs = node_.has_operator.size();
    const std::size_t last = node_.blocks.size() - 1;
    for (std::size_t i = 0; i < last; ++i) require_yield(i, {parameters(i)[0]});
    std::vector<Type> types = yielded(last);
    require(types.size() >= inputs, "an accumulator scope must first yield its accumulators");
    const std::vector<Type> given = parameters(last);
    for (std::size_t i = 0; error_.empty() && i < types.size(); ++i) {
      require(i < inputs ? fits(types[i], given[inputs + i]) : types[i].is_scalar(),
              "an accumulator scope yields its accumulators, and then only scalars");
      if (i < inputs) types[i].sort = Sort::array;
    }
    return types;
  }

  const Typing& typing_;
  const StatementNode& node_;
  std::string error_;
};

}  // namespace

void Typing::declare(const Binding& bound) {
  if (types_.size() <= index_of(bound.name)) types_.resize(index_of(bound.name) + 1);
  Type& plain = types_[index_of(bound.name)] = {bound.type.sort, bound.type.element};
  plain.dimensions.resize(bound.type.dimensions.size());
  plain.space = bound.type.space;
}

Type Typing::type_of(const Atom& atom) const {
  if (atom.name) return types_[index_of(*atom.name)];
  return {atom.value.type.is_boolean() ? Sort::boolean : Sort::integer};
}

Typed Typing::parameters(const StatementNode& statement, std::size_t position) const {
  Inference inference(*this, statement);
  return inference.finish(inference.parameters(position));
}

Typed Typing::results(const StatementNode& statement) const {
  Inference inference(*this, statement);
  return inference.finish(inference.results());
}

bool fits(const Type& value, const Type& declared, bool is_new) {
  if (value.sort != declared.sort || value.dimensions.size() != declared.dimensions.size()) {
    return false;
  }
  if (!value.has_elements()) return is_new || value.space == declared.space;
  return value.element == declared.element ||
         (is_new && value.element != Element::boolean && declared.element != Element::boolean);
}

}  // namespace blocks
