// The state of the rewriting machine: the nodes in hand, the results being built, and what is known
// to be in normal form.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include <graft/ir/detail/flat_map.hpp>
#include <graft/ir/detail/node_stack.hpp>
#include <graft/rewrite/detail/admit.hpp>
#include <graft/rewrite/detail/result_types.hpp>

namespace graft::detail {

template <class Ir>
concept states_verbatim = requires {
  { Ir::builds_verbatim } -> std::same_as<const bool&>;
};

// The kinds for which the IR's constructors return just what they are asked for.
template <class Ir, class Kinds = typename Ir::kinds>
struct verbatim_table {
  static constexpr bool any = Ir::builds_verbatim;
  static constexpr bool has(std::size_t /*kind*/) { return any; }
};

template <class Ir, class Kind>
constexpr bool builds_verbatim() {
  if constexpr (requires { Ir::builds_verbatim(Kind{}); }) return Ir::builds_verbatim(Kind{});
  return false;
}

// Here the hook is a function of the kind, or absent.
template <class Ir, class... Kinds>
  requires(!states_verbatim<Ir>)
struct verbatim_table<Ir, kinds<Kinds...>> {
  static constexpr bool of[sizeof...(Kinds) + 1] = {builds_verbatim<Ir, Kinds>()...,
                                                    builds_verbatim<Ir, unlisted_kind>()};
  static constexpr bool any = sum_of({std::size_t{builds_verbatim<Ir, Kinds>()}...}) != 0;
  static constexpr bool has(std::size_t kind) { return any && of[kind]; }
};

enum class root_state : std::uint8_t {
  existing,  // a node that was there before, at `base`
  built,     // a new node, at `base`
  changed,   // `origin` with the new operands that start at `base`
  fresh,     // a new operator on the operands that start at `base`
};

// The root that rules are being tried on.
template <class Ir>
struct subject {
  view_t<Ir> origin;
  std::size_t base;
  std::uint32_t kind;
  std::int32_t resume;
  root_state state;
  [[no_unique_address]] type_t<Ir> type;

  constexpr bool real() const { return state <= root_state::built; }
};

// A rule whose result is being built. The node stack holds its subject, then its captures, then
// the finished parts of the result.
template <class Ir, class Context>
struct result_frame {
  subject<Ir> root;  // with `resume` set past this rule
  const compiled_rule* rule;
  const instruction* program;
  const instruction* next;
  const result_function<Ir, Context>* calls;
  const effect_plan* plan;
  effect_repairs repairs;
  std::size_t captures;
  std::size_t constants;
  std::size_t types;
  std::size_t rests;
  std::size_t steps_before;
  std::size_t spent_before;
  [[no_unique_address]] checkpoint_t<Ir> checkpoint;
  bool owns;     // the captures may die with this frame
  bool reduces;  // new nodes are rewritten in turn
  bool alone;    // there is no subject to go back to
};

template <class Ir, class Context>
struct workspace {
  using node = node_t<Ir>;
  using view = view_t<Ir>;
  using frame = result_frame<Ir, Context>;

  constexpr explicit workspace(const Ir& traits) : ir(traits), nodes(traits) {}

  // Takes over the match in `at`.
  constexpr frame& open(const attempt_state<Ir, Context>& at, const compiled_rule& rule,
                        const subject<Ir>& root) {
    frame& opened = frames.extend();
    opened.root = root;
    opened.rule = &rule;
    opened.repairs = {};
    opened.captures = nodes.size();
    opened.constants = constants.size();
    opened.types = types.size();
    opened.rests = rests.size();
    opened.checkpoint = checkpoint(ir);
    opened.owns = nodes.owns_from(root.base);
    opened.alone = false;
    for (std::size_t i = 0; i < rule.slot_count; ++i) nodes.push_borrowed(at.captures[i]);
    for (std::size_t i = 0; i < rule.constant_count; ++i) constants.push(at.constants[i]);
    for (std::size_t i = 0; i < rule.type_count; ++i) types.push(at.types[i]);
    for (std::size_t i = 0; rule.has_rest && i < rule.slot_count; ++i) rests.push(at.rest_from[i]);
    return opened;
  }

