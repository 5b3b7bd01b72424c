#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/check/traits.hpp>

#include "support/catch.hpp"
#include "support/hostile_ir.hpp"
#include "support/loop_ir.hpp"
#include "support/makers.hpp"
#include "support/ssa_ir.hpp"
#include "support/tree_ir.hpp"

namespace check_tests::traits {

namespace hostile = support::hostile;
namespace ops = graft::ops;
namespace with = hostile::with;
using hostile::Expr;
using hostile::kind_of;

// The hooks that a report names, in alphabetical order.
std::string blamed(const graft::traits_report& report) {
  std::set<std::string_view> hooks;
  for (const graft::traits_finding& finding : report.findings) hooks.insert(finding.hook);
  std::string names;
  for (const std::string_view hook : hooks) (names += names.empty() ? "" : " ") += hook;
  return names;
}

void check_passes(const graft::traits_report& report) {
  INFO(report.text());
  CHECK(report.passed());
}

std::vector<Expr> hostile_samples() {
  std::vector<Expr> samples;
  for (const char* text : {"(+ (- p 3) (* (neg q) 2))", "(select (> p q) (print p) (call.g p 1 q))",
                           "(convert:i8 (+ p:i16 5:i16))", "(let.a (+ p 1) (lambda.b (+ a b)))",
                           "(let*.a.b 1 (+ a q) (letrec.c (f c b) c))"}) {
    samples.push_back(hostile::parse(text));
  }
  Expr twice[] = {samples[0], samples[0]};
  samples.push_back(hostile::make_node({kind_of<support::f>}, twice));
  return samples;
}

constexpr hostile::layers most_layers =
    with::views | with::identity | with::is_shared | with::dense_id | with::types | with::effects |
    with::unshare | with::use_count | with::rollback | with::binders;

enum class lie {
  none,
  builds_another_kind,
  builds_an_unsampled_kind_wrongly,
  reads_another_kind,
  builds_another_type,
  exchanges_operands,
  builds_too_few_operands,
  counts_too_many_operands,
  kind_beyond_the_count,
  operand_by_kind_differs,
  owns_another_node,
  rebuild_loses_payload,
  rebuild_loses_type,
  rebuild_ignores_operands,
  constant_has_another_value,
  constant_has_another_type,
  payload_ignores_values,
  payload_ignores_bound_names,
  payload_never_same,
  identity_changes,
  identity_collides,
  ids_collide,
  never_shared,
  one_use,
  effects_of_the_root_only,
  copy_is_shallow,
  rollback_keeps_nodes,
  one_name_too_many,
  binds_in_its_value,
  binds_nowhere,
  variable_keeps_its_name,
  variable_loses_its_type,
  binder_keeps_its_names,
  binder_loses_its_payload,
  fresh_name_repeats,
  differs_when_renamed,
  nothing_is_free,
  let_has_its_operands_exchanged,
  new_variable_has_another_type,
  drops_the_wrong_binding,
};

// Right but for one lie, which is a value so that the check is compiled once.
struct lying : hostile::traits<most_layers> {
  using honest = hostile::traits<most_layers>;
  static constexpr std::size_t kind_count = hostile::table::size;

  lie told = lie::none;
  std::vector<Expr>* made = nullptr;  // as a function holds its instructions
  mutable std::uint64_t calls = 0;

  template <auto Op>
  static bool is(view n) {
    return n->kind == kind_of<Op>;
  }
  static Expr retyped(const Expr& right) {
    hostile::Head head = hostile::content(right);
    std::vector<Expr> operands = right->operands;
    head.type = graft::int_type(7);
    return hostile::make_node(head, operands);
  }

