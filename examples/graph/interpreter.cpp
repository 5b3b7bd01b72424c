#include "graph/interpreter.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>

#include <graft/graph/free_variables.hpp>
#include <graft/graph/task.hpp>

#include "graph/traits.hpp"
#include "support/output.hpp"

namespace cps {
namespace {

enum class sort : std::uint8_t { number, real, token, tuple, closure, builtin, exit, fold_end };

struct value {
  sort what = sort::number;
  std::uint32_t size = 0;   // of a tuple; for `iterate`, whether it has its count
  std::int64_t number = 0;  // also a token's age, a tuple's start, or a closure's frame
  node code = nullptr;
};

// The order among the components of a tuple.
enum class rank : std::uint8_t { value, memory, continuation };

using computation = graft::graph::task<value>;

class interpreter {
 public:
  interpreter(std::span<const std::int32_t> inputs, std::size_t max_steps)
      : inputs_(inputs), max_steps_(max_steps) {}

  computation start(node entry) {
    free_.of(entry);  // one analysis for everything that it reaches
    const value argument = co_await input(entry->type->operands[0], entry, 0, true);
    const value callee{sort::closure, 0, no_frame, entry};
    if (is_continuation(entry->type)) co_return co_await jump(callee, argument, 0);
    const value returned = co_await apply(callee, argument);
    co_return co_await finish("return", returned);
  }

  outcome result;

 private:
  static constexpr std::int64_t no_frame = -1;

  struct frame {
    node function;
    std::int64_t outer;
    value argument;
  };

  computation fail(std::string cause) {
    result.error = std::move(cause);
    co_await graft::graph::abandon{};
    co_return value{};
  }
  bool step() { return result.steps++ != max_steps_; }
  computation out_of_steps() { return fail("the program did not end within the limit of steps"); }

  value part(value whole, std::size_t index) const { return parts_[whole.number + index]; }
  value tuple(const std::vector<value>& parts) {
    parts_.insert(parts_.end(), parts.begin(), parts.end());
    return {sort::tuple, std::uint32_t(parts.size()), std::int64_t(parts_.size() - parts.size())};
  }
  value pair(value first, value second) { return tuple({first, second}); }

  // An exit takes the name of the parameter that it is, or is part of.
  computation input(node type, node entry, std::size_t parameter, bool whole) {
    if (!step()) co_await out_of_steps();
    if (const auto count = component_count(type)) {
      std::vector<value> parts;
      for (std::size_t i = 0; i < *count; ++i) {
        node inner = type->operands[type->kind == kind::tuple_type ? i : 1];
        const value made = co_await input(inner, entry, whole ? i : parameter, false);
        parts.push_back(made);
      }
      co_return tuple(parts);
    }
    if (is_base(type, base::memory)) co_return value{sort::token};
    if (is_base(type, base::pointer)) co_return new_cell();
    if (is_continuation(type)) co_return value{sort::exit, 0, std::int64_t(parameter), entry};
    const bool is_index = type->kind == kind::index_type && literal_index(type->operands[0]);
    if (type->kind != kind::base_type && !is_index) {
      co_await fail("the entry has a parameter for which no value can be made up");
    }
    const std::int32_t given = used_inputs_ < inputs_.size() ? inputs_[used_inputs_++] : 0;
    if (is_base(type, base::float32)) {
      co_return value{sort::real, 0, std::bit_cast<std::uint32_t>(float(given))};
    }
    if (!is_base(type, base::int32) &&
        (given < 0 || (is_index && given >= type->operands[0]->payload))) {
      co_await fail("the input " + std::to_string(given) + " is out of range");
    }
    co_return value{sort::number, 0, given};
  }

  value new_cell() {
    cells_.push_back(0);
    return {sort::number, 0, std::int64_t(cells_.size() - 1)};
  }

  // The innermost frame that binds a free variable of the node; else the outermost.
  std::int64_t home(node any, std::int64_t at) {
    const std::span<const node> open = free_.of(any);
    const auto binds = [&](node variable) { return variable->binder == frames_[at].function; };
    while (frames_[at].outer != no_frame && std::ranges::none_of(open, binds)) {
      at = frames_[at].outer;
    }
    return at;
  }

