#include "blocks/interpreter.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

namespace blocks {
namespace {

using Values = std::vector<Value>;
using Shape = std::vector<std::int64_t>;

std::int64_t wrapped(std::uint64_t bits) { return static_cast<std::int64_t>(bits); }

// Division truncates. Where it has no answer, this gives 0.
std::int64_t calculate(Kind kind, std::int64_t first, std::int64_t second, bool divisible) {
  const auto left = static_cast<std::uint64_t>(first);
  const auto right = static_cast<std::uint64_t>(second);
  // clang-format off
  switch (kind) {
    case Kind::add: return wrapped(left + right);
    case Kind::sub: return wrapped(left - right);
    case Kind::mul: return wrapped(left * right);
    case Kind::neg: return wrapped(0 - left);
    case Kind::div: case Kind::total_div: return divisible ? first / second : 0;
    case Kind::mod: case Kind::total_mod: return divisible ? first % second : 0;
    case Kind::lt: return first < second;
    case Kind::le: return first <= second;
    case Kind::gt: return first > second;
    case Kind::ge: return first >= second;
    case Kind::eq: return first == second;
    case Kind::ne: return first != second;
    case Kind::logical_not: return first == 0;
    case Kind::logical_and: case Kind::min: return std::min(first, second);
    case Kind::logical_or: case Kind::max: return std::max(first, second);
    default: return first;
  }
  // clang-format on
}

Value dummy_of(const Type& type) {
  return {.sort = type.sort,
          .element = type.element,
          .shape = Shape(type.dimensions.size()),
          .is_dummy = !type.is_scalar()};
}

// After a failure, every function returns at once with values that nothing reads.
class Interpreter {
 public:
  Interpreter(const Program& program, const RunOptions& options)
      : program_(program), options_(options), values_(program.names.texts.size()) {}

  Outcome run(const BlockNode& function, const Values& arguments) {
    execute(program_.constants);
    where_ = function.statements.empty() ? function.where : function.statements[0]->where;
    Values copied = arguments;
    for (std::size_t i = 0; i < copied.size(); ++i) {
      if (copied[i].sort == Sort::memory) copied[i].storage = block_of(copied[i].number);
      value_of(function.parameters[i].name) = copied[i];
    }
    for (std::size_t i = 0; !failure_ && i < copied.size(); ++i) {
      if (!copied[i].shape.empty()) copied[i] = copy(function.parameters[i], arguments[i]);
    }
    Values results = call(function, copied);
    for (const Value& result : results) spend_on(result.shape);
    return {std::move(results), failure_, std::move(printed_), steps_, out_of_steps_};
  }

 private:
  bool require(bool holds, const char* cause) {
    if (!holds && !failure_) failure_ = {where_, cause};
    return !failure_;
  }

  bool spend(std::size_t steps) {
    if (failure_) return false;
    out_of_steps_ = steps > options_.max_steps - steps_;
    if (!out_of_steps_) {
      steps_ += steps;
      return true;
    }
    steps_ = options_.max_steps;
    failure_ = {where_, "the run takes more than " + std::to_string(steps_) + " steps"};
    return false;
  }

  // For going over an array, and over the elements of its storage that come before it. Its rows
  // take time even if they are empty.
  bool spend_on(const Shape& shape, std::int64_t offset = 0) {
    constexpr std::size_t elements_per_step = 16;  // which take as long as one statement
    const std::span<const std::int64_t> filled(shape.begin(),
                                               std::find(shape.begin(), shape.end(), 0));
    const std::int64_t count = product(filled).value_or(std::numeric_limits<std::int64_t>::max());
    return spend((static_cast<std::size_t>(count) + static_cast<std::size_t>(offset)) /
                 elements_per_step);
  }

  static std::shared_ptr<Storage> block_of(std::int64_t size) {
    return std::make_shared<Storage>(Storage{size});
  }
  Value& value_of(Name name) { return values_[index_of(name)]; }
  Value value_of(const Atom& atom) {
    if (atom.name) return value_of(*atom.name);
    return {atom.value.type.is_boolean() ? Sort::boolean : Sort::integer, atom.value.bits};
  }
  std::int64_t number(const Atom& atom) {
    return atom.name ? value_of(*atom.name).number : atom.value.bits;
  }
  Values values_of(const std::vector<Atom>& atoms) {
    Values values;
    values.reserve(atoms.size());
    for (const Atom& atom : atoms) values.push_back(value_of(atom));
    return values;
  }

