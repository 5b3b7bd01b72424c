#include "graph/printer.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

namespace cps {
namespace {

std::string literal_text(node literal) {
  if (is_base(literal->type, base::float32)) {
    char digits[64];
    const auto value = std::bit_cast<float>(std::uint32_t(literal->payload));
    const std::string text(
        digits, std::to_chars(digits, std::end(digits), value, std::chars_format::fixed).ptr);
    return text.find('.') == std::string::npos ? text + ".0" : text;
  }
  const std::string digits = std::to_string(literal->payload);
  if (literal->type->kind != kind::index_type) {
    return is_base(literal->type, base::natural) ? digits + 'n' : digits;
  }
  const std::int64_t bound = literal->type->operands[0]->payload;
  if (bound == 2) return literal->payload != 0 ? "true" : "false";
  return digits + '_' + std::to_string(bound);
}

class printer {
 public:
  printer(naming names, std::size_t limit) : names_(names), limit_(limit) {}

  std::string program(std::span<const node> roots) && {
    for (node root : roots) enqueue(root);
    for (std::size_t i = 0; i < functions_.size(); ++i) survey(i);
    for (std::size_t i = 0; i < functions_.size(); ++i) choose_names(i);
    const std::unordered_set<node> exported(roots.begin(), roots.end());
    for (const auto& [function, values] : functions_) {
      if (exported.contains(function)) out_ += "export ";
      write_function(function);
      for (node value : values) {
        if (facts_[value].name.empty()) continue;
        out_.append("  ").append(facts_[value].name).append(" = ");
        write_in_full(value, 0);
        out_ += ";\n";
      }
    }
    return std::move(out_);
  }

  std::string one(node shown) && {
    write(shown);
    if (out_.size() > limit_) out_.replace(limit_, std::string::npos, "...");
    return std::move(out_);
  }

 private:
  static constexpr std::size_t max_inline_height = 6;

  struct node_facts {
    std::size_t uses = 0;
    std::size_t height = 0;
    bool inside_type = false;  // it names a component of a type, so it cannot stand outside
    std::string name{};
  };
  struct function_entry {
    node function;
    std::vector<node> values;  // first used here, operands first
  };

  void enqueue(node function) {
    if (facts_[function].uses++ == 0) functions_.push_back({function, {}});
  }

  void survey(std::size_t index) {
    node function = functions_[index].function;
    std::vector<std::pair<node, std::size_t>> path;
    const auto enter = [&](node next) {
      if (next == nullptr) return;
      if (next->kind == kind::function) return enqueue(next);
      if (facts_[next].uses++ == 0) path.emplace_back(next, 0);
    };
    enter(function->operands[0]);
    enter(function->type);
    while (!path.empty()) {
      const auto [at, position] = path.back();
      if (position < at->operands.size()) {
        ++path.back().second;
        enter(at->operands[position]);
      } else {
        functions_[index].values.push_back(at);
        path.pop_back();
      }
    }
  }

  void choose_names(std::size_t index) {
    node function = functions_[index].function;
    facts_[function].name = fresh_name(function->name, "f");
    for (std::size_t i = 0; i < written_parameters(function); ++i) name_of_parameter(function, i);
    for (node value : functions_[index].values) {
      node_facts& own = facts_[value];
      own.inside_type = value->binder != nullptr && value->binder->kind != kind::function;
      for (node operand : value->operands) {
        own.height = std::max(own.height, facts_[operand].height + 1);
        own.inside_type = own.inside_type || facts_[operand].inside_type;
      }
      if (!deserves_name(value, own)) continue;
      own.name = fresh_name(value->name, "v");
      own.height = 0;
    }
  }

  bool deserves_name(node value, const node_facts& own) const {
    if (value->type == nullptr || value->operands.empty() || own.inside_type) return false;
    if (is_base(value->type, base::never) && own.uses == 1) return false;
    if (own.height > max_inline_height) return true;
    if (value->kind == kind::projection && literal_index(value->operands[1])) return false;
    return own.uses > 1 || (names_ == naming::given && !value->name.empty());
  }

