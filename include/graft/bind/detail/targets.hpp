// What a substitution replaces. For the quick pass, a target has:
//   match(view, role)  whether it replaces the node, which it then does by `replacement()`
//   may_be_in(view)    false if it replaces nothing in the term
//   hidden_by(name)    whether it replaces nothing under a binder of the name
//   may_bring(name)    whether the name may be free in a replacement that has been used
// A target that is made of names also has `find(name)`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <graft/ir/detail/config.hpp>
#include <graft/ir/detail/name_table.hpp>
#include <graft/ir/equal.hpp>

namespace graft::detail::lexical {

enum class answer : std::uint8_t { no, yes, unsure };

constexpr answer answer_of(bool holds) { return holds ? answer::yes : answer::no; }

// The names that some terms use, bound or not.
template <class Ir>
class mentioned_names {
 public:
  constexpr void add(const Ir& ir, view_t<Ir> root) {
    stack<view_t<Ir>> pending;
    for (pending.push(root); !pending.empty();) {
      const view_t<Ir> view = pending.pop();
      for_each_used_name(ir, view, role_of(ir, view),
                         [&](key_t<Ir> name) { intern_read<Ir>(names_, name); });
      const std::size_t count = arity(ir, view);
      if (count == 0 || (may_be_shared(ir, view) && !seen_.insert(ir, view))) continue;
      for (std::size_t i = 0; i < count; ++i) pending.push(operand(ir, view, i));
    }
  }
  constexpr bool contains(key_t<Ir> name) const { return names_.find(name) != none; }

 private:
  name_table<name_t<Ir>> names_;
  node_set<Ir> seen_;
};

// Room for an object that is seldom needed. Unlike an optional, it is not filled with zeros.
template <class T>
class made_later {
 public:
  constexpr made_later() = default;
  made_later(const made_later&) = delete;
  made_later& operator=(const made_later&) = delete;
  constexpr ~made_later() { delete made_; }

  constexpr bool exists() const { return made_ != nullptr; }
  constexpr T& get() { return *(exists() ? made_ : made_ = new T); }

 private:
  T* made_ = nullptr;
};

// Answers many questions about one term's free names in linear time, at the price of certainty.
template <class Ir>
class free_name_filter {
 public:
  constexpr explicit free_name_filter(view_t<Ir> root) : root_(root) {}

  constexpr view_t<Ir> root() const { return root_; }

  constexpr answer is_free(const Ir& ir, key_t<Ir> name) {
    if (!may_be_free(ir, root_, name)) return answer::no;
    if (arity(ir, root_) == 0 || walks_left_-- > 0)
      return answer_of(lexical::is_free(ir, root_, name));
    walks_left_ = 0;
    if (!mentioned_.exists()) mentioned_.get().add(ir, root_);
    return mentioned_.get().contains(name) ? answer::unsure : answer::no;
  }

 private:
  view_t<Ir> root_;
  int walks_left_ = 8;
  made_later<mentioned_names<Ir>> mentioned_;
};

template <class Ir>
class single_replacement {
 public:
  constexpr single_replacement(const Ir& traits, view_t<Ir> value) : ir(traits), value_(value) {}

  constexpr view_t<Ir> replacement() const { return value_.root(); }
  constexpr bool may_bring(key_t<Ir> name) { return value_.is_free(ir, name) != answer::no; }

 protected:
  const Ir& ir;

 private:
  free_name_filter<Ir> value_;
};

template <class Ir>
class name_target : public single_replacement<Ir> {
 public:
  constexpr name_target(const Ir& traits, key_t<Ir> name, view_t<Ir> value)
      : single_replacement<Ir>(traits, value), name_(name) {}

  GRAFT_INLINE constexpr answer match(view_t<Ir> view, role what) const {
    return answer_of(what == role::variable && same_name(variable_name(this->ir, view), name_));
  }
  constexpr bool may_be_in(view_t<Ir> view) const { return may_be_free(this->ir, view, name_); }
  constexpr answer hidden_by(key_t<Ir> name) const { return answer_of(name == name_); }

  constexpr std::optional<view_t<Ir>> find(key_t<Ir> name) const {
    return name == name_ ? std::optional(this->replacement()) : std::nullopt;
  }

 private:
  key_t<Ir> name_;
};

// `Find` takes a name to an optional view.
template <class Ir, class Find>
class map_target {
 public:
  constexpr map_target(const Ir& ir, const Find& function) : find(function), ir_(ir) {}

  GRAFT_INLINE constexpr answer match(view_t<Ir> view, role what) {
    if (what != role::variable) return answer::no;
    const std::optional<view_t<Ir>> found = find(variable_name(ir_, view));
    if (found) unread_.push(*found);
    return answer_of(found.has_value());
  }
  constexpr view_t<Ir> replacement() const { return unread_.top(); }
  static constexpr bool may_be_in(view_t<Ir> /*view*/) { return true; }
  // The other names are still replaced under it.
  constexpr answer hidden_by(key_t<Ir> name) const {
    return find(name) ? answer::unsure : answer::no;
  }

  constexpr bool may_bring(key_t<Ir> name) {
    while (!unread_.empty()) {
      const view_t<Ir> used = unread_.pop();
      if (read_.insert(ir_, used)) brought_.get().add(ir_, used);
    }
    return brought_.get().contains(name);
  }

  const Find& find;

 private:
  const Ir& ir_;
  stack<view_t<Ir>> unread_;
  node_set<Ir> read_;
  made_later<mentioned_names<Ir>> brought_;
};

template <class Ir, bool ByIdentity>
class subterm_target : public single_replacement<Ir> {
 public:
  static constexpr bool by_identity = ByIdentity;

  constexpr subterm_target(const Ir& traits, view_t<Ir> subterm, view_t<Ir> value)
      : single_replacement<Ir>(traits, value), subterm_(subterm) {}

  constexpr view_t<Ir> subterm() const { return subterm_.root(); }

  // A long comparison at each node of a chain would be quadratic.
  GRAFT_INLINE constexpr answer match(view_t<Ir> view, role /*what*/) const {
    if constexpr (ByIdentity || hash_consed_ir<Ir>) {
      return answer_of(same_node(this->ir, view, subterm()));
    } else {
      if (kind_value(this->ir, view) != kind_value(this->ir, subterm())) return answer::no;
      const int left = compare_small(this->ir, view, subterm(), small_term_fuel);
      return left == out_of_fuel ? answer::unsure : answer_of(left >= 0);
    }
  }
  static constexpr bool may_be_in(view_t<Ir> /*view*/) { return true; }
  constexpr answer hidden_by(key_t<Ir> name) { return subterm_.is_free(this->ir, name); }

 private:
  free_name_filter<Ir> subterm_;
};

}  // namespace graft::detail::lexical