  bool lies_in_place(const Value& array, const Place& place) {
    const Value& memory = value_of(place.memory);
    if (memory.is_dummy) return true;
    Shape base = place.base.empty() ? array.shape : Shape{};
    for (const Atom& dimension : place.base) base.push_back(number(dimension));
    const std::optional<std::int64_t> bytes = product(base, bytes_of(array.element));
    return array.storage == memory.storage && bytes && *bytes <= memory.storage->size &&
           array.offset == (place.offset ? number(*place.offset) : 0) && array.offset >= 0 &&
           array.offset <= *bytes / bytes_of(array.element) - array.count();
  }

  void bind(const std::vector<Binding>& bindings, const Values& values) {
    if (failure_) return;
    for (std::size_t i = 0; i < bindings.size(); ++i) value_of(bindings[i].name) = values[i];
    for (std::size_t i = 0; !failure_ && i < bindings.size(); ++i) {
      const Type& type = bindings[i].type;
      if (values[i].is_dummy) continue;
      bool holds = !type.place || lies_in_place(values[i], *type.place);
      for (std::size_t j = 0; j < type.dimensions.size(); ++j) {
        holds = holds && (!type.dimensions[j] || number(*type.dimensions[j]) == values[i].shape[j]);
      }
      if (holds) continue;
      failure_ = {where_,
                  '\'' + program_.names[bindings[i].name] + "' does not fit its annotation"};
    }
  }

  // Uninitialised, and where the annotation puts it.
  Value new_array(const Binding& bound, Shape shape) {
    const Type& type = bound.type;
    Value array{.sort = type.sort, .element = type.element, .shape = std::move(shape)};
    for (const std::int64_t length : array.shape) {
      require(length >= 0, "an array has a negative size");
      require(length <= max_array_bytes, "an array is too large");
    }
    const std::optional<std::int64_t> bytes = product(array.shape, bytes_of(type.element));
    if (!require(bytes && *bytes <= max_array_bytes, "an array is too large")) return array;
    array.storage = type.place ? value_of(type.place->memory).storage : block_of(*bytes);
    if (type.place) {
      if (type.place->offset) array.offset = number(*type.place->offset);
      require(array.storage && array.offset <= max_array_bytes / bytes_of(type.element) &&
                  lies_in_place(array, *type.place),
              "an array does not fit in its memory block");
    }
    spend_on(array.shape, array.offset);
    return array;
  }

  // The rows are read before any is stored: the new array may lie on top of them.
  Value array_of_rows(const Binding& bound, const Values& rows) {
    Shape shape = rows.empty() ? Shape{} : rows[0].shape;
    shape.insert(shape.begin(), std::ssize(rows));
    while (shape.size() < bound.type.dimensions.size()) {
      const std::optional<Atom>& declared = bound.type.dimensions[shape.size()];
      shape.push_back(declared ? std::max<std::int64_t>(number(*declared), 0) : 0);
    }
    for (const Value& row : rows) {
      if (row.is_dummy) return dummy_of(bound.type);
      require(row.shape == rows[0].shape, "the rows of an array differ in size");
    }
    const Value array = new_array(bound, std::move(shape));
    for (std::size_t i = 0; !failure_ && i < rows.size(); ++i) {
      array.store_row(static_cast<std::int64_t>(i), rows[i]);
    }
    return array;
  }

  Value snapshot(Value value) {
    if (value.shape.empty() || value.is_dummy || !spend_on(value.shape)) return value;
    const Value source = value;
    value.storage = block_of(value.count() * bytes_of(value.element));
    value.offset = 0;
    value.store_row(0, source);
    return value;
  }

  Value copy(const Binding& bound, const Value& source) {
    Value array = new_array(bound, source.shape);
    array.combine = source.combine;
    if (!failure_) array.store_row(0, array.storage == source.storage ? snapshot(source) : source);
    return array;
  }

  Value fill(const StatementNode& node, const Values& in) {
    const bool counts = node.kind == Kind::iota;
    const Value row = counts ? Value{} : snapshot(in[1]);
    Shape shape = row.shape;
    shape.insert(shape.begin(), in[0].number);
    const Value array = new_array(node.pattern[0], std::move(shape));
    for (std::int64_t i = 0; !failure_ && i < in[0].number; ++i) {
      counts ? array.store(i, i) : array.store_row(i, row);
    }
    return array;
  }

  static bool in_range(const Value& array, std::int64_t index) {
    return index >= 0 && index < array.shape[0];
  }

  // An accumulator ignores an index that is out of range.
  Value update(const Value& array, std::int64_t index, const Value& row) {
    if (array.sort == Sort::accumulator && !in_range(array, index)) return array;
    if (!require(in_range(array, index), "an index is out of range")) return array;
    const Value old = array.row(index);
    const Values stored = array.combine != nullptr ? call(*array.combine, {old, row}) : Values{row};
    if (require(old.shape == row.shape, "the rows of an array differ in size") &&
        spend_on(row.shape)) {
      array.store_row(index, stored[0]);
    }
    return array;
  }