  Expr own(view n) const {
    return told == lie::owns_another_node && is<ops::variable>(n) ? hostile::parse("other")
                                                                  : Expr(n);
  }
  std::size_t kind(view n) const {
    if (told == lie::kind_beyond_the_count && is<ops::neg>(n)) return kind_count;
    return told == lie::reads_another_kind && is<ops::min>(n) ? kind_of<ops::max> : n->kind;
  }
  std::size_t arity(view n) const {
    return n->operands.size() + (told == lie::counts_too_many_operands && is<ops::neg>(n) ? 1 : 0);
  }
  using honest::operand;
  view operand(graft::kind<ops::sub, kind_of<ops::sub>> /*kind*/, view n, std::size_t index) const {
    return operand(n, told == lie::operand_by_kind_differs ? 1 - index : index);
  }
  bool same_payload(view first, view second) const {
    if (told == lie::payload_never_same && is<ops::constant>(first)) return false;
    return (told == lie::payload_ignores_values && is<ops::constant>(first)) ||
           (told == lie::payload_ignores_bound_names && is<ops::lambda>(first)) ||
           honest::same_payload(first, second);
  }
  std::uint64_t identity(view n) const {
    if (told == lie::identity_changes) return ++calls;
    return told == lie::identity_collides && is<ops::variable>(n) ? 0 : n->serial;
  }
  std::size_t dense_id(view n) const { return told == lie::ids_collide ? 0 : n->serial; }
  bool is_shared(view n) const { return told != lie::never_shared && honest::is_shared(n); }
  std::size_t use_count(view n) const { return told == lie::one_use ? 1 : n->users; }
  bool has_effects(view n) const {
    return told == lie::effects_of_the_root_only ? is<hostile::print>(n) : n->effects;
  }
  Expr unshare(view n) const {
    if (told != lie::copy_is_shallow) return honest::unshare(n);
    return hostile::make_node(hostile::content(n), {});
  }
  void rollback(std::uint64_t point) const {
    if (told != lie::rollback_keeps_nodes) honest::rollback(point);
  }

  Expr rebuild(view old, std::span<Expr> operands) const {
    if (told == lie::rebuild_ignores_operands) return Expr(old);
    hostile::Head head = hostile::content(old);
    if (told == lie::rebuild_loses_payload && is<support::call>(old)) head.label.clear();
    if (told == lie::rebuild_loses_type && is<ops::convert>(old)) head.type = operands[0]->type;
    return made->emplace_back(hostile::make_node(head, operands));
  }
  Expr build(std::size_t wanted, std::span<Expr> operands, const place& where) const {
    if (wanted == kind_of<ops::sub>) {
      if (told == lie::builds_another_kind) wanted = kind_of<ops::add>;
      if (told == lie::exchanges_operands) std::swap(operands[0], operands[1]);
      if (told == lie::builds_too_few_operands) operands = operands.first(1);
    }
    if (told == lie::builds_an_unsampled_kind_wrongly && wanted == kind_of<ops::le>)
      wanted = kind_of<ops::lt>;
    const Expr right = honest::build(wanted, operands, where);
    return told == lie::builds_another_type ? retyped(right) : right;
  }
  Expr make_constant(graft::scalar number, const place& where) const {
    if (told == lie::constant_has_another_value) number.bits &= 1;
    const Expr right = honest::make_constant(number, where);
    return told == lie::constant_has_another_type ? retyped(right) : right;
  }

