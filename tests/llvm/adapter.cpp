#include <string>
#include <vector>

#include <llvm/IR/ProfDataUtils.h>

#include <graft/adapt/llvm.hpp>
#include <graft/check/traits.hpp>
#include <graft/match/match.hpp>

#include "llvm_pass/plugin.hpp"
#include "parsed.hpp"

namespace llvm_tests::adapter {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace graft::llvm_dsl;
using llvm_pass::search_peepholes;

inline constexpr auto odd_rules = graft::rules(
    rule<"double">(x * 2, x + x), rule<"declines">(x * 3, must_simplify(umin(x + 1, x) - x)),
    rule<"new-operand">(as(z, x << 1), like(z, x, 2)), rule<"on-pointers">(ult(x, y), (x - y) == 1),
    rule<"wrong-type">(sext(x) - y, x), rule<"wrong-operands">(as(z, zext(x) | y), like(z, x, y)),
    rule<"select-and">(select(x, y, false), x& y).when(never_poison(y)),
    rule<"too-large">(x + 7, x - 300),
    rule<"widen">(x / 5, graft::llvm_ops::trunc(with_type(graft::int_type(16), sext(x)) / 5))
        .when(bits_of(root_type()) == 8));

// The function `@f(parameters)`, which returns `%r`.
std::string returning(const std::string& type, const std::string& parameters,
                      const std::string& body) {
  return "define " + type + " @f(" + parameters + ") {\n" + body + "\nret " + type + " %r }";
}

// `odd_rules` run on the traits with 64-bit constants, and all others on the full ones.
template <const auto& Rules>
struct traits_for : std::type_identity<graft::llvm_full_traits> {};
template <>
struct traits_for<odd_rules> : std::type_identity<graft::llvm_traits> {};

template <const auto& Rules = search_peepholes>
std::string rewritten(const std::string& type, const std::string& parameters,
                      const std::string& body) {
  parsed subject(returning(type, parameters, body));
  subject.rewrite<Rules, typename traits_for<Rules>::type>();
  return subject.code();
}

template <const auto& Rules = search_peepholes>
bool left_alone(const std::string& type, const std::string& parameters, const std::string& body) {
  parsed subject(returning(type, parameters, body));
  const std::string before = text_of(*subject.module);
  return !subject.rewrite<Rules, typename traits_for<Rules>::type>().changed() &&
         text_of(*subject.module) == before;
}

TEST_CASE("the adapter's traits agree with themselves, and checking them leaves no trace") {
  parsed subject(
      returning("i16", "i8 %p, i8 %q",
                "%a = add nsw i8 %p, 1  %b = add i8 %p, 1  %m = mul nuw i8 %a, %a"
                "  %n = call i8 @llvm.abs.i8(i8 %m, i1 true)  %u = uitofp nneg i8 %n to half"
                "  %v = fmul fast half %u, 2.0  %w = fcmp nnan ult half %u, %v"
                "  %c = icmp slt i8 %m, %q  %s = select i1 %c, i8 %b, i8 %q"
                "  %r = sext i8 %s to i16"));
  const std::string before = subject.code();
  const std::vector<llvm::Value*> samples = graft::llvm_instructions(*subject.function);
  for (const graft::traits_report& report :
       {graft::check_traits(samples, graft::llvm_traits(subject.editor)),
        graft::check_traits(samples, graft::llvm_full_traits(subject.editor))}) {
    INFO(report.text());
    CHECK(report.passed());
  }
  CHECK(subject.code() == before);
}

TEST_CASE("patterns match LLVM's values with no traits object, constants second") {
  const parsed subject(returning("i8", "i8 %p",
                                 "%a = mul nsw i8 -3, %p  %b = mul i8 -3, %p  %c = mul i8 -3, %p"
                                 "  %r = sub i8 %b, %c"));
  const auto found = graft::match<x * c0>(llvm::cast<llvm::Instruction>(subject["a"]));
  REQUIRE(found);
  REQUIRE(found[x] == subject["p"]);
  REQUIRE(found.value(c0) == graft::llvm_integer{253, 8});
  REQUIRE(graft::match<x * 253>(subject["a"]));
  REQUIRE_FALSE(graft::match<x * -259>(subject["a"]));
  REQUIRE_FALSE(graft::match<x - x>(subject["r"]));
  REQUIRE(graft::equal(subject["b"], subject["c"]));
  REQUIRE(graft::hash(subject["b"]) == graft::hash(subject["c"]));
  REQUIRE_FALSE(graft::equal(subject["a"], subject["b"]));
  REQUIRE(graft::to_string(subject["a"]) == "(* nsw -3 %p)");
}

TEST_CASE("each flag can be asked for") {
  using enum graft::llvm_flag;
  const std::pair<const char*, graft::llvm_flag> flagged[] = {
      {"add nsw i8 %p, %p", nsw},      {"trunc nuw i16 %q to i8", nuw},
      {"lshr exact i8 %p, 1", exact},  {"or disjoint i8 %p, 1", disjoint},
      {"zext nneg i4 %s to i8", nneg}, {"call i8 @llvm.abs.i8(i8 %p, i1 true)", any}};
  for (const auto& [instruction, own] : flagged) {
    const parsed subject(
        returning("i8", "i8 %p, i16 %q, i4 %s", std::string("%r = ") + instruction));
    for (const graft::llvm_flag flag : {nsw, nuw, exact, disjoint, nneg, any}) {
      REQUIRE(graft::llvm_reader::has_flag(subject["r"], flag) == (flag == own || flag == any));
      REQUIRE_FALSE(graft::llvm_reader::has_flag(subject["p"], flag));
    }
  }
  REQUIRE(rewritten("i8", "i8 %p, i8 %q", "%a = shl nuw i8 %p, %q  %r = lshr i8 %a, %q") ==
          "ret i8 %p");
  REQUIRE(left_alone("i8", "i8 %p, i8 %q", "%a = shl nsw i8 %p, %q  %r = lshr i8 %a, %q"));
}

TEST_CASE("a new instruction has no flag that its rule does not give it") {
  REQUIRE(rewritten("i8", "i8 %p", "%a = add nsw i8 %p, 100  %r = add nsw i8 %a, 100") ==
          "%r = add i8 %p, -56; ret i8 %r");
  REQUIRE(rewritten<odd_rules>("i8", "i8 %p", "%r = shl nuw nsw i8 %p, 1") ==
          "%r = shl i8 %p, 2; ret i8 %r");
}

TEST_CASE("the plugin keeps the flags that still hold") {
  CHECK(rewritten("i32", "i32 %p", "%a = mul nsw i32 %p, 3  %r = mul nsw i32 %a, 2") ==
        "%r = mul nsw i32 %p, 6; ret i32 %r");
  CHECK(rewritten("i32", "i32 %p", "%a = mul nuw i32 %p, 3  %r = mul nuw nsw i32 %a, 2") ==
        "%r = mul nuw i32 %p, 6; ret i32 %r");
  CHECK(rewritten("i8", "i8 %p", "%r = mul nsw nuw i8 %p, -128") ==
        "%r = shl nuw i8 %p, 7; ret i8 %r");
  CHECK(rewritten("i8", "i8 %p", "%r = sub nsw i8 %p, 3") == "%r = add nsw i8 %p, -3; ret i8 %r");
  CHECK(rewritten("i8", "i8 %p", "%r = sdiv exact i8 %p, 4") ==
        "%r = ashr exact i8 %p, 2; ret i8 %r");
  CHECK(rewritten("float", "float %p, float %q",
                  "%a = fneg float %q  %r = fsub nnan arcp float %p, %a") ==
        "%r = fadd nnan arcp float %p, %q; ret float %r");
}

TEST_CASE("every flag of the set is read and written") {
  for (const char* text : {"add nsw i8 %p, %p", "shl nuw i8 %p, %p", "trunc nuw nsw i8 %p to i1",
                           "udiv exact i8 %p, %p", "or disjoint i8 %p, %p", "zext nneg i8 %p to i9",
                           "call i8 @llvm.cttz.i8(i8 %p, i1 true)", "fneg nnan half %q",
                           "fneg ninf half %q", "fneg nsz half %q", "fneg arcp half %q",
                           "fneg contract half %q", "fneg afn half %q", "fneg reassoc half %q"}) {
    const parsed subject(std::string("define void @f(i8 %p, half %q) { %r = ") + text +
                         " ret void }");
    auto& own = *llvm::cast<llvm::Instruction>(subject["r"]);
    const std::string before = text_of(own);
    const graft::llvm_flags found = graft::llvm_full_reader::payload(flags, &own);
    const std::string label = graft::llvm_full_reader::label(&own);
    CHECK((label == "poison_arg" || label == "nsw nuw" ||
           before.find(' ' + label + ' ') != std::string::npos));
    graft::detail::set_llvm_flags(own, graft::llvm_flags::none);
    CHECK(text_of(own) != before);
    graft::detail::set_llvm_flags(own, found);
    CHECK(text_of(own) == before);
  }
}

inline constexpr graft::op<"freeze", 1> freeze;
inline constexpr graft::op<"powi", 2> powi;
inline constexpr graft::op<"lane", 2, graft::conversion> lane;

struct lane_kind : graft::kind<lane, graft::llvm_kind_of(llvm::Instruction::ExtractElement),
                               llvm::ExtractElementInst> {
  static llvm::Instruction* create(std::span<llvm::Value*> operands, llvm::Type* /*type*/) {
    if (!llvm::ExtractElementInst::isValidOperands(operands[0], operands[1])) return nullptr;
    return llvm::ExtractElementInst::Create(operands[0], operands[1]);
  }
};

struct own_traits
    : graft::llvm_with<graft::llvm_full_traits,
                       graft::llvm_opcode<freeze, llvm::Instruction::Freeze>,
                       graft::llvm_intrinsic<powi, llvm::Intrinsic::powi>, lane_kind> {
  using llvm_with::llvm_with;
};

inline constexpr graft::payload_wildcard<"p"> p;

// clang-format off
inline constexpr auto own_rules = graft::rules(
    rule<"like-keeps">(as(z, x << 1), like(z, x, 2)),
    rule<"like-changes">(as(z, x << 3), like(z, x, 2)[nsw(false)][exact(true)]),
    rule<"out-of-arm">(select(x, y & c0, y), y & (sext(x ^ true) | c0)),
    rule<"into-arms">(select(x, y, z) + c0, select(x, y + c0, z + c0)),
    rule<"invert">(select(x != y, z, w), select(x == y, w, z)),
    rule<"other-condition">(select(x < y, x, z), select(ult(z, y), z, y)),
    rule<"wide-numeral">(x ^ graft::numeral<"0x10000000000000000">, x | graft::numeral<"-18446744073709551616">),
    rule<"literals-wrap">(udiv(x, 3), fold((bits_of(root_type()) << 60) + 0)),
    rule<"same-value">(fp::div(fp::add(x, c0), by_value(c0)), x),
    rule<"inexact">(fp::rem(x, 1.0), fp::add(x, 0.1)),
    rule<"predicate">(zext(icmp(x, y)[predicate(p)]), sext(icmp(y, x)[predicate(swapped(p))])).when(p != graft::llvm_predicate::eq),
    rule<"mixed-predicate">(sext(fp::cmp(x, y)), zext(fp::cmp(x, y)[predicate(graft::llvm_predicate::slt)])),
    rule<"disjoint">(x + y, (x | y)[disjoint(true)]).when(no_common_bits(x, y)),
    rule<"tracked">(umin(x, y), fold(known_ones(x) + sign_bits(y))).when(known_non_zero(x) && known_negative(y)),
    rule<"no-nan">(fp::maximum(x, y), x).when(never_nan(x)),
    rule<"freeze-twice">(freeze(freeze(x)), freeze(x)),
    rule<"powi">(powi(fp::neg(x), c0), powi(x, c0)).when((c0 & 1) == 0),
    rule<"lane">(lane(fp::neg(x), y), fp::neg(lane(x, y))));
// clang-format on

template <>
struct traits_for<own_rules> : std::type_identity<own_traits> {};

TEST_CASE("like keeps flags, and a field changes one") {
  CHECK(rewritten<own_rules>("i8", "i8 %p", "%r = shl nuw nsw i8 %p, 1") ==
        "%r = shl nuw nsw i8 %p, 2; ret i8 %r");
  CHECK(rewritten<own_rules>("i8", "i8 %p", "%r = shl nuw nsw i8 %p, 3") ==
        "%r = shl nuw i8 %p, 2; ret i8 %r");
}

TEST_CASE("a constant that leaves a select's arm takes no poison with it") {
  const std::string code = rewritten<own_rules>(
      "<2 x i8>", "<2 x i1> %p, <2 x i8> %q",
      "%a = and <2 x i8> %q, <i8 poison, i8 5>  %r = select <2 x i1> %p, <2 x i8> %a, <2 x i8> %q");
  CHECK_THAT(code,
             Catch::Matchers::EndsWith(
                 "%3 = or <2 x i8> %2, <i8 5, i8 5>; %r = and <2 x i8> %q, %3; ret <2 x i8> %r"));
}

template <const auto& Rules>
std::string weights_after(const std::string& body) {
  parsed subject(returning("i8", "i1 %c, i8 %p, i8 %q, i8 %s", body) +
                 R"( !0 = !{!"branch_weights", i32 9, i32 1})");
  REQUIRE(subject.rewrite<Rules, typename traits_for<Rules>::type>().steps == 1);
  const auto* made = llvm::cast<llvm::SelectInst>(subject["r"]);
  std::uint64_t first = 0;
  std::uint64_t second = 0;
  if (!llvm::extractBranchWeights(*made, first, second)) return "none";
  return std::to_string(first) + ':' + std::to_string(second);
}

TEST_CASE("a rewritten select keeps its weights, the right way round") {
  CHECK(weights_after<search_peepholes>(
            "%n = xor i1 %c, true  %r = select i1 %n, i8 %p, i8 %q, !prof !0") == "1:9");
  CHECK(weights_after<own_rules>(
            "%n = icmp ne i8 %p, %q  %r = select i1 %n, i8 %p, i8 %s, !prof !0") == "1:9");
  CHECK(weights_after<own_rules>("%a = select i1 %c, i8 %p, i8 %q, !prof !0  %r = add i8 %a, 1") ==
        "9:1");
  CHECK(weights_after<own_rules>(
            "%n = icmp slt i8 %p, %q  %r = select i1 %n, i8 %p, i8 %s, !prof !0") == "none");
}

TEST_CASE("a predicate can be captured, tested and given") {
  CHECK(rewritten<own_rules>("i8", "i8 %p, i8 %q",
                             "%a = icmp ule i8 %p, %q  %r = zext i1 %a to i8") ==
        "%1 = icmp uge i8 %q, %p; %r = sext i1 %1 to i8; ret i8 %r");
  CHECK(left_alone<own_rules>("i8", "i8 %p", "%a = icmp eq i8 %p, %p  %r = zext i1 %a to i8"));
  CHECK(left_alone<own_rules>("i8", "half %p", "%a = fcmp oeq half %p, %p  %r = sext i1 %a to i8"));
  CHECK(
      rewritten("i1", "half %p, half %q", "%a = fcmp ninf olt half %p, %q  %r = xor i1 %a, true") ==
      "%r = fcmp ninf uge half %p, %q; ret i1 %r");
}

TEST_CASE("floats keep their zeros apart, and are folded only where every target agrees") {
  CHECK(rewritten("fp128", "fp128 %p", "%r = fadd nsz fp128 %p, zeroinitializer") ==
        "ret fp128 %p");
  CHECK(left_alone("float", "float %p", "%r = fadd float %p, 0.0"));
  CHECK(left_alone("double", "", "%r = fmul double 0x1, 2.0"));
  CHECK(left_alone("i8", "", "%r = fptosi double 128.0 to i8"));
  CHECK(
      left_alone<own_rules>("half", "half %p", "%a = fadd half %p, 0.0  %r = fdiv half %a, -0.0"));
  CHECK_FALSE(
      left_alone<own_rules>("half", "half %p", "%a = fadd half %p, 0.0  %r = fdiv half %a, 0.0"));
  CHECK(left_alone<own_rules>("float", "float %p", "%r = frem float %p, 1.0"));
  CHECK_FALSE(left_alone<own_rules>("double", "double %p", "%r = frem double %p, 1.0"));
  parsed strict("define half @f(half %p) strictfp { %r = fmul half %p, -1.0  ret half %r }");
  CHECK_FALSE(strict.rewrite<search_peepholes>().changed());
}

TEST_CASE("guards can ask value tracking") {
  CHECK(rewritten<own_rules>("i8", "i8 %p, i8 %q",
                             "%a = and i8 %p, 3  %b = and i8 %q, 4  %r = add i8 %a, %b")
            .ends_with("%r = or disjoint i8 %a, %b; ret i8 %r"));
  CHECK(left_alone<own_rules>("i8", "i8 %p, i8 %q", "%a = and i8 %p, 3  %r = add i8 %a, %q"));
  CHECK(rewritten<own_rules>("i128", "i128 %p",
                             "%a = or i128 %p, 18446744073709551616  %b = or i128 %p, -8"
                             "  %r = call i128 @llvm.umin.i128(i128 %a, i128 %b)") ==
        "ret i128 18446744073709551741");
  const std::string call = "  %r = call half @llvm.maximum.f16(half %a, half %p)";
  CHECK_FALSE(left_alone<own_rules>("half", "half %p, i8 %q", "%a = sitofp i8 %q to half" + call));
  CHECK(left_alone<own_rules>("half", "half %p", "%a = fneg half %p" + call));
}

TEST_CASE("derived traits add opcodes and intrinsics") {
  CHECK(rewritten<own_rules>("i8", "i8 %p", "%a = freeze i8 %p  %r = freeze i8 %a") ==
        "%r = freeze i8 %p; ret i8 %r");
  CHECK(rewritten<own_rules>(
            "half", "half %p",
            "%a = fneg half %p  %r = call half @llvm.powi.f16.i32(half %a, i32 4)") ==
        "%r = call half @llvm.powi.f16.i32(half %p, i32 4); ret half %r");
  const std::string extracts = "%a = fneg <2 x half> %p  %r = extractelement <2 x half> %a, i8 1";
  CHECK(rewritten<own_rules>("half", "<2 x half> %p", extracts) ==
        "%1 = extractelement <2 x half> %p, i8 1; %r = fneg half %1; ret half %r");
  parsed subject(returning("half", "<2 x half> %p", extracts));
  CHECK(graft::to_string(subject["r"], own_traits(subject.editor)) == "(lane (fneg %p) 1)");
}

TEST_CASE("two loads are not equal terms") {
  const parsed subject(
      returning("i8", "ptr %p, ptr %q", "%a = load i8, ptr %p  %r = load i8, ptr %q"));
  CHECK_FALSE(graft::equal(subject["a"], subject["r"]));
}

TEST_CASE("a value that may be undef is frozen before a result uses it twice") {
  REQUIRE(rewritten<odd_rules>("i8", "i8 %p", "%r = mul i8 %p, 2") ==
          "%1 = freeze i8 %p; %r = add i8 %1, %1; ret i8 %r");
  REQUIRE(rewritten<odd_rules>("i8", "", "%r = mul i8 undef, 2") ==
          "%1 = freeze i8 undef; %r = add i8 %1, %1; ret i8 %r");
  REQUIRE(rewritten<odd_rules>("i8", "i8 noundef %p", "%r = mul i8 %p, 2") ==
          "%r = add i8 %p, %p; ret i8 %r");
}

TEST_CASE("a select becomes `and` only where its arm cannot be poison") {
  REQUIRE(left_alone<odd_rules>("i1", "i1 %p, i1 %q", "%r = select i1 %p, i1 %q, i1 false"));
  REQUIRE(
      rewritten<odd_rules>("i1", "i1 %p, i1 noundef %q", "%r = select i1 %p, i1 %q, i1 false") ==
      "%r = and i1 %p, %q; ret i1 %r");
}

TEST_CASE("what traps or gives poison is not folded") {
  for (const char* body :
       {"%r = udiv i8 1, 0", "%r = sdiv i8 -128, -1", "%r = srem i8 -128, -1", "%r = shl i8 1, 8"})
    REQUIRE(left_alone("i8", "", body));
}

TEST_CASE("a rule that declines leaves no instruction and no declaration") {
  REQUIRE(left_alone<odd_rules>("i8", "i8 %p", "%r = mul i8 %p, 3"));
}

TEST_CASE("results of the wrong type are refused") {
  REQUIRE(left_alone<odd_rules>("i1", "ptr %p, ptr %q", "%r = icmp ult ptr %p, %q"));
  REQUIRE(left_alone<odd_rules>("i16", "i8 %p", "%a = sext i8 %p to i16  %r = sub i16 %a, %a"));
  REQUIRE(
      left_alone<odd_rules>("i16", "i8 %p, i16 %q", "%a = zext i8 %p to i16  %r = or i16 %a, %q"));
  REQUIRE(left_alone<odd_rules>("i8", "i8 %p", "%r = add i8 %p, 7"));
  REQUIRE_FALSE(left_alone<odd_rules>("i16", "i16 %p", "%r = add i16 %p, 7"));
}

TEST_CASE("a rule can name a type, and is not misled by one too wide to describe") {
  parsed subject(returning("i8", "i8 %p", "%r = sdiv i8 %p, 5"));
  subject.rewrite<odd_rules, graft::llvm_traits>();
  REQUIRE(subject.code() ==
          "%1 = sext i8 %p to i16; %2 = sdiv i16 %1, 5; %r = trunc i16 %2 to i8; ret i8 %r");
  REQUIRE(left_alone<odd_rules>("i264", "i264 %p", "%r = sdiv i264 %p, 5"));
  REQUIRE_FALSE(graft::llvm_reader::describe(llvm::Type::getIntNTy(subject.context, 264)));
}

TEST_CASE("a vector of numbers is a constant, and a guard must hold in every lane") {
  REQUIRE(rewritten("<2 x i8>", "<2 x i8> %p",
                    "%a = add <2 x i8> %p, zeroinitializer  %r = mul <2 x i8> %a, <i8 4, i8 4>") ==
          "%r = shl <2 x i8> %p, <i8 2, i8 2>; ret <2 x i8> %r");
  REQUIRE(rewritten("<2 x i3>", "<2 x i3> %p", "%r = and <2 x i3> %p, <i3 -1, i3 -1>") ==
          "ret <2 x i3> %p");
  REQUIRE(rewritten("<vscale x 2 x i1>", "<vscale x 2 x i8> %p",
                    "%r = icmp ne <vscale x 2 x i8> %p, %p") ==
          "ret <vscale x 2 x i1> zeroinitializer");
  REQUIRE(rewritten("<vscale x 2 x i8>", "<vscale x 2 x i8> %p",
                    "%a = xor <vscale x 2 x i8> %p, splat (i8 3)"
                    "  %r = xor <vscale x 2 x i8> %a, splat (i8 3)") == "ret <vscale x 2 x i8> %p");
  REQUIRE(rewritten("<2 x i8>", "<2 x i8> %p", "%r = mul <2 x i8> %p, <i8 poison, i8 1>") ==
          "ret <2 x i8> %p");
  REQUIRE(rewritten("<2 x i8>", "<2 x i8> %p", "%r = mul <2 x i8> %p, <i8 4, i8 2>") ==
          "%r = shl <2 x i8> %p, <i8 2, i8 1>; ret <2 x i8> %r");
  REQUIRE(rewritten("<2 x i1>", "", "%r = icmp slt <2 x i8> <i8 1, i8 5>, <i8 3, i8 3>") ==
          "ret <2 x i1> <i1 true, i1 false>");
  for (const std::string lanes : {"<i8 4, i8 3>", "<i8 4, i8 undef>", "poison"})
    REQUIRE(left_alone("<2 x i8>", "<2 x i8> %p", "%r = mul <2 x i8> %p, " + lanes));
  REQUIRE(left_alone("<2 x i8>", "i1 %p",
                     "%r = select i1 %p, <2 x i8> <i8 1, i8 1>, <2 x i8> zeroinitializer"));
}

TEST_CASE("constants have any width") {
  CHECK(rewritten("i128", "i128 %p", "%r = mul i128 %p, 18446744073709551616") ==
        "%r = shl i128 %p, 64; ret i128 %r");
  CHECK(rewritten("i128", "", "%r = zext i64 -1 to i128") == "ret i128 18446744073709551615");
  CHECK(rewritten("i128", "", "%r = sext i64 -1 to i128") == "ret i128 -1");
  CHECK(rewritten("i300", "i300 %p", "%r = and i300 %p, -1") == "ret i300 %p");
  CHECK(rewritten<own_rules>("i128", "i128 %p", "%r = xor i128 %p, 18446744073709551616") ==
        "%r = or i128 %p, -18446744073709551616; ret i128 %r");
  CHECK(left_alone<own_rules>("i64", "i64 %p", "%r = xor i64 %p, 0"));
  CHECK(left_alone<own_rules>("i128", "i128 %p", "%r = udiv i128 %p, 3"));
}

TEST_CASE("to the traits whose value is an llvm_integer, all other constants are leaves") {
  STATIC_REQUIRE(std::same_as<graft::value_t<graft::llvm_traits>, graft::llvm_integer>);
  STATIC_REQUIRE(std::derived_from<graft::llvm_traits, graft::llvm_reader>);
  CHECK(left_alone<odd_rules>("i128", "i128 %p", "%r = mul i128 %p, 2"));
  for (const std::string lanes : {"<i8 2, i8 4>", "<i8 poison, i8 2>"})
    CHECK(left_alone<odd_rules>("<2 x i8>", "<2 x i8> %p", "%r = mul <2 x i8> %p, " + lanes));
  CHECK_FALSE(
      left_alone<odd_rules>("<2 x i8>", "<2 x i8> %p", "%r = mul <2 x i8> %p, <i8 2, i8 2>"));
}

TEST_CASE("equal pointers are not exchanged") {
  REQUIRE(left_alone("ptr", "ptr %p, ptr %q",
                     "%a = icmp eq ptr %p, %q  %r = select i1 %a, ptr %p, ptr %q"));
}

TEST_CASE("single_use counts LLVM's uses") {
  const std::string complements = "%a = xor i8 %p, -1  %b = xor i8 %q, -1  %r = and i8 %a, %b";
  REQUIRE(rewritten("i8", "i8 %p, i8 %q", complements) ==
          "%1 = or i8 %p, %q; %r = xor i8 %1, -1; ret i8 %r");
  REQUIRE(left_alone("i8", "i8 %p, i8 %q, ptr %out", complements + "  store i8 %a, ptr %out"));
}

TEST_CASE("unreachable code is left alone, even where it is its own operand") {
  REQUIRE(rewritten("i8", "i8 %p", R"(
      %r = add i8 %p, 0
      br label %exit
    lost:
      %a = add i8 %a, 1
      %b = sub i8 %b, %r
      br label %exit
    exit:)") == "br label %exit; %a = add i8 %a, 1; %b = sub i8 %b, %p; br label %exit; ret i8 %p");
}

TEST_CASE("dead phi cycles go, and effects stay") {
  REQUIRE(rewritten("i8", "i1 %more, ptr %g", R"(
    entry:
      br label %loop
    loop:
      %i = phi i8 [ 0, %entry ], [ %next, %loop ]
      %step = call i8 %g()
      %next = add i8 %i, %step
      br i1 %more, label %loop, label %exit
    exit:
      %r = mul i8 %next, 0)") ==
          "br label %loop; %step = call i8 %g(); br i1 %more, label %loop, label %exit; ret i8 0");
}

inline constexpr auto phi_rules = graft::rules(rule<"one-way-in">(
    where(x, [](llvm::Value* value) { return llvm::isa<llvm::PHINode>(value); }),
    computed([](llvm::Value* phi) { return llvm::cast<llvm::PHINode>(phi)->getIncomingValue(0); },
             x) ^
        0));

TEST_CASE("what replaces a phi goes after the phis of its block") {
  REQUIRE(rewritten<phi_rules>("i8", "i8 %p, i8 %q", R"(
    entry:
      br label %next
    next:
      %a = phi i8 [ %p, %entry ]
      %b = phi i8 [ %q, %entry ]
      %r = sub i8 %a, %b)") ==
          "br label %next; %b = xor i8 %q, 0; %a = xor i8 %p, 0; %r = sub i8 %a, %b; ret i8 %r");
}

TEST_CASE("new instructions take the root's line, and variables survive what is erased") {
  parsed subject(R"(
    define i8 @f(i8 %p, i8 %q) !dbg !3 {
      %a = xor i8 %p, -1, !dbg !DILocation(line: 10, scope: !3)
        #dbg_value(i8 %a, !4, !DIExpression(), !DILocation(line: 10, scope: !3))
      %b = xor i8 %q, -1, !dbg !DILocation(line: 11, scope: !3)
      %r = and i8 %a, %b, !dbg !DILocation(line: 12, scope: !3)
      ret i8 %r, !dbg !DILocation(line: 13, scope: !3)
    }
    !llvm.dbg.cu = !{!0}
    !llvm.module.flags = !{!2}
    !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
    !1 = !DIFile(filename: "f.c", directory: "")
    !2 = !{i32 2, !"Debug Info Version", i32 3}
    !3 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
    !4 = !DILocalVariable(name: "a", scope: !3))");
  subject.rewrite<search_peepholes>();
  std::vector<unsigned> lines;
  for (const llvm::Instruction& own : subject.function->front())
    lines.push_back(own.getDebugLoc().getLine());
  REQUIRE(lines == std::vector<unsigned>{12, 12, 13});
  REQUIRE(text_of(*subject.function).find("#dbg_value(i8 %p, ") != std::string::npos);
}

struct shown_changes {
  std::string text;
  void on_rewrite(const graft::rule_info& /*rule*/, const auto& before, const auto& after) {
    text += before.text() + " -> " + after.text();
  }
};

TEST_CASE("an observer sees both sides, and leaves nothing behind") {
  parsed subject(returning("i8", "i8 %p", "%r = mul nuw i8 %p, 8"));
  shown_changes shown;
  subject.rewrite<search_peepholes, graft::llvm_full_traits>(graft::observed_by(shown));
  REQUIRE(shown.text == "(* nuw %p 8) -> (<< nuw %p 3)");
  REQUIRE(subject.code() == "%r = shl nuw i8 %p, 3; ret i8 %r");
}

TEST_CASE("the drivers for terms work on one instruction too") {
  parsed subject(returning("i8", "i8 %p, i8 %q", "%a = add i8 %p, 0  %r = mul nsw i8 %a, %q"));
  const graft::llvm_full_traits traits(subject.editor);
  traits.move_to(subject["r"]);
  REQUIRE(graft::rewrite_root<search_peepholes>(subject["r"], traits).steps == 0);
  REQUIRE(graft::to_string(graft::rewrite<search_peepholes>(subject["r"], traits).node) ==
          "(* nsw %p %q)");
  REQUIRE_FALSE(llvm::verifyModule(*subject.module));
}

}  // namespace llvm_tests::adapter
