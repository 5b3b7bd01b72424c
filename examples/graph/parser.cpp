#include "graph/parser.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <string>
#include <unordered_map>
#include <utility>

#include <graft/graph/hooks.hpp>
#include <graft/graph/task.hpp>

#include "graph/checker.hpp"
#include "graph/printer.hpp"
#include "support/output.hpp"

namespace cps {
namespace {

// Definitions refer to each other in chains of any length, so this runs on tasks.
using pending = graft::graph::task<node>;

// Threading and printing write arrays out.
constexpr std::int64_t max_array_length = 65'536;

template <class Number>
std::optional<Number> number_from(std::string_view text) {
  Number value{};
  const auto [stop, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

class resolver {
 public:
  resolver(const std::vector<definition>& definitions, world& into)
      : definitions_(definitions),
        world_(into),
        made_(definitions.size()),
        started_(made_.size()) {}

  pending resolve_all() {
    for (std::size_t i = 0; i < std::size(primitive_names); ++i) {
      world_.builtins.push_back(world_.builtin(primitive(i)));
    }
    for (std::size_t i = 0; i < definitions_.size(); ++i) co_await declare(i);
    for (std::size_t i = 0; i < definitions_.size(); ++i) co_await complete(i);
    if (world_.roots.empty()) co_await fail({}, "no function is exported");
    for (node root : world_.roots) {
      if (auto problem = scope_problem(root)) {
        co_await fail(definitions_[globals_.at(root->name)].where, *problem);
      }
    }
    co_return nullptr;
  }

  std::optional<located_error> error;

 private:
  struct parameter_site {
    std::size_t function;
    std::size_t index;
  };
  // A component that the later ones of a tuple type can name.
  struct label {
    std::string_view name;
    node binder;
    std::size_t index;
    bool* used;
  };
  struct scope {
    std::size_t definition = 0;
    std::vector<label> labels{};
  };

  pending fail(location where, std::string cause) {
    error = {where, std::move(cause)};
    co_await graft::graph::abandon{};
    co_return nullptr;
  }

  pending checked(const syntax& source, node made) {
    if (auto problem = node_problem(world_, made)) return fail(source.where, *std::move(problem));
    return made;
  }

  pending declare(std::size_t index) {
    const definition& own = definitions_[index];
    if (!globals_.emplace(own.name, index).second) {
      return fail(own.where, support::quoted(own.name) + " is defined twice");
    }
    for (std::size_t i = 0; own.parameters != nullptr && i < own.parameters->parts.size(); ++i) {
      const syntax& type = *own.parameters->parts[i];
      std::vector<parameter_site>& sites = parameters_[type.label];
      if (!sites.empty() && sites.back().function == index) {
        return fail(type.where, "a second parameter is called " + support::quoted(type.label));
      }
      sites.push_back({index, i});
    }
    return node{};
  }

  pending complete(std::size_t index) {
    const definition& own = definitions_[index];
    node made = co_await defined(index, own.where);
    if (own.exported) world_.roots.push_back(made);
    if (own.parameters == nullptr || own.body == nullptr) co_return made;
    scope_.definition = index;
    node body = co_await value(*own.body, made->type->operands[1]);
    made->operands[0] = body;
    co_return co_await checked(*own.body, made);
  }

  // A named value, or a function without its body.
  pending defined(std::size_t index, location use) {
    if (made_[index] != nullptr) co_return made_[index];
    const definition& own = definitions_[index];
    if (started_[index]) co_await fail(use, support::quoted(own.name) + " depends on itself");
    started_[index] = true;
    const graft::graph::scoped_mode inside(scope_, scope{index});
    node made = nullptr;
    if (own.parameters == nullptr) {
      made = co_await value(*own.body, nullptr);
    } else {
      node domain = co_await type(*own.parameters);
      node result = world_.type(base::never);
      if (own.result != nullptr) result = co_await type(*own.result);
      made = world_.stub(kind::function, world_.function_type(domain, result), 1);
      name_parameters(made, *own.parameters);
    }
    if (made->name.empty()) world_.set_name(made, own.name);
    co_return made_[index] = made;
  }

  void name_parameters(node binder, const syntax& list) {
    for (std::size_t i = 0; i < list.parts.size(); ++i) {
      world_.set_parameter_name(binder, i, list.parts[i]->label);
    }
  }

  pending type(const syntax& source) {
    if (source.shape == form::list) co_return co_await tuple_type(source);
    if (source.shape == form::name) {
      if (source.text == "Bool") co_return world_.boolean_type();
      const auto* found = std::ranges::find(base_names, source.text);
      if (found < base_names + int(base::never)) co_return world_.type(base(found - base_names));
      co_await fail(source.where, "unknown type " + support::quoted(source.text));
    }
    if (source.shape == form::continuation_type || source.shape == form::function_type) {
      node domain = co_await type(*source.parts[0]);
      if (source.shape == form::continuation_type) co_return world_.continuation_type(domain);
      node result = co_await type(*source.parts[1]);
      co_return world_.function_type(domain, result);
    }
    node bound = co_await value(*source.parts[0], world_.type(base::natural));
    node indices = co_await checked(*source.parts[0], world_.index_type(bound));
    if (source.shape == form::index_type) co_return indices;
    if (bound->kind == kind::literal && bound->payload > max_array_length) {
      co_await fail(source.where,
                    "an array is at most " + std::to_string(max_array_length) + " long");
    }
    node element = co_await type(*source.parts[1]);
    co_return array_type(bound, element);
  }

  node array_type(node length, node element) {
    return world_.make(kind::array_type, nullptr, {length, element});
  }

  pending tuple_type(const syntax& list) {
    node stub = world_.stub(kind::tuple_type, nullptr, list.parts.size());
    const std::size_t outer_labels = scope_.labels.size();
    bool dependent = false;
    for (std::size_t i = 0; i < list.parts.size(); ++i) {
      node part = co_await type(*list.parts[i]);
      stub->operands[i] = part;
      scope_.labels.push_back({list.parts[i]->label, stub, i, &dependent});
    }
    scope_.labels.resize(outer_labels);
    if (!dependent) co_return world_.make(kind::tuple_type, nullptr, stub->operands);
    name_parameters(stub, list);
    co_return stub;
  }

  // `wanted` is a hint that gives integers their type. It may be null.
  pending value(const syntax& source, node wanted) {
    switch (source.shape) {
      case form::name:
        return named(source);
      case form::number:
        return number(source, wanted);
      case form::placeholder:
        return world_.make(source.text == "bot" ? kind::bottom : kind::top,
                           world_.type(base::memory), {});
      case form::parameters:
        return all_parameters(source);
      case form::list:
        return source.parts.size() == 1 ? value(*source.parts[0], wanted) : tuple(source, wanted);
      case form::call:
        return call(source);
      case form::binary:
        return binary(source);
      default:
        return projection(source);
    }
  }

  pending named(const syntax& source) {
    for (auto at = scope_.labels.rbegin(); at != scope_.labels.rend(); ++at) {
      if (at->name != source.text) continue;
      *at->used = true;
      return world_.project(world_.variable(at->binder), at->index);
    }
    const parameter_site* site = nearest_parameter(source.text);
    const auto global = globals_.find(source.text);
    if (site != nullptr && (site->function == scope_.definition || global == globals_.end())) {
      return parameter(*site, source.where);
    }
    if (global != globals_.end()) return defined(global->second, source.where);
    const auto* builtin = std::ranges::find(primitive_names, source.text);
    if (builtin != std::end(primitive_names)) return world_.builtins[builtin - primitive_names];
    return fail(source.where, "unknown name " + support::quoted(source.text));
  }

  // Of this function or the closest one above that has the name; failing that, the first below.
  const parameter_site* nearest_parameter(std::string_view name) const {
    const auto found = parameters_.find(name);
    if (found == parameters_.end()) return nullptr;
    const std::vector<parameter_site>& sites = found->second;
    const auto below =
        std::ranges::upper_bound(sites, scope_.definition, {}, &parameter_site::function);
    return &*(below == sites.begin() ? below : below - 1);
  }

  pending parameter(parameter_site site, location use) {
    node function = co_await defined(site.function, use);
    node whole = world_.variable(function);
    const bool alone = definitions_[site.function].parameters->parts.size() == 1;
    co_return alone ? whole : world_.project(whole, site.index);
  }

  pending all_parameters(const syntax& source) {
    std::size_t owner = scope_.definition;
    if (!source.text.empty()) {
      const auto found = globals_.find(source.text);
      owner = found == globals_.end() ? definitions_.size() : found->second;
    }
    if (owner == definitions_.size() || definitions_[owner].parameters == nullptr) {
      co_await fail(source.where, "'params' needs a function, as in params(f)");
    }
    node function = co_await defined(owner, source.where);
    co_return world_.variable(function);
  }

  pending number(const syntax& source, node wanted) {
    const std::string_view text = source.text;
    if (text.find('.') != std::string_view::npos) {
      if (const auto real = number_from<float>(text)) {
        return world_.literal(world_.type(base::float32), std::bit_cast<std::uint32_t>(*real));
      }
    } else if (const std::size_t split = text.find('_'); split != std::string_view::npos) {
      const auto index = number_from<std::int32_t>(text.substr(0, split));
      const auto bound = number_from<std::uint32_t>(text.substr(split + 1));
      if (index && bound) {
        return checked(source, world_.literal(world_.index_type(world_.natural(*bound)), *index));
      }
    } else if (text.ends_with('n') || is_base(wanted, base::natural)) {
      const std::string_view digits = text.substr(0, text.size() - (text.ends_with('n') ? 1 : 0));
      if (const auto count = number_from<std::uint32_t>(digits)) return world_.natural(*count);
    } else if (const auto integer = number_from<std::int32_t>(text)) {
      const bool index = wanted != nullptr && wanted->kind == kind::index_type &&
                         literal_index(wanted->operands[0]).has_value();
      return checked(source, world_.literal(index ? wanted : world_.type(base::int32), *integer));
    }
    return fail(source.where, support::quoted(text) + " is malformed or out of range");
  }

  pending tuple(const syntax& list, node wanted) {
    const bool hinted = wanted != nullptr && component_count(wanted) == list.parts.size();
    std::vector<node> parts;
    for (std::size_t i = 0; i < list.parts.size(); ++i) {
      node hint = hinted ? wanted->operands[wanted->kind == kind::tuple_type ? i : 1] : nullptr;
      node part = co_await value(*list.parts[i], hint);
      parts.push_back(part);
    }
    co_return world_.make(kind::tuple, nullptr, parts);
  }

  pending call(const syntax& source) {
    node callee = co_await value(*source.parts[0], nullptr);
    if (callee->type->kind != kind::function_type) {
      co_await fail(source.where, "a value of type " + describe(callee->type) + " is no function");
    }
    node argument = co_await value(*source.parts[1], callee->type->operands[0]);
    co_return co_await checked(source, world_.call(callee, argument));
  }

  pending binary(const syntax& source) {
    node left = co_await value(*source.parts[0], nullptr);
    node right = co_await value(*source.parts[1], nullptr);
    const auto position = std::ranges::find(binary_signs, source.text) - binary_signs;
    const auto what = kind(int(kind::add) + position);
    const node operands[] = {left, right};
    node result = what >= kind::equal ? world_.boolean_type() : world_.type(base::int32);
    co_return co_await checked(source, world_.make(what, result, operands));
  }

  pending projection(const syntax& source) {
    node whole = co_await value(*source.parts[0], nullptr);
    const std::optional<std::size_t> count = component_count(whole->type);
    if (source.shape == form::projection) {
      const auto index = number_from<std::size_t>(source.text);
      if (index && count && *index < *count) co_return world_.project(whole, *index);
      co_await fail(source.where, "a value of type " + describe(whole->type) +
                                      " has no component " + support::quoted(source.text));
    }
    node hint = count ? world_.index_type(world_.natural(*count)) : nullptr;
    node index = co_await value(*source.parts[1], hint);
    if (auto problem = selection_problem(world_, whole, index))
      co_await fail(source.where, *problem);
    const node operands[] = {whole, index};
    co_return world_.make(kind::projection, world_.component_type(whole->type, whole, 0), operands);
  }

  const std::vector<definition>& definitions_;
  world& world_;
  std::vector<node> made_;
  std::vector<bool> started_;
  std::unordered_map<std::string_view, std::size_t> globals_;
  std::unordered_map<std::string_view, std::vector<parameter_site>> parameters_;
  scope scope_;
};

}  // namespace

std::optional<located_error> parse(std::string_view text, world& into) {
  const syntax_tree tree = read_syntax(text);
  if (tree.error) return tree.error;
  resolver names(tree.definitions, into);
  names.resolve_all().run();
  return names.error;
}

}  // namespace cps