  std::string fresh_name(std::string_view wanted, std::string_view otherwise) {
    if (names_ == naming::numbered) return std::string(otherwise) + std::to_string(numbered_++);
    const std::string stem(wanted.empty() ? otherwise : wanted);
    std::string name = stem;
    while (!taken_.insert(name).second) name = stem + '_' + std::to_string(++suffixes_[stem]);
    return name;
  }

  // One name may stand for a whole tuple.
  bool has_one_name(node function) const {
    return !component_count(function->type->operands[0]) ||
           (names_ == naming::given && function->parameter_names != nullptr &&
            function->parameter_names->size() == 1);
  }
  std::size_t written_parameters(node function) const {
    return has_one_name(function) ? 1 : parameter_count(function->type->operands[0]);
  }

  const std::string& name_of_parameter(node binder, std::size_t index) {
    std::string& name = parameters_[{binder, index}];
    if (name.empty()) name = fresh_name(parameter_name(binder, index), "x");
    return name;
  }

  void write_function(node function) {
    out_.append(facts_[function].name).append("(");
    node domain = function->type->operands[0];
    for (std::size_t i = 0; i < written_parameters(function); ++i) {
      if (i != 0) out_ += ", ";
      out_.append(name_of_parameter(function, i)).append(": ");
      if (has_one_name(function)) {
        write(domain);
      } else {
        write(domain->operands[domain->kind == kind::tuple_type ? i : 1]);
        if (domain->is_mutable) parameters_[{domain, i}] = name_of_parameter(function, i);
      }
    }
    out_ += ')';
    if (!is_continuation(function->type)) {
      out_ += " -> ";
      write(function->type->operands[1]);
    }
    if (function->operands[0] != nullptr) {
      out_ += " = ";
      write(function->operands[0]);
    }
    out_ += ";\n";
  }

  // `context` is how tightly the surroundings bind: 1 to 3 for the operators, 4 for a postfix.
  void write(node shown, int context = 0) {
    if (out_.size() > limit_) return;
    const auto found = facts_.find(shown);
    if (found != facts_.end() && !found->second.name.empty()) {
      out_ += found->second.name;
    } else {
      write_in_full(shown, context);
    }
  }

  void write_in_full(node shown, int context) {
    if (++depth_ > limit_) {
      out_ += "...";
    } else if (shown->type == nullptr) {
      write_type(shown, context);
    } else if (shown->kind >= kind::add) {
      write_binary(shown, context);
    } else {
      write_value(shown);
    }
    --depth_;
  }

  void write_binary(node shown, int context) {
    const int own = shown->kind >= kind::equal ? 1 : shown->kind == kind::mul ? 3 : 2;
    if (own < context) out_ += '(';
    write(shown->operands[0], own);
    out_.append(" ").append(binary_signs[int(shown->kind) - int(kind::add)]).append(" ");
    write(shown->operands[1], own + 1);
    if (own < context) out_ += ')';
  }

  void write_list(node shown) {
    out_ += '(';
    for (std::size_t i = 0; i < shown->operands.size(); ++i) {
      if (i != 0) out_ += ", ";
      if (shown->is_mutable) out_.append(name_of_parameter(shown, i)).append(": ");
      write(shown->operands[i]);
    }
    out_ += ')';
  }

  void write_bracketed(node shown, bool is_list) {
    if (!is_list) out_ += '(';
    write(shown);
    if (!is_list) out_ += ')';
  }

  void write_length(node length) {
    if (length->kind == kind::literal) {
      out_ += std::to_string(length->payload);
    } else {
      write(length, 4);
    }
  }

  void write_type(node shown, int context) {
    if (shown->kind == kind::base_type) {
      out_ += base_names[shown->payload];
    } else if (shown->kind == kind::tuple_type) {
      write_list(shown);
    } else if (shown->kind == kind::index_type && literal_index(shown->operands[0]) == 2U) {
      out_ += "Bool";
    } else if (shown->kind == kind::index_type) {
      out_ += "Idx ";
      write_length(shown->operands[0]);
    } else if (shown->kind == kind::array_type) {
      out_ += '[';
      write_length(shown->operands[0]);
      out_ += ']';
      write(shown->operands[1], 4);
    } else if (is_continuation(shown)) {
      out_ += "cn";
      write_bracketed(shown->operands[0], shown->operands[0]->kind == kind::tuple_type);
    } else {
      if (context != 0) out_ += '(';
      write(shown->operands[0], 4);
      out_ += " -> ";
      write(shown->operands[1]);
      if (context != 0) out_ += ')';
    }
  }