  constexpr void close() {
    const frame& top = frames.top();
    constants.truncate(top.constants);
    types.truncate(top.types);
    rests.truncate(top.rests);
    frames.drop();
  }

  GRAFT_INLINE constexpr type_t<Ir> type_at([[maybe_unused]] const frame& own,
                                            [[maybe_unused]] const instruction* at) const {
    if constexpr (typed_ir<Ir>) {
      return result_types<Ir>{ir, own.root.type, nodes.views(own.captures),
                              types.data() + own.types}
          .of(at);
    } else {
      return {};
    }
  }

  // Pushes one use of a captured node.
  GRAFT_INLINE constexpr void push_use(view captured, bool may_die,
                                       [[maybe_unused]] bool used_again) {
    if constexpr (forbids_sharing<Ir>) {
      if (used_again) return nodes.push_owned(ir.unshare(captured));
    }
    if (may_die) return nodes.push_owned(own(ir, captured));
    nodes.push_borrowed(captured);
  }

  // The number of operands that an instruction takes from the stack.
  GRAFT_INLINE constexpr std::size_t operand_count(const frame& own, const instruction* at) const {
    std::size_t count = at->arity;
    if ((at->flags & flag::splices) == 0) return count;
    const instruction* end = at;
    for (int i = 0; i < at->arity; ++i) {
      const instruction* operand = end - 1;
      end -= operand->length;
      if (operand->code != opcode::rest) continue;
      count +=
          arity(ir, nodes[own.captures + operand->data]) - rests[own.rests + operand->data] - 1;
    }
    return count;
  }

  // Builds a root that is not yet real. `keep` leaves its operands on the stack, intact.
  GRAFT_INLINE constexpr std::optional<node> make(const subject<Ir>& root, bool keep) {
    return with_operands<node>(
        nodes.size() - root.base,
        [&](std::size_t index) -> node {
          if (keep) return own(ir, nodes[root.base + index]);
          return nodes.take(root.base + index);
        },
        [&](std::span<node> operands) -> std::optional<node> {
          if (root.state == root_state::changed) return ir.rebuild(root.origin, operands);
          return build(ir, root.kind, operands, {root.origin, root.type});
        });
  }

  // Whether a constructor gave the node that was asked of it.
  constexpr bool is_verbatim(const subject<Ir>& root, view made) const {
    const std::size_t count = nodes.size() - root.base;
    if (kind_index(ir, made) != root.kind || arity(ir, made) != count) return false;
    for (std::size_t i = 0; i < count; ++i) {
      const view given = nodes[root.base + i];
      const view held = operand(ir, made, i);
      if (identity_ir<Ir> ? !same_node(ir, given, held)
                          : kind_value(ir, given) != kind_value(ir, held))
        return false;
    }
    return true;
  }

  // Spares a later traversal the node. It is kept alive, so that its identity is not reused.
  constexpr void note_normal(view normal) {
    if constexpr (identity_ir<Ir>) {
      if (normal_forms.find(identity(ir, normal)) != nullptr) return;
      nodes.push_owned(own(ir, normal));
      nodes.pin_top();
      normal_forms.insert(identity(ir, nodes.top()), nodes.top());
      nodes.truncate(nodes.size() - 1);
      noted = true;
    }
  }

  [[no_unique_address]] Ir ir;
  node_stack<Ir> nodes;
  stack<frame, 8> frames;
  stack<value_t<Ir>, 16> constants;
  stack<type_t<Ir>, 4> types;
  stack<std::uint8_t, 32> rests;
  flat_map<identity_t<Ir>, view> normal_forms;
  bool noted = false;  // `normal_forms` may hold nodes that are not shared
};

}  // namespace graft::detail
