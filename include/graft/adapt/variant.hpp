// Traits for an IR that is a `std::variant` of structs reflected by Boost.Hana, behind a
// `std::shared_ptr` or a `std::unique_ptr`. Members of the handle's type, or a vector or optional
// of it, are the operands; the other members are payload, which rebuilding keeps and equality
// compares.
//
//   #include <boost/hana/define_struct.hpp>
//   struct Node;
//   using Expr = std::shared_ptr<const Node>;
//   struct Add { BOOST_HANA_DEFINE_STRUCT(Add, (Expr, left), (Expr, right)); };
//   struct Node : std::variant<Number, Name, Add> { using variant::variant; };
//
//   template <> struct graft::ir_traits<Expr>
//       : graft::variant_traits<Expr, ops::constant, ops::variable, ops::add> {
//     static constexpr bool pure = true;
//   };
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <boost/hana/accessors.hpp>
#include <boost/hana/second.hpp>
#include <boost/hana/unpack.hpp>

#include <graft/ir/detail/read.hpp>

namespace graft {
namespace detail {

template <class... Structs>
std::variant<Structs...> variant_base(const std::variant<Structs...>&);

template <class Handle>
concept sole_owner = requires(Handle handle) { handle.release(); };

template <class Handle>
concept variant_handle = requires(const Handle& handle) {
  variant_base(*handle.get());
} && (sole_owner<Handle> || requires(const Handle& handle) { handle.use_count(); });

// `std::make_shared` is found through its argument, which spares graft.hpp all of <memory>.
template <class Handle, class Struct>
Handle allocate(Struct& held) {
  using node = std::remove_const_t<typename Handle::element_type>;
  if constexpr (sole_owner<Handle>) {
    return Handle(new node(std::move(held)));
  } else {
    return make_shared<const node>(node(std::move(held)));
  }
}

template <class Variant, class Indices, auto... Ops>
struct variant_kinds;
template <class... Structs, std::size_t... Index, auto... Ops>
struct variant_kinds<std::variant<Structs...>, std::index_sequence<Index...>, Ops...> {
  static_assert(sizeof...(Structs) == sizeof...(Ops),
                "graft: variant_traits needs one operator for each alternative, in order");
  using type = kinds<kind<Ops, Index, Structs>...>;
};

// Calls `function` with each member of the structs, which have one type, in order.
template <class Function, class Struct, class... Others>
GRAFT_INLINE constexpr void for_each_member(const Function& function, Struct& first,
                                            Others&... others) {
  using plain = std::remove_const_t<Struct>;
  if constexpr (!std::is_empty_v<plain>) {
    const auto visit = [&](const auto& get)
                           GRAFT_INLINE_LAMBDA { function(get(first), get(others)...); };
    boost::hana::unpack(boost::hana::accessors<plain>(),
                        [&](const auto&... accessor)
                            GRAFT_INLINE_LAMBDA { (visit(boost::hana::second(accessor)), ...); });
  }
}

template <class Member, class Handle>
concept operand_member =
    std::same_as<Member, Handle> || std::same_as<Member, std::vector<Handle>> ||
    std::same_as<Member, std::optional<Handle>>;

// The operands that a member holds; none for payload.
template <class Handle, class Member>
GRAFT_INLINE constexpr std::span<const Handle> operands_in(const Member& member) {
  if constexpr (std::same_as<Member, Handle>) {
    return {&member, 1};
  } else if constexpr (std::same_as<Member, std::vector<Handle>>) {
    return member;
  } else if constexpr (std::same_as<Member, std::optional<Handle>>) {
    return member ? std::span<const Handle>(&*member, 1) : std::span<const Handle>();
  } else {
    return {};
  }
}

template <class Member>
constexpr bool same_member(const Member& first, const Member& second) {
  if constexpr (std::floating_point<Member>) {
    return scalar::of(first) == scalar::of(second);  // tells the two zeros apart
  } else {
    return first == second;
  }
}

}  // namespace detail

/// `Handle` is a `std::shared_ptr` or a `std::unique_ptr` to the variant, or to a class derived
/// from it. `Ops` has one tag for each alternative. The first member of the struct tagged
/// `ops::constant` is its value. A string member is a node's label.
template <detail::variant_handle Handle, op_tag auto... Ops>
struct variant_traits {
 private:
  using Node = std::remove_const_t<typename Handle::element_type>;

 public:
  using node = Handle;
  using view = const node*;
  using variant = decltype(detail::variant_base(std::declval<const Node&>()));
  using kinds = typename detail::variant_kinds<variant, std::make_index_sequence<sizeof...(Ops)>,
                                               Ops...>::type;

  static constexpr std::size_t kind_count = sizeof...(Ops);
  static constexpr bool builds_verbatim = true;

  static constexpr bool owns_operands = detail::sole_owner<Handle>;

  static view borrow(const node& handle) { return &handle; }
  static node own(view handle)
    requires(!owns_operands)
  {
    return *handle;
  }
  static const Node* identity(view handle) { return handle->get(); }
  static bool is_shared(view handle)
    requires(!owns_operands)
  {
    return handle->use_count() > 1;
  }
  static std::size_t kind(view handle) { return contents(handle).index(); }

  template <class Kind>
  static const typename Kind::type& downcast(Kind /*kind*/, view handle) {
    if (kind(handle) != Kind::value) GRAFT_UNREACHABLE();
    return *std::get_if<Kind::value>(&contents(handle));
  }

  static std::size_t arity(view handle) {
    std::size_t count = 0;
    const auto add = [&](const auto& member) { count += detail::operands_in<node>(member).size(); };
    std::visit([&](const auto& held) { detail::for_each_member(add, held); }, contents(handle));
    return count;
  }

