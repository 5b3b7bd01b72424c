#include <string>
#include <vector>

#include <graft/adapt/llvm.hpp>
#include <graft/check/traits.hpp>
#include <graft/match/match.hpp>

#include "llvm_pass/plugin.hpp"
#include "parsed.hpp"

namespace llvm_tests::adapter {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace graft::llvm_ops;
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

template <const auto& Rules = search_peepholes>
std::string rewritten(const std::string& type, const std::string& parameters,
                      const std::string& body) {
  parsed subject(returning(type, parameters, body));
  subject.rewrite<Rules>();
  return subject.code();
}

template <const auto& Rules = search_peepholes>
bool left_alone(const std::string& type, const std::string& parameters, const std::string& body) {
  parsed subject(returning(type, parameters, body));
  const std::string before = text_of(*subject.module);
  return !subject.rewrite<Rules>().changed() && text_of(*subject.module) == before;
}

TEST_CASE("the adapter's traits agree with themselves, and checking them leaves no trace") {
  parsed subject(returning("i16", "i8 %p, i8 %q",
                           "%a = add i8 %p, 1  %b = add i8 %p, 1  %m = mul i8 %a, %a"
                           "  %c = icmp slt i8 %m, %q  %s = select i1 %c, i8 %b, i8 %q"
                           "  %r = sext i8 %s to i16"));
  const std::string before = subject.code();
  const graft::traits_report report = graft::check_traits(
      graft::llvm_instructions(*subject.function), graft::llvm_traits(subject.editor));
  INFO(report.text());
  CHECK(report.passed());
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

TEST_CASE("new and rebuilt instructions have no flags") {
  REQUIRE(rewritten("i8", "i8 %p", "%a = add nsw i8 %p, 100  %r = add nsw i8 %a, 100") ==
          "%r = add i8 %p, -56; ret i8 %r");
  REQUIRE(rewritten<odd_rules>("i8", "i8 %p", "%r = shl nuw nsw i8 %p, 1") ==
          "%r = shl i8 %p, 2; ret i8 %r");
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
  subject.rewrite<odd_rules>();
  REQUIRE(subject.code() ==
          "%1 = sext i8 %p to i16; %2 = sdiv i16 %1, 5; %r = trunc i16 %2 to i8; ret i8 %r");
  REQUIRE(left_alone<odd_rules>("i264", "i264 %p", "%r = sdiv i264 %p, 5"));
  REQUIRE_FALSE(graft::llvm_reader::describe(llvm::Type::getIntNTy(subject.context, 264)));
}

TEST_CASE("a vector is a constant if all its lanes hold one number") {
  REQUIRE(rewritten("<2 x i8>", "<2 x i8> %p",
                    "%a = add <2 x i8> %p, zeroinitializer  %r = mul <2 x i8> %a, <i8 4, i8 4>") ==
          "%r = shl <2 x i8> %p, <i8 2, i8 2>; ret <2 x i8> %r");
  REQUIRE(rewritten("<2 x i3>", "<2 x i3> %p", "%r = and <2 x i3> %p, <i3 -1, i3 -1>") ==
          "ret <2 x i3> %p");
  REQUIRE(rewritten("<vscale x 2 x i1>", "<vscale x 2 x i8> %p",
                    "%r = icmp ne <vscale x 2 x i8> %p, %p") ==
          "ret <vscale x 2 x i1> zeroinitializer");
  for (const std::string lanes : {"<i8 4, i8 2>", "<i8 4, i8 undef>", "<i8 poison, i8 4>"})
    REQUIRE(left_alone("<2 x i8>", "<2 x i8> %p", "%r = mul <2 x i8> %p, " + lanes));
  REQUIRE(left_alone("<2 x i8>", "i1 %p",
                     "%r = select i1 %p, <2 x i8> <i8 1, i8 1>, <2 x i8> zeroinitializer"));
}

TEST_CASE("a constant of more than 64 bits is opaque, but a literal can become one") {
  REQUIRE(left_alone("i128", "i128 %p", "%r = add i128 %p, 18446744073709551616"));
  REQUIRE(left_alone("i128", "", "%r = zext i64 -1 to i128"));
  REQUIRE(rewritten("i128", "", "%r = sext i64 -1 to i128") == "ret i128 -1");
  REQUIRE(rewritten("i128", "i128 %p", "%r = xor i128 %p, %p") == "ret i128 0");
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
  subject.rewrite<search_peepholes>(graft::observed_by(shown));
  REQUIRE(shown.text == "(* nuw %p 8) -> (<< %p 3)");
  REQUIRE(subject.code() == "%r = shl i8 %p, 3; ret i8 %r");
}

TEST_CASE("the drivers for terms work on one instruction too") {
  parsed subject(returning("i8", "i8 %p, i8 %q", "%a = add i8 %p, 0  %r = mul nsw i8 %a, %q"));
  const graft::llvm_traits traits(subject.editor);
  traits.move_to(subject["r"]);
  REQUIRE(graft::rewrite_root<search_peepholes>(subject["r"], traits).steps == 0);
  REQUIRE(graft::to_string(graft::rewrite<search_peepholes>(subject["r"], traits).node) ==
          "(* %p %q)");
  REQUIRE_FALSE(llvm::verifyModule(*subject.module));
}

}  // namespace llvm_tests::adapter