  computation evaluate(node any, std::int64_t inner) {
    switch (any->kind) {
      case kind::literal:
        return value{is_base(any->type, base::float32) ? sort::real : sort::number, 0,
                     any->payload};
      case kind::bottom:
      case kind::top:
        return value{sort::token, 0, -1};
      case kind::primitive:
        return value{sort::builtin, 0, 0, any};
      case kind::function:
        return value{sort::closure, 0, free_.of(any).empty() ? no_frame : home(any, inner), any};
      case kind::variable:
        return frames_[home(any, inner)].argument;
      default:
        break;
    }
    const std::int64_t at = home(any, inner);
    const auto known = known_.find(key(any, at));
    if (known != known_.end()) return known->second;
    return step() ? compute(any, at) : out_of_steps();
  }

  static std::uint64_t key(node any, std::int64_t at) { return std::uint64_t(at) << 32U | any->id; }

  computation compute(node any, std::int64_t at) {
    value made;
    if (any->kind == kind::tuple) {
      std::vector<value> parts(any->operands.size());
      for (const rank now : {rank::value, rank::memory, rank::continuation}) {
        for (std::size_t i = 0; i < parts.size(); ++i) {
          const rank own = co_await rank_of(any->operands[i]->type);
          if (own == now) parts[i] = co_await evaluate(any->operands[i], at);
        }
      }
      made = tuple(parts);
    } else {
      const bool backwards = any->kind == kind::call || any->kind == kind::projection;
      value left = co_await evaluate(any->operands[backwards ? 1 : 0], at);
      value right = co_await evaluate(any->operands[backwards ? 0 : 1], at);
      if (backwards) std::swap(left, right);
      if (any->kind == kind::call) {
        made = co_await apply(left, right);
      } else if (any->kind == kind::projection) {
        // An array of one element is that element.
        made =
            left.what == sort::tuple && right.number < left.size ? part(left, right.number) : left;
      } else {
        made.number = arithmetic(any->kind, left.number, right.number);
      }
    }
    co_return known_[key(any, at)] = made;
  }

  graft::graph::task<rank> rank_of(node type) {
    if (is_base(type, base::memory)) return rank::memory;
    if (type->kind != kind::tuple_type)
      return is_continuation(type) ? rank::continuation : rank::value;
    const auto [known, is_new] = tuple_ranks_.emplace(type, rank::value);
    if (is_new) return rank_of_tuple(type);
    return known->second;
  }

  graft::graph::task<rank> rank_of_tuple(node type) {
    for (node part : type->operands) {
      const rank inner = co_await rank_of(part);
      if (inner == rank::memory) co_return tuple_ranks_[type] = inner;
    }
    co_return rank::value;
  }

  // Wraps round on overflow.
  static std::int32_t arithmetic(kind what, std::int64_t left, std::int64_t right) {
    if (what == kind::add) return std::int32_t(left + right);
    if (what == kind::sub) return std::int32_t(left - right);
    if (what == kind::mul) return std::int32_t(left * right);
    return (what == kind::equal ? left == right : left < right) ? 1 : 0;
  }

  std::int64_t enter(value closure, value argument) {
    frames_.push_back({closure.code, closure.number, argument});
    return std::int64_t(frames_.size() - 1);
  }

  computation apply(value callee, value argument) {
    if (callee.what == sort::builtin) return apply_primitive(callee, argument);
    if (callee.what != sort::closure || is_continuation(callee.code->type)) {
      return fail("a continuation is called where a value is needed");
    }
    if (callee.code->operands[0] == nullptr) {
      return fail(support::quoted(callee.code->name) + " is only declared");
    }
    return evaluate(callee.code->operands[0], enter(callee, argument));
  }