  template <class Kind>
  GRAFT_INLINE static view operand(Kind kind, view handle, std::size_t index) {
    view found = nullptr;
    detail::for_each_member(
        [&](const auto& member) GRAFT_INLINE_LAMBDA {
          const std::span<const node> operands = detail::operands_in<node>(member);
          if (index < operands.size()) found = &operands[index];
          index -= operands.size();  // wraps once found, and so matches nothing after
        },
        downcast(kind, handle));
    return found;
  }

  static bool same_payload(view first, view second) {
    bool same = true;
    const auto compare = [&]<class Member>(const Member& left, const Member& right) {
      if constexpr (detail::operand_member<Member, node>) {
        same &= detail::operands_in<node>(left).size() == detail::operands_in<node>(right).size();
      } else {
        same = same && detail::same_member(left, right);
      }
    };
    std::visit(
        [&]<class Struct>(const Struct& held) {
          detail::for_each_member(compare, held, *std::get_if<Struct>(&contents(second)));
        },
        contents(first));
    return same;
  }

  static std::string_view label(view handle) {
    std::string_view found;
    const auto read = [&]<class Member>(const Member& member) {
      if constexpr (std::convertible_to<const Member&, std::string_view>) {
        if (found.empty()) found = member;
      }
    };
    std::visit([&](const auto& held) { detail::for_each_member(read, held); }, contents(handle));
    return found;
  }

  static node rebuild(view old, std::span<node> operands) {
    return std::visit([&](const auto& held) { return filled(shape_of(held), operands); },
                      contents(old));
  }

  static bool takes_operands(view old, std::size_t count) {
    return std::visit([count](const auto& held) { return fits(held, count); }, contents(old));
  }

  /// Payload members are value-initialised. A variadic kind is refused if its members cannot hold
  /// that many operands.
  template <class Kind>
  static auto build(Kind /*kind*/, std::span<node> operands, const auto& /*site*/) {
    typename Kind::type held{};
    if constexpr (Kind::op.arity == variadic) {
      return fits(held, operands.size()) ? std::optional(filled(std::move(held), operands))
                                         : std::nullopt;
    } else {
      return filled(std::move(held), operands);
    }
  }

 private:
  using table = detail::kind_table<kinds>;
  using constant_kind = typename table::template at<table::index_of(ops::constant.id)>;
  static constexpr bool has_constants = !std::same_as<constant_kind, detail::unlisted_kind>;

  template <class Struct>
  static auto& first_member(Struct& held) {
    const auto accessors = boost::hana::accessors<std::remove_const_t<Struct>>();
    return boost::hana::unpack(accessors, [&](const auto& first, const auto&...) -> auto& {
      return boost::hana::second(first)(held);
    });
  }

  static const variant& contents(view handle) { return **handle; }

  // A struct with the same payload, and room for as many operands.
  template <class Struct>
  static Struct shape_of(const Struct& held) {
    if constexpr (owns_operands) {
      Struct copy{};
      detail::for_each_member(
          []<class Member>(Member& to, const Member& from) {
            if constexpr (std::same_as<Member, std::vector<node>>) {
              to.resize(from.size());
            } else if constexpr (std::same_as<Member, std::optional<node>>) {
              if (from) to.emplace();
            } else if constexpr (!std::same_as<Member, node>) {
              to = from;
            }
          },
          copy, held);
      return copy;
    } else {
      return held;
    }
  }

  // Whether `filled` can place that many operands.
  template <class Struct>
  static bool fits(const Struct& held, std::size_t count) {
    std::size_t present = 0;
    std::size_t in_last = 0;
    std::size_t room = 0;  // of the last vector or optional
    detail::for_each_member(
        [&]<class Member>(const Member& member) {
          const std::size_t size = detail::operands_in<node>(member).size();
          present += size;
          if constexpr (detail::operand_member<Member, node> && !std::same_as<Member, node>) {
            in_last = size;
            room = std::same_as<Member, std::optional<node>> ? 1 : count;
          }
        },
        held);
    return count >= present - in_last && count - (present - in_last) <= room;
  }

  // Vectors and optionals keep their length where the count allows; the last takes up the change.
  template <class Struct>
  static node filled(Struct held, std::span<node> operands) {
    std::size_t present = 0;
    std::size_t flexible = 0;
    detail::for_each_member(
        [&]<class Member>(const Member& member) {
          present += detail::operands_in<node>(member).size();
          flexible += detail::operand_member<Member, node> && !std::same_as<Member, node> ? 1 : 0;
        },
        std::as_const(held));
    auto next = std::make_move_iterator(operands.begin());
    detail::for_each_member(
        [&]<class Member>(Member& member) {
          if constexpr (std::same_as<Member, node>) {
            member = *next++;
          } else if constexpr (detail::operand_member<Member, node>) {
            std::size_t count = detail::operands_in<node>(member).size();
            if (--flexible == 0) count += operands.size() - present;
            if constexpr (std::same_as<Member, std::vector<node>>) {
              member.assign(next, next + static_cast<std::ptrdiff_t>(count));
            } else {
              member = count == 0 ? Member() : Member(*next);
            }
            next += static_cast<std::ptrdiff_t>(count);
          }
        },
        held);
    return detail::allocate<node>(held);
  }

 public:
  static auto value_of(view handle)
    requires has_constants
  {
    return first_member(downcast(constant_kind{}, handle));
  }

  static node make_constant(const auto& value, const auto& /*site*/)
    requires has_constants
  {
    typename constant_kind::type held{};
    first_member(held) = value;
    return detail::allocate<node>(held);
  }
};

}  // namespace graft