  Value view(Kind kind, const Values& in) {
    Value array = in[0];
    if (kind == Kind::flatten) {
      array.shape = {array.count()};
    } else if (kind == Kind::index) {
      for (const Value& index : std::span(in).subspan(1)) {
        if (!require(in_range(array, index.number), "an index is out of range")) break;
        array = array.row(index.number);
      }
    } else if (const std::int64_t first = in[1].number, length = in[2].number;
               require(first >= 0 && length >= 0 && length <= array.shape[0] - first,
                       "a slice is out of range")) {
      array.offset += first * product(std::span(array.shape).subspan(1)).value_or(0);
      array.shape[0] = length;
    }
    return array;
  }

  Value arithmetic(const StatementNode& node) {
    const std::int64_t first = number(node.operands[0]);
    const std::int64_t second = number(node.operands.back());
    const bool divisible =
        second != 0 && (second != -1 || first != std::numeric_limits<std::int64_t>::min());
    if (node.kind == Kind::div || node.kind == Kind::mod) {
      require(divisible, second == 0 ? "division by zero" : "a division overflows");
    }
    if (node.kind == Kind::assertion) require(first != 0, "an assertion failed");
    return {node.pattern[0].type.sort, calculate(node.kind, first, second, divisible)};
  }

  Value operation(const StatementNode& node, const Values& in) {
    switch (node.kind) {
      case Kind::alloc:
        require(in[0].number >= 0, "an allocation has a negative size");
        return {.sort = Sort::memory, .storage = block_of(in[0].number)};
      case Kind::literal:
        return array_of_rows(node.pattern[0], in);
      case Kind::iota:
      case Kind::replicate:
        return fill(node, in);
      case Kind::copy:
        return copy(node.pattern[0], in[0]);
      case Kind::update:
        return update(in[0], in[1].number, in[2]);
      case Kind::atom:
        return in[0];
      default:
        return view(node.kind, in);
    }
  }

  Values match(const StatementNode& node, const Values& in) {
    for (std::size_t i = 0; i < node.cases.size(); ++i) {
      const auto fits = [](const auto& wanted, const Value& found) {
        return !wanted || wanted->bits == found.number;
      };
      if (std::equal(node.cases[i].begin(), node.cases[i].end(), in.begin(), fits)) {
        return call(*node.blocks[i], {});
      }
    }
    return call(*node.blocks.back(), {});
  }

  Values loop(const StatementNode& node, Values state) {
    if (node.kind == Kind::while_loop) {
      while (!failure_ && state[node.condition].number != 0) state = call(*node.blocks[0], state);
      return state;
    }
    const std::int64_t trips = state.back().number;
    state.pop_back();
    for (std::int64_t i = 0; !failure_ && i < trips; ++i) {
      state.push_back({Sort::integer, i});
      state = call(*node.blocks[0], state);
    }
    return state;
  }

  static void append_rows(Values& arguments, std::span<const Value> arrays, std::int64_t index) {
    for (const Value& array : arrays) arguments.push_back(array.row(index));
  }

  Values histogram(const StatementNode& node, std::span<const Value> in) {
    const std::span<const Value> bins = in.subspan(2, node.fold_count());
    for (std::int64_t i = 0; i < in[0].number && spend(1); ++i) {
      const std::int64_t bin = in[1].load(i);
      const auto holds_bin = [&](const Value& array) { return in_range(array, bin); };
      if (!std::all_of(bins.begin(), bins.end(), holds_bin)) continue;
      Values arguments;
      append_rows(arguments, bins, bin);
      append_rows(arguments, in.subspan(2 + bins.size(), bins.size()), i);
      const Values combined = call(*node.blocks[0], arguments);
      for (std::size_t j = 0; j < combined.size(); ++j) bins[j].store_row(bin, combined[j]);
    }
    return {bins.begin(), bins.end()};
  }

  Values kernel(const StatementNode& node, std::span<const Value> in) {
    for (std::size_t i = 1; i < in.size(); ++i) {
      const bool spans_width = in[i].shape.empty() || in[i].shape[0] == in[0].number;
      if (!require(spans_width || node.consumes(i), "an array differs from the width")) return {};
    }
    if (node.kind == Kind::histogram) return histogram(node, in);
    const std::span<const Value> neutrals = in.last(node.kind == Kind::map ? 0 : node.fold_count());
    const std::span<const Value> arrays = in.subspan(1, in.size() - 1 - neutrals.size());
    Values state(neutrals.begin(), neutrals.end());
    std::vector<Values> rows(node.kind == Kind::reduce ? 0 : node.pattern.size());
    for (std::int64_t i = 0; !failure_ && i < in[0].number; ++i) {
      state.resize(neutrals.size());
      append_rows(state, arrays, i);
      state = call(*node.blocks[0], state);
      for (std::size_t j = 0; !failure_ && j < rows.size(); ++j) {
        rows[j].push_back(snapshot(state[j]));
      }
    }
    state.resize(node.pattern.size());
    for (std::size_t j = 0; !failure_ && j < rows.size(); ++j) {
      state[j] = array_of_rows(node.pattern[j], rows[j]);
    }
    return state;
  }