  computation apply_primitive(value callee, value argument) {
    const auto which = primitive(callee.code->payload);
    switch (which) {
      case primitive::alloc:
        return pair(perform(which, argument, 0), new_cell());
      case primitive::load:
        return pair(perform(which, part(argument, 0), 0),
                    {sort::number, 0, cells_[part(argument, 1).number]});
      case primitive::store:
        cells_[part(argument, 1).number] = part(argument, 2).number;
        return perform(which, part(argument, 0), part(argument, 2).number);
      case primitive::print:
        result.output.append(std::to_string(part(argument, 1).number)).append("\n");
        return perform(which, part(argument, 0), part(argument, 1).number);
      case primitive::fold:
        return fold(part(argument, 0), part(argument, 1), 1);
      case primitive::iterate:
        if (callee.size == 0) return value{sort::builtin, 1, argument.number, callee.code};
        return fold(part(argument, 0), part(argument, 1), callee.number);
      case primitive::fresh:
        break;
    }
    return fail("a continuation is called where a value is needed");
  }

  value perform(primitive which, value token, std::int64_t number) {
    result.chained = result.chained && token.number == newest_token();
    result.effects.push_back({which, std::int32_t(number)});
    return {sort::token, 0, newest_token()};
  }
  std::int64_t newest_token() const { return std::int64_t(result.effects.size()); }

  computation fold(value body, value state, std::int64_t times) {
    for (std::int64_t i = 0; i < times; ++i) {
      const std::int64_t id = ++folds_;
      state = co_await jump(body, pair(state, value{sort::fold_end, 0, id}), id);
    }
    co_return state;
  }

  // Follows continuations to the end of the program, or of the fold `id`.
  computation jump(value callee, value argument, std::int64_t id) {
    for (;;) {
      if (!step()) co_await out_of_steps();
      if (callee.what == sort::fold_end) {
        if (callee.number != id) co_await fail("a jump leaves a fold");
        co_return argument;
      }
      if (callee.what == sort::exit) {
        co_await finish(parameter_name(callee.code, std::size_t(callee.number)), argument);
      }
      if (callee.what == sort::builtin) {  // fresh
        callee = part(argument, 1);
        argument = {sort::token, 0, newest_token()};
        continue;
      }
      node body = callee.code->operands[0];
      if (body == nullptr) co_await finish(callee.code->name, argument);
      if (body->kind != kind::call) co_await fail("a continuation does not end in a call");
      const std::int64_t at = enter(callee, argument);
      argument = co_await evaluate(body->operands[1], at);
      callee = co_await evaluate(body->operands[0], at);
    }
  }

  // Shows the data in the last call, and ends the run.
  computation finish(std::string_view name, value argument) {
    std::string shown;
    for (std::vector<value> work{argument}; !work.empty();) {
      if (!step()) co_await out_of_steps();
      const value next = work.back();
      work.pop_back();
      if (next.what == sort::tuple) {
        for (std::size_t i = next.size; i-- > 0;) work.push_back(part(next, i));
      } else if (next.what == sort::token) {
        result.chained = result.chained && next.number == newest_token();
      } else {
        shown.append(shown.empty() ? "" : ", ").append(text_of(next));
      }
    }
    result.output.append(name).append("(").append(shown).append(")\n");
    co_await graft::graph::abandon{};
    co_return value{};
  }

  static std::string text_of(value shown) {
    if (shown.what == sort::real) {
      return std::to_string(std::bit_cast<float>(std::uint32_t(shown.number)));
    }
    return shown.what == sort::number ? std::to_string(shown.number) : "<function>";
  }

  std::span<const std::int32_t> inputs_;
  std::size_t used_inputs_ = 0;
  std::size_t max_steps_;
  graft::graph::free_variable_cache<graft::ir_traits<node>> free_;
  std::vector<frame> frames_;
  std::vector<value> parts_;
  std::vector<std::int64_t> cells_;
  std::unordered_map<std::uint64_t, value> known_;
  std::unordered_map<node, rank> tuple_ranks_;
  std::int64_t folds_ = 0;
};

}  // namespace

outcome run(node entry, std::span<const std::int32_t> inputs, std::size_t max_steps) {
  interpreter machine(inputs, max_steps);
  machine.start(entry).run();
  return std::move(machine.result);
}

}  // namespace cps