  std::size_t bound_count(view n) const {
    return n->names.size() + (told == lie::one_name_too_many && is<ops::let>(n) ? 1 : 0);
  }
  bool binds_in(view n, std::size_t index, std::size_t at) const {
    return told == lie::binds_in_its_value ||
           (told != lie::binds_nowhere && honest::binds_in(n, index, at));
  }
  Expr rename_variable(view old, const name& to) const {
    const Expr right =
        honest::rename_variable(old, told == lie::variable_keeps_its_name ? old->label : to);
    return told == lie::variable_loses_its_type ? retyped(right) : right;
  }
  Expr rename_binder(view old, std::span<const name> to, std::span<Expr> operands) const {
    hostile::Head head = hostile::content(old);
    if (told != lie::binder_keeps_its_names) head.names.assign(to.begin(), to.end());
    if (told == lie::binder_loses_its_payload) head.bits = 1;
    return hostile::make_node(head, operands);
  }
  name fresh_name(std::string_view /*base*/, std::size_t attempt) const {
    return told == lie::fresh_name_repeats ? "p" : "n" + std::to_string(attempt);
  }
  bool same_apart_from_names(view /*first*/, view /*second*/) const {
    return told != lie::differs_when_renamed;
  }
  // `a` is free in a let's body, but not in the let.
  bool may_be_free(view n, std::string_view sought) const {
    return told != lie::nothing_is_free && !(is<ops::let>(n) && sought == "a");
  }
  Expr make_let(const name& called, Expr bound, Expr body) const {
    if (told == lie::let_has_its_operands_exchanged) std::swap(bound, body);
    return honest::make_let(called, std::move(bound), std::move(body));
  }
  Expr make_variable(const name& called, view bound) const {
    const Expr right = honest::make_variable(called, bound);
    return told == lie::new_variable_has_another_type ? retyped(right) : right;
  }
  Expr without_binding(view old, std::size_t index) const {
    return honest::without_binding(old, told == lie::drops_the_wrong_binding ? 0 : index);
  }
};

graft::traits_report report_on(lie told, const std::vector<Expr>& samples = hostile_samples()) {
  std::vector<Expr> made;
  return graft::check_traits(samples, lying{{}, told, &made});
}

TEST_CASE("each lie of the traits is laid to its hook, and to no other") {
  check_passes(report_on(lie::none));
  const std::pair<lie, std::string> lies[] = {
      {lie::builds_another_kind, "build"},
      {lie::builds_an_unsampled_kind_wrongly, "build"},
      {lie::reads_another_kind, "build"},
      {lie::builds_another_type, "build"},
      {lie::exchanges_operands, "build"},
      {lie::builds_too_few_operands, "build"},
      {lie::counts_too_many_operands, "arity"},
      {lie::kind_beyond_the_count, "kind_count"},
      {lie::operand_by_kind_differs, "operand"},
      {lie::rebuild_loses_payload, "rebuild"},
      {lie::rebuild_loses_type, "rebuild"},
      {lie::rebuild_ignores_operands, "rebuild"},
      {lie::constant_has_another_value, "make_constant"},
      {lie::constant_has_another_type, "make_constant"},
      {lie::payload_ignores_values, "same_payload"},
      {lie::payload_ignores_bound_names, "same_payload"},
      {lie::identity_changes, "identity"},
      {lie::identity_collides, "identity"},
      {lie::ids_collide, "dense_id"},
      {lie::never_shared, "is_shared"},
      {lie::one_use, "use_count"},
      {lie::effects_of_the_root_only, "has_effects"},
      {lie::copy_is_shallow, "unshare"},
      {lie::rollback_keeps_nodes, "rollback"},
      {lie::one_name_too_many, "bound_count"},
      {lie::binds_in_its_value, "binds_in"},
      {lie::binds_nowhere, "binds_in may_be_free"},  // `a` then is free in the let
      {lie::variable_keeps_its_name, "rename_variable"},
      {lie::variable_loses_its_type, "rename_variable"},
      {lie::binder_keeps_its_names, "rename_binder"},
      {lie::binder_loses_its_payload, "rename_binder"},
      {lie::fresh_name_repeats, "fresh_name"},
      {lie::differs_when_renamed, "same_apart_from_names"},
      {lie::nothing_is_free, "may_be_free"},
      {lie::let_has_its_operands_exchanged, "make_let"},
      {lie::new_variable_has_another_type, "make_variable"},
      {lie::drops_the_wrong_binding, "without_binding"}};
  for (const auto& [told, hook] : lies) {
    const graft::traits_report report = report_on(told);
    CAPTURE(told, report.text());
    CHECK(blamed(report) == hook);
    CHECK_FALSE(report.passed());
  }
  CHECK(blamed(report_on(lie::owns_another_node, {hostile::parse("p")})) == "own");
  CHECK(blamed(report_on(lie::payload_never_same, {hostile::parse("3")})) == "same_payload");
  // No node of this sample is shared until its root has been rebuilt.
  CHECK(blamed(report_on(lie::never_shared, {hostile::parse("(f (neg p) q)")})) == "is_shared");
}

struct drops_labels : lying {
  static constexpr bool rebuild_drops_payload = true;
};

TEST_CASE("traits can say that rebuild drops payload on purpose") {
  std::vector<Expr> made;
  check_passes(graft::check_traits(hostile_samples(),
                                   drops_labels{{{}, lie::rebuild_loses_payload, &made}}));
}

TEST_CASE("a report says in words what is wrong, once for each kind of node") {
  const std::vector samples{hostile::parse("(- (call.g p) (- (call.h 1) q))")};
  const std::string lost = report_on(lie::rebuild_loses_payload, samples).text();
  CHECK(
      lost.starts_with("rebuild: (call g p) loses its payload, and comes back as (call p)\n"
                       "no sample has: tick print load + * / "));
  CHECK(lost.ends_with(" lambda for\n7 nodes, 1 fault\n"));
  CHECK(report_on(lie::builds_another_kind, {hostile::parse("(- p q)")}).findings.at(0).text ==
        "(- p q) always reads back as another operator: (- p q) gives (+ p q)");
  CHECK(report_on(lie::none, {hostile::parse("(+ p q r)")}).findings.at(0).text ==
        "(+ p q ...) has an arity that no pattern can match: 3, where its tag has 2");
  CHECK_FALSE(report_on(lie::none, {}).passed());
}

TEST_CASE("a hook that ignores its operands is not said to exchange them") {
  const std::vector samples{hostile::parse("(- p q)")};
  const graft::traits_report ignoring = report_on(lie::rebuild_ignores_operands, samples);
  REQUIRE(ignoring.findings.size() == 1);
  CHECK(ignoring.findings[0].text == "(- p q) keeps its old operands, whichever it is given");
  CHECK(report_on(lie::exchanges_operands, samples).findings.at(0).text ==
        "(- p q) comes back with its operands exchanged: (- p q) gives (- q p)");
}

// It only reads, so that little of the check is compiled again.
template <hostile::layers Layers>
struct keeping_types : hostile::traits<Layers> {
  static constexpr bool keeps_root_type = true;
  static void rebuild() = delete;
};

TEST_CASE("`keeps_root_type` needs the types layer") {
  const std::vector samples{hostile::parse("(- p q)")};
  CHECK(blamed(graft::check_traits(samples, keeping_types<0>{})) == "keeps_root_type");
  check_passes(graft::check_traits(samples, keeping_types<with::types>{}));
}

using normalising = hostile::traits<with::identity | with::normalising | with::refusing>;

struct with_untrue_hints : normalising {
  static constexpr bool hash_consed = true;
  static constexpr bool builds_verbatim(std::size_t built) { return built != kind_of<ops::gt>; }
  static std::uint64_t hash_payload(const view& n) { return static_cast<std::uint64_t>(n->line); }
};

TEST_CASE("an untrue hint is found, even on samples that are normal and have no duplicate") {
  const auto report = [](const char* text) {
    return graft::check_traits({hostile::parse(text)}, with_untrue_hints{});
  };
  CHECK(blamed(report("(f p q)")) == "hash_consed");
  CHECK(report("(f p p)").findings.at(0).text == "p exists twice, with two identities");
  CHECK(blamed(report("(f p@1 p@2)")) == "hash_consed hash_payload");
  for (const char* text : {"(+ p q)", "(* p 2)", "(neg p)"})
    CHECK(blamed(report(text)) == "builds_verbatim hash_consed");
  CHECK(blamed(report("(> 1 p)")) == "hash_consed");
}

struct forgetful : loop_ir::traits {
  enum class fault { none, misses_a_user, invents_a_user, counts_a_user_more } told;

