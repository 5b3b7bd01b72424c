// Lambda terms with reference counts and numbered names, and the traits that plug them into graft.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <graft/ir/binders.hpp>

namespace lambda {

using name = std::uint32_t;

class symbols {
 public:
  name intern(std::string_view letters) {
    if (const auto found = numbers_.find(letters); found != numbers_.end()) return found->second;
    const auto added = static_cast<name>(spellings_.size());
    numbers_.emplace(spellings_.emplace_back(letters), added);
    return added;
  }
  std::string_view operator[](name number) const { return spellings_[number]; }

 private:
  std::deque<std::string> spellings_;
  std::unordered_map<std::string_view, name> numbers_;
};

enum class form : std::uint8_t { variable, abstraction, application };

struct node {
  form kind;  // also the number of operands
  name called;
  std::uint64_t free;  // a `name_bit` for each name that may be free
  const node* operands[2];
  mutable std::size_t users = 0;
  mutable const node* next_unused = nullptr;
};

// The last bit stands for all later names, so no binder clears it.
inline constexpr name shared_bit = 63;
constexpr std::uint64_t name_bit(name of) {
  return std::uint64_t{1} << (of < shared_bit ? of : shared_bit);
}

class term {
 public:
  term() = default;
  explicit term(const node* shared) : node_(shared) {
    if (node_ != nullptr) ++node_->users;
  }
  term(const term& other) : term(other.node_) {}
  term(term&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  term& operator=(term other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~term() {
    if (node_ != nullptr && --node_->users == 0) destroy(node_);
  }

  static term variable(name called) {
    return term(new node{form::variable, called, name_bit(called), {}});
  }
  static term abstraction(name bound, term body) {
    const std::uint64_t free = body->free & ~(bound < shared_bit ? name_bit(bound) : 0);
    return term(new node{form::abstraction, bound, free, {body.release(), nullptr}});
  }
  static term application(term function, term argument) {
    const std::uint64_t free = function->free | argument->free;
    return term(new node{form::application, 0, free, {function.release(), argument.release()}});
  }

  const node* get() const { return node_; }
  const node* operator->() const { return node_; }
  explicit operator bool() const { return node_ != nullptr; }

 private:
  const node* release() { return std::exchange(node_, nullptr); }

  // A term may be far deeper than the call stack, so the nodes to delete are linked in a list.
  [[gnu::noinline]] static void destroy(const node* unused) {
    for (unused->next_unused = nullptr; unused != nullptr;) {
      const node* first = std::exchange(unused, unused->next_unused);
      for (const node* operand : first->operands) {
        if (operand != nullptr && --operand->users == 0)
          operand->next_unused = std::exchange(unused, operand);
      }
      delete first;
    }
  }

  const node* node_ = nullptr;
};

inline constexpr graft::op<"abstraction", 1> abstraction;
inline constexpr graft::op<"application", 2> application;

struct traits {
  using node = term;
  using view = const lambda::node*;
  using kinds = graft::kinds<graft::kind<graft::ops::variable, form::variable>,
                             graft::kind<abstraction, form::abstraction>,
                             graft::kind<application, form::application>>;
  static constexpr bool pure = true;
  static constexpr bool builds_verbatim = true;

  static view borrow(const term& handle) { return handle.get(); }
  static term own(view at) { return term(at); }
  static form kind(view at) { return at->kind; }
  static std::size_t arity(view at) { return static_cast<std::size_t>(at->kind); }
  static view operand(view at, std::size_t index) { return at->operands[index == 0 ? 0 : 1]; }
  static bool is_shared(view at) { return at->users > 1; }
  static bool same_payload(view first, view second) { return first->called == second->called; }
  static term rebuild(view old, std::span<term> operands) {
    if (old->kind == form::abstraction)
      return term::abstraction(old->called, std::move(operands[0]));
    return term::application(std::move(operands[0]), std::move(operands[1]));
  }
  // A new abstraction needs a name, so rules copy one with `like`.
  static term build(graft::kind<application, form::application> /*kind*/, std::span<term> operands,
                    const auto& /*site*/) {
    return term::application(std::move(operands[0]), std::move(operands[1]));
  }

  using name = lambda::name;
  using binders = graft::binders<graft::binder<abstraction>>;

  static name variable_name(view at) { return at->called; }
  static name bound_name(view at, std::size_t /*index*/) { return at->called; }
  static bool may_be_free(view at, name sought) { return (at->free & name_bit(sought)) != 0; }
  static term rename_variable(view /*old*/, name to) { return term::variable(to); }
  static term rename_binder(view /*old*/, std::span<const name> to, std::span<term> operands) {
    return term::abstraction(to[0], std::move(operands[0]));
  }
  // `x`, and also `x'1`, becomes `x'2`.
  name fresh_name(name base, std::size_t attempt) const {
    const std::string_view letters = (*names)[base];
    const std::string stem(letters.substr(0, letters.find('\'', 1)));
    return names->intern(stem + '\'' + std::to_string(attempt));
  }

  symbols* names;
};

}  // namespace lambda