  void write_value(node shown) {
    if (shown->kind == kind::literal) {
      out_ += literal_text(shown);
    } else if (shown->kind == kind::bottom || shown->kind == kind::top) {
      out_ += shown->kind == kind::bottom ? "⊥" : "⊤";
    } else if (shown->kind == kind::tuple) {
      write_list(shown);
    } else if (shown->kind == kind::projection) {
      write_projection(shown->operands[0], shown->operands[1]);
    } else if (shown->kind == kind::call) {
      node argument = shown->operands[1];
      write(shown->operands[0], 4);
      write_bracketed(argument, argument->kind == kind::tuple && facts_[argument].name.empty());
    } else if (shown->kind != kind::variable) {
      out_ += shown->name;
    } else if (shown->binder->kind == kind::function && has_one_name(shown->binder)) {
      out_ += name_of_parameter(shown->binder, 0);
    } else {
      out_ += "params(";
      write(shown->binder);
      out_ += ')';
    }
  }

  void write_projection(node whole, node index) {
    const std::optional<std::size_t> position = literal_index(index);
    node binder = whole->binder;
    if (position && binder != nullptr &&
        (binder->kind != kind::function || !has_one_name(binder))) {
      out_ += name_of_parameter(binder, *position);
      return;
    }
    write(whole, 4);
    if (position) {
      out_.append(".").append(std::to_string(*position));
    } else {
      out_ += '[';
      write(index);
      out_ += ']';
    }
  }

  naming names_;
  std::size_t limit_;
  std::size_t depth_ = 0;
  std::string out_;
  std::vector<function_entry> functions_;
  std::unordered_map<node, node_facts> facts_;
  std::map<std::pair<node, std::size_t>, std::string> parameters_;
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, std::size_t> suffixes_;
  std::size_t numbered_ = 0;
};

std::string drawn_label(node shown) {
  if (shown->kind == kind::function) return std::string(shown->name) + ": " + describe(shown->type);
  if (shown->kind == kind::call) return "call";
  if (shown->kind == kind::tuple) return "tuple";
  if (shown->kind >= kind::add) return std::string(binary_signs[int(shown->kind) - int(kind::add)]);
  if (shown->kind != kind::projection || shown->operands[0]->binder != nullptr) {
    return describe(shown);
  }
  const std::optional<std::size_t> position = literal_index(shown->operands[1]);
  return position ? '.' + std::to_string(*position) : "[]";
}

}  // namespace

std::string print(std::span<const node> roots, naming names) {
  return printer(names, std::string::npos).program(roots);
}

std::string describe(node shown) { return printer(naming::given, 120).one(shown); }

std::string draw(const world& drawn) {
  std::string out = "digraph world {\n";
  std::vector<node> values(drawn.roots);
  std::unordered_map<node, std::string> names;
  for (node root : values) names.emplace(root, 'n' + std::to_string(names.size()));
  const auto add_edge = [&](node from, node to, const std::string& style) {
    if (names.emplace(to, 'n' + std::to_string(names.size())).second) values.push_back(to);
    out.append("  ").append(names[from]).append(" -> ").append(names[to]);
    out.append(" [").append(style).append("];\n");
  };
  for (std::size_t next = 0; next < values.size(); ++next) {
    node value = values[next];
    out.append("  ").append(names[value]).append(" [label=\"");
    for (const char letter : drawn_label(value)) {
      if (letter == '"' || letter == '\\') out += '\\';
      out += letter;
    }
    out += value->is_mutable ? "\", shape=box];\n" : "\"];\n";
    if (value->binder != nullptr) add_edge(value, value->binder, "style=dotted");
    const bool fixed = value->kind == kind::projection && literal_index(value->operands[1]);
    for (std::size_t i = 0; i < (fixed ? 1 : value->operands.size()); ++i) {
      node operand = value->operands[i];
      if (operand == nullptr) continue;
      const char* colour = is_base(operand->type, base::memory) ? ", color=red" : "";
      add_edge(value, operand, "label=" + std::to_string(i) + colour);
    }
  }
  return out + "}\n";
}

}  // namespace cps