  Values accumulate(const StatementNode& node, const Values& in) {
    const std::size_t inputs = node.has_operator.size();
    Values arguments(inputs, Value{Sort::token});
    for (std::size_t i = 0, operators = 0; i < inputs; ++i) {
      Value& accumulator = arguments.emplace_back(in[inputs + i]);
      require(accumulator.shape[0] == in[i].number, "an array differs from its stated length");
      accumulator.sort = Sort::accumulator;
      if (node.has_operator[i]) accumulator.combine = node.blocks[operators++].get();
    }
    Values results = call(*node.blocks.back(), arguments);
    for (std::size_t i = 0; !failure_ && i < inputs; ++i) {
      results[i].sort = Sort::array;
      results[i].combine = nullptr;
    }
    return results;
  }

  void print(const Value& value) {
    if (!spend_on(value.shape)) return;
    const std::string line = show(value) + '\n';
    if (options_.output != nullptr) {
      // The caller finds a write error on the stream.
      static_cast<void>(std::fwrite(line.data(), 1, line.size(), options_.output));
    } else {
      printed_ += line;
    }
  }

  // The caller keeps its arrays, and gets new ones back.
  Values call_function(const BlockNode& function, Values arguments) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (function.parameters[i].consumable) arguments[i] = snapshot(arguments[i]);
    }
    Values results = call(function, arguments);
    for (Value& result : results) result = snapshot(result);
    return results;
  }

  Values invoke(const StatementNode& node, const Values& in) {
    if (node.callee) return call_function(*program_.functions[node.callee->position], in);
    if (node.kind == Kind::load) return {{Sort::integer, cells_[in[0].number]}};
    if (node.kind == Kind::store) {
      cells_[in[0].number] = in[1].number;
    } else {
      print(in[0]);
    }
    return {};
  }

  Values evaluate(const StatementNode& node) {
    if (node.kind <= Kind::assertion) return {arithmetic(node)};
    const Values in = values_of(node.operands);
    if (node.kind == Kind::match) return match(node, in);
    if (node.is_loop()) return loop(node, in);
    if (node.is_invocation()) return invoke(node, in);
    // Hoisted code may run on dummies, where nothing will read its results.
    const auto is_dummy = [](const Value& value) { return value.is_dummy; };
    if (node.kind == Kind::dummy || std::any_of(in.begin(), in.end(), is_dummy)) {
      require(node.kind != Kind::index, "an index is out of range");
      Values dummies;
      for (const Binding& bound : node.pattern) dummies.push_back(dummy_of(bound.type));
      return dummies;
    }
    if (node.kind == Kind::accumulate) return accumulate(node, in);
    return node.is_kernel() ? kernel(node, in) : Values{operation(node, in)};
  }

  void execute(const std::vector<Statement>& statements) {
    const Location outer = where_;
    for (std::size_t i = 0; !failure_ && i < statements.size(); ++i) {
      if (statements[i]->where.line != 0) where_ = statements[i]->where;
      if (spend(1)) bind(statements[i]->pattern, evaluate(*statements[i]));
    }
    where_ = outer;
  }

  Values call(const BlockNode& block, const Values& arguments) {
    if (!spend(1) || !require(depth_ < max_run_depth, "calls are nested too deep")) return {};
    bind(block.parameters, arguments);
    ++depth_;
    execute(block.statements);
    --depth_;
    return failure_ ? Values{} : values_of(block.results);
  }

  const Program& program_;
  RunOptions options_;
  Values values_;
  std::unordered_map<std::int64_t, std::int64_t> cells_;  // what `load` and `store` address
  std::string printed_;
  std::size_t steps_ = 0;
  bool out_of_steps_ = false;
  std::size_t depth_ = 0;
  Location where_{1, 1};
  std::optional<Problem> failure_;
};

}  // namespace

Outcome run(const Program& program, std::size_t function, const std::vector<Value>& arguments,
            const RunOptions& options) {
  return Interpreter(program, options).run(*program.functions[function], arguments);
}

}  // namespace blocks