  std::size_t use_count(loop_ir::Id id) const {
    return traits::use_count(id) + (told == fault::counts_a_user_more ? 1 : 0);
  }
  void for_each_user(loop_ir::Id id, const auto& function) const {
    traits::for_each_user(id, [&](loop_ir::Id user) {
      if (told != fault::misses_a_user || kind(user) != loop_ir::Op::mul) function(user);
    });
    if (told == fault::invents_a_user) function(id);
  }
};

TEST_CASE("users are held against operands and against the count of uses") {
  using loop_ir::Op;
  loop_ir::Loop loop;
  const loop_ir::Id phi = loop.emit(Op::phi, {loop.input(1)});
  const loop_ir::Id two = loop.constant(2);
  const loop_ir::Id sum = loop.emit(Op::add, {phi, two});
  const loop_ir::Id twin = loop.emit(Op::add, {phi, two});
  const loop_ir::Id square = loop.emit(Op::mul, {sum, sum});
  loop.emit(Op::print, {twin});
  loop.add_operand(phi, square);
  const std::vector<loop_ir::Id> before = loop.instructions();
  const auto report = [&](forgetful::fault told) {
    return graft::check_traits(before, forgetful{{&loop}, told});
  };
  check_passes(report(forgetful::fault::none));
  CHECK(loop.instructions() == before);
  CHECK(blamed(report(forgetful::fault::misses_a_user)) == "for_each_user use_count");
  CHECK(blamed(report(forgetful::fault::invents_a_user)) == "for_each_user");
  CHECK(blamed(report(forgetful::fault::counts_a_user_more)) == "use_count");
}

TEMPLATE_TEST_CASE("the traits of the plain test IRs raise no alarm", "", support::class_maker,
                   support::variant_maker, support::arena_maker) {
  TestType make;
  const auto sum = make("(+ (* p 2) (- (/ q 3) (min p (max q -1))))");
  check_passes(
      graft::check_traits({sum, make.apply("gcd", {sum, sum}), make("(select (< p q) 0 1)")}));
}

TEST_CASE("the traits of the typed test IRs raise no alarm") {
  const char* const text =
      "(select (&& (> p 1) (! (== q:u8 3:u8))) (call.h (neg tick1) ^(+ p p))"
      " (convert:i32 (fma r:f64 0.5 (call.g:f64))))";
  check_passes(
      graft::check_traits({support::tree::parse(text)}, support::tree::repairing_traits{}));
  support::ssa::Function function(text);
  const std::vector body = function.body;
  check_passes(graft::check_traits({function.result}, support::ssa::traits{&function}));
  CHECK(function.body == body);
}

TEST_CASE("a `build` that takes a kind's value cannot make a kind that only a test tells apart") {
  const char* const text = "(call.hypot p q)";
  check_passes(
      graft::check_traits({support::tree::parse(text)}, support::tree::repairing_traits{}));
  support::ssa::Function function(text);
  CHECK(graft::check_traits({function.result}, support::ssa::traits{&function})
            .findings.at(0)
            .text.ends_with("(hypot p q) gives (call p q)"));
}

TEST_CASE("the arena's binders raise no alarm") {
  using arena = graft::arena<ops::let, ops::lambda>;
  arena terms;
  const arena::term sum = terms.make(ops::add, terms.variable("a"), terms.constant(1));
  const arena::term parts[] = {sum, terms.make(ops::lambda, sum.type(), {&sum, 1}, "b")};
  check_passes(graft::check_traits({terms.make(ops::let, sum.type(), parts, "a")},
                                   graft::arena_binders<arena::term, graft::let_binder<ops::let>,
                                                        graft::binder<ops::lambda>>{}));
}

TEST_CASE("constructors that normalise or refuse raise no alarm, and nothing leaks") {
  using careful = hostile::traits<with::handle_views | with::identity | with::is_shared |
                                  with::types | with::normalising | with::refusing | with::binders>;
  const std::size_t live = hostile::heap().live_nodes();
  check_passes(graft::check_traits(hostile_samples(), careful{}));
  CHECK(hostile::heap().live_nodes() == live);
}

}  // namespace check_tests::traits
