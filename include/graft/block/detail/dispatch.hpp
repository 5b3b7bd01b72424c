// Runs a rule book. Each statement kind has a function of its own, which holds only the generic
// rules and those for that kind.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include <graft/block/detail/patterns.hpp>
#include <graft/block/detail/policy.hpp>
#include <graft/block/observer.hpp>

namespace graft::block::detail {

template <const auto& Book, class Settings>
class book_policy final : public policy<typename Settings::traits> {
  using ir = typename Settings::traits;
  using base = policy<ir>;
  using typename base::replacement;
  using typename base::statement;
  using context = typename Settings::context_type;
  using observer = typename Settings::observer_type;
  using entries = boost::mp11::mp_rename<std::remove_cvref_t<decltype(Book)>, boost::mp11::mp_list>;
  using positions = std::make_index_sequence<boost::mp11::mp_size<entries>::value>;
  template <std::size_t Index>
  using entry_at = boost::mp11::mp_at_c<entries, Index>;

  static constexpr bool hears_rules = graft::detail::observes_rules<observer>;
  static constexpr bool hears_changes =
      graft::detail::observes_changes<observer, shown_statements<ir>>;
  static_assert(std::same_as<observer, graft::detail::no_observer> || hears_rules || hears_changes,
                "graft: an observer needs `on_rewrite(rule)` or `on_rewrite(rule, before, after)`");

 public:
  book_policy(const symbol_table<ir>& table, const Settings& given, bool is_whole_program)
      : base(table, given.limits, is_whole_program), given_(given) {}

  replacement top_down(const statement& subject) override { return run<role::top_down>(subject); }
  replacement bottom_up(const statement& subject) override { return run<role::bottom_up>(subject); }
  bool objects(boundary crossed, const statement& subject) override {
    return any_objects(crossed, subject, positions{});
  }

  void announce([[maybe_unused]] const rule_info& rule, [[maybe_unused]] const statement& before,
                [[maybe_unused]] std::span<const statement> after) override {
    if constexpr (hears_changes) {
      given_.observer->on_rewrite(rule, shown_statements<ir>{given_.ir, {&before, 1}},
                                  shown_statements<ir>{given_.ir, after});
    }
    if constexpr (hears_rules) given_.observer->on_rewrite(rule);
  }

 private:
  using attempt = bool (book_policy::*)(const statement&, replacement&);

  template <role Role>
  replacement run(const statement& subject) {
    replacement result;
    if (this->spending.exhausted()) return result;
    using all_kinds = std::make_index_sequence<kind_table<ir>::size + 1>;
    (this->*for_kind<Role>(detail::kind_index(given_.ir, subject), all_kinds{}))(subject, result);
    return result;
  }

  template <role Role, std::size_t... Kind>
  static attempt for_kind(std::size_t kind, std::index_sequence<Kind...> /*kinds*/) {
    static constexpr attempt table[] = {first_of(selected<Role, Kind>(positions{}))...};
    return table[kind];
  }

  // Kinds with the same rules share one function.
  template <role Role, std::size_t Kind, std::size_t... Index>
  static constexpr auto selected(std::index_sequence<Index...> /*positions*/) {
    using boost::mp11::mp_list;
    return boost::mp11::mp_append<
        mp_list<>, std::conditional_t<entry_at<Index>::part == Role &&
                                          entry_at<Index>::applies_to(kind_table<ir>::ids[Kind]),
                                      mp_list<boost::mp11::mp_size_t<Index>>, mp_list<>>...>{};
  }

  template <class... Index>
  static constexpr attempt first_of(boost::mp11::mp_list<Index...> /*selected*/) {
    return &book_policy::try_each<Index::value...>;
  }

  template <std::size_t... Index>
  bool try_each([[maybe_unused]] const statement& subject, [[maybe_unused]] replacement& result) {
    return (try_rule<Index>(subject, result) || ...);
  }

  // True ends the search, also when the rule applied but the budget could not pay for it.
  template <std::size_t Index>
  bool try_rule(const statement& subject, replacement& result) {
    using entry = entry_at<Index>;
    builder<ir> out(given_.ir);
    const rule_info* rule = &Book.infos[Index];
    if constexpr (requires { entry::rules; }) {
      rule = apply_patterns<entry::rules>(subject, this->symbols, out, given_.context,
                                          given_.limits.proof_steps);
      if (rule == nullptr) return false;
    } else if constexpr (entry::part == role::top_down) {
      if (!call<entry>(subject, this->symbols, out)) return false;
    } else {
      if (!call<entry>(subject, this->symbols, std::as_const(this->usage), out)) return false;
    }
    if (this->spend(*rule)) {
      result = out.take_in_place_of(subject);
      announce(*rule, subject, *result);
    }
    return true;
  }

  template <std::size_t... Index>
  bool any_objects([[maybe_unused]] boundary crossed, [[maybe_unused]] const statement& subject,
                   std::index_sequence<Index...> /*positions*/) {
    return (entry_objects<entry_at<Index>>(crossed, subject) || ...);
  }

  template <class Entry>
  bool entry_objects([[maybe_unused]] boundary crossed, [[maybe_unused]] const statement& subject) {
    if constexpr (Entry::part == role::blocker) {
      return crossed == Entry::guards && (this->whole_program || !Entry::whole_program_only) &&
             call<Entry>(subject, this->symbols, std::as_const(this->usage));
    } else {
      return false;
    }
  }

  template <class Entry, class... Arguments>
  bool call(Arguments&... arguments) const {
    using function = typename Entry::function;
    if constexpr (std::is_invocable_r_v<bool, function, Arguments&...>) {
      return function{}(arguments...);
    } else {
      static_assert(!std::same_as<context, graft::detail::no_context> &&
                        std::is_invocable_r_v<bool, function, Arguments&..., context&>,
                    "graft: a top-down rule is `bool(statement, symbols, builder&)`, a bottom-up "
                    "rule `bool(statement, symbols, usage, builder&)`, a blocker `bool(statement, "
                    "symbols, usage)`; a last parameter needs `with_context`");
      return function{}(arguments..., *given_.context);
    }
  }

  const Settings& given_;
};

}  // namespace graft::block::detail
