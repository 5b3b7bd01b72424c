// The adapter, on small functions. tool.py tests the example's rules on random ones.

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/Iterators.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include <graft/adapt/mlir.hpp>
#include <graft/match/match.hpp>
#include <graft/rewrite/rule_counts.hpp>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace mlir_tests {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace graft::mlir_ops;
namespace arith = mlir::arith;
namespace ops = graft::ops;

inline constexpr graft::op<"call", graft::variadic> call;
inline constexpr graft::op<"return", graft::variadic> give_back;
inline constexpr graft::op<"load", 2> load;
inline constexpr graft::op<"load", 3> load_2d;
inline constexpr graft::op<"store", 3> store;
inline constexpr graft::op<"if", 3> if_else;
inline constexpr graft::field<"callee", mlir::FlatSymbolRefAttr> callee;
inline constexpr graft::field<"nontemporal", bool> nontemporal;
inline constexpr graft::payload_wildcard<"p"> p;
inline constexpr auto is_named = graft::query<"is_named">(
    [](mlir::FlatSymbolRefAttr name) { return name.getValue().starts_with("twice"); });

using traits = graft::mlir_traits<
    graft::mlir_op<call, mlir::func::CallOp>, graft::mlir_op<give_back, mlir::func::ReturnOp>,
    graft::mlir_op<load, mlir::memref::LoadOp>, graft::mlir_op<load_2d, mlir::memref::LoadOp>,
    graft::mlir_op<store, mlir::memref::StoreOp>, graft::mlir_op<if_else, mlir::scf::IfOp>>;

// These are probes of the adapter, and most are not sound.
// clang-format off
inline constexpr auto probes = graft::rules(
    rule<"wide">(x - graft::numeral<"0x10000000000000000">, x ^ graft::numeral<"-0x10000000000000001">),
    rule<"same-constant">(divui(x * c0, c0), x),
    rule<"halve">(divf(x, c0), mulf(x, fold(divf(1.0, c0)))).when(c0 == 2.0),
    rule<"negative-zero">(subf(-0.0, x), negf(x)),
    rule<"strip">(cmpf(negf(x), negf(y))[predicate(p)], cmpf(y, x)[predicate(p)]),
    rule<"flags">(((x * c0) << 1)[overflow(p)], (x * fold(c0 + c0))[overflow(p)]),
    rule<"fast">(remf(x, x)[fastmath(arith::FastMathFlags::fast)], 0.0),
    rule<"like">(as(z, x - (y & y)), like(z, x, y)),
    rule<"like-ill-typed">(as(z, x - extsi(y)), like(z, x, y)),
    rule<"ill-typed">(max(x, extsi(y)), (x + 1) * y),
    rule<"too-large">(maxui(x, y), (x + y) * 300),
    rule<"wrong-type">(min(x, y), x + 1 < y),
    rule<"fallback">(min(x, 7), x),
    rule<"own-root">(as(z, minui(x, y)), z + 1),
    rule<"bad-cast">(ceildivsi(x, y), extsi(with_type(graft::int_type(8), trunci(x)))),
    rule<"unverified">(ceildivui(x, y), select(cmpf(x, y)[predicate(arith::CmpFPredicate::OEQ)], x, y)),
    rule<"twice">(call(call(x)[callee(p)])[callee(p)], x).when(is_named(p)),
    rule<"exchange">(call(x, y, true)[callee(p)], results(y, 1, x)),
    rule<"needs-arith">(call(x, y), x + y),
    rule<"recall">(call(x, y, z ^ true)[callee(p)], with_type(root_type(), call(x, y, z)[callee(p)])),
    rule<"miscount">(call(x, y, false), results(y, x)),
    rule<"high">(result<1>(mulsi_extended(x, 1)), x >> 7),
    rule<"make-pair">(remui(x, 3), result<1>(mului_extended(x, x))),
    rule<"load-at">(load(x, y + 1)[nontemporal(p)], load(x, y)[nontemporal(p)]),
    rule<"diagonal">(load_2d(_, y, y), 0),
    rule<"split-store">(store(x | y, z, w), results(store(x, z, w), store(y, z, w))),
    rule<"taken">(if_else(true, x, _), inlined(x)),
    rule<"region-as-value">(if_else(false, x, _), x),
    rule<"return">(give_back(x, y ^ 5), give_back(x, y)),
    rule<"no-return">(give_back(_, _ ^ 6), results()),
    rule<"reflexive">(ule(x, x), true),
    rule<"proved">(floordivsi(x, y), 1).when(provable(ule(x, y))),
    rule<"simplifies">(shrui(x, y), extui(must_simplify(ule(x, y)))))
    // The example's rules are folded into code, so these run from tables.
    .optimised_for(graft::optimise::size);
// clang-format on

bool search_probes(graft::attempt<traits>& attempt) { return graft::search<probes>(attempt); }

// What a driver would be told.
struct listener : mlir::RewriterBase::Listener {
  void notifyOperationInserted(mlir::Operation* made, mlir::OpBuilder::InsertPoint) override {
    inserted.push_back(made->getName().stripDialect().str());
  }
  void notifyOperationErased(mlir::Operation*) override { ++other_changes; }
  void notifyOperationModified(mlir::Operation*) override { ++other_changes; }

  std::vector<std::string> inserted;
  int other_changes = 0;
};

mlir::MLIRContext& context() {
  static mlir::MLIRContext shared(mlir::MLIRContext::Threading::DISABLED);
  shared.loadDialect<arith::ArithDialect, mlir::func::FuncDialect, mlir::memref::MemRefDialect,
                     mlir::scf::SCFDialect>();
  return shared;
}

// A function with some of every sort of argument, which returns `%r` unless it says otherwise.
struct parsed {
  explicit parsed(const std::string& type, const std::string& body) {
    const std::string end = body.find("return") == std::string::npos ? " return %r : " + type : "";
    module = mlir::parseSourceString<mlir::ModuleOp>(
        "func.func @f(%a: i8, %b: i8, %n: i128, %v: vector<4xi8>, %x: f32, %y: f32, %c: i1, "
        "%i: index, %m: memref<4xi8>, %q: memref<4x4xi8>) -> (" +
            type + ") {\n" + body + end +
            "\n} func.func private @twice(i8) -> i8  func.func private @other(i8) -> i8 "
            "func.func private @three(i8, i128, i1) -> (i128, i32, i8)",
        &context());
    REQUIRE(module.get() != nullptr);
  }

  mlir::func::FuncOp function() const { return *module.get().getOps<mlir::func::FuncOp>().begin(); }
  mlir::Value returned() const { return function().front().getTerminator()->getOperand(0); }

  std::string text() const {
    REQUIRE(mlir::succeeded(mlir::verify(module.get())));
    std::string printed;
    llvm::raw_string_ostream out(printed);
    function().print(out);
    return printed;
  }

  // With the order of each value's uses, which printing does not show.
  std::vector<const void*> addresses() const {
    std::vector<const void*> all;
    function().walk([&](mlir::Operation* operation) {
      all.push_back(operation);
      for (const mlir::Value operand : operation->getOperands()) {
        for (const mlir::OpOperand& use : operand.getUses()) all.push_back(&use);
      }
    });
    return all;
  }

  mlir::OwningOpRef<mlir::ModuleOp> module;
};

// Drives the patterns with no folding, so that a test sees only what they do.
struct plain_rewriter : mlir::PatternRewriter {
  plain_rewriter() : PatternRewriter(&mlir_tests::context()) {}

  bool apply_one(mlir::RewritePatternSet& patterns, const parsed& input) {
    for (const graft::mlir_node node : graft::mlir_operations(input.function())) {
      for (const auto& pattern : patterns.getNativePatterns()) {
        if (pattern->getRootKind() == node.operation()->getName() &&
            mlir::succeeded(pattern->matchAndRewrite(node.operation(), *this)))
          return true;
      }
    }
    return false;
  }
};

void run_patterns(const parsed& input, listener& heard) {
  mlir::RewritePatternSet patterns(&context());
  graft::add_mlir_patterns<search_probes, traits>(patterns);
  plain_rewriter rewriter;
  rewriter.setListener(&heard);
  while (rewriter.apply_one(patterns, input)) {
  }
  input.function().walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>(
      [&](mlir::Operation* operation) {
        if (mlir::isOpTriviallyDead(operation)) operation->erase();
      });
}

graft::in_place_result run_worklist(mlir::Operation* parent, listener& heard) {
  mlir::IRRewriter rewriter(&context(), &heard);
  graft::mlir_editor editor(rewriter);
  return graft::rewrite_in_place<search_probes>(graft::mlir_operations(parent), traits(editor));
}

// Gives the operations that the listener has heard of.
std::vector<std::string> check_rewrite(const std::string& type, const std::string& before,
                                       const std::string& after) {
  const parsed by_patterns(type, before);
  const parsed by_worklist(type, before);
  listener first;
  listener second;
  run_patterns(by_patterns, first);
  run_worklist(by_worklist.function(), second);
  CHECK(by_patterns.text() == parsed(type, after).text());
  CHECK(by_worklist.text() == parsed(type, after).text());
  CHECK(first.inserted == second.inserted);
  return first.inserted;
}

void check_untouched(const std::string& type, const std::string& body) {
  INFO(body);
  const parsed input(type, body);
  const std::string text = input.text();
  const auto addresses = input.addresses();
  listener heard;
  int diagnostics = 0;
  const mlir::ScopedDiagnosticHandler counter(&context(),
                                              [&](mlir::Diagnostic&) { ++diagnostics; });
  run_patterns(input, heard);
  CHECK_FALSE(run_worklist(input.function(), heard).changed());
  CHECK(input.text() == text);
  CHECK(input.addresses() == addresses);
  CHECK(heard.inserted.empty());
  CHECK(heard.other_changes + diagnostics == 0);
}

TEST_CASE("MLIR: matching needs no traits, and terms print") {
  const parsed input("i8", R"(%k = arith.constant -3 : i8
      %s = arith.addi %a, %k overflow<nsw> : i8
      %p:2 = arith.mului_extended %s, %b : i8  return %p#1 : i8)");
  const auto found =
      graft::match<result<1>(mului_extended(where(x + c0, has_nsw), y))>(input.returned());
  REQUIRE(found);
  CHECK(found[x] == input.function().getArgument(0));
  CHECK(found.value(c0).bits.getSExtValue() == -3);
  CHECK_FALSE(graft::match<result<0>(mului_extended(x, y))>(input.returned()));
  CHECK_FALSE(graft::match<mului_extended(x, y)>(input.returned()));
  CHECK(graft::match<mului_extended(x, y)>(input.returned().getDefiningOp()));
  CHECK(graft::to_string(graft::mlir_node(input.returned())) ==
        "(result_of 1 (mului_extended (+ %arg0 -3) %arg1))");
}

TEST_CASE("MLIR: constants of any width, splats and floats") {
  check_rewrite("i128",
                "%k = arith.constant 18446744073709551616 : i128 %r = arith.subi %n, %k : i128",
                "%k = arith.constant -18446744073709551617 : i128 %r = arith.xori %n, %k : i128");
  check_untouched("i8", "%k = arith.constant 0 : i8 %r = arith.subi %a, %k : i8");

  const auto cancelled = [](const std::string& first, const std::string& second) {
    return "%k = arith.constant dense<" + first + "> : vector<4xi8> %l = arith.constant dense<" +
           second + R"(> : vector<4xi8> %p = arith.muli %v, %k : vector<4xi8>
           %r = arith.divui %p, %l : vector<4xi8>)";
  };
  check_rewrite("vector<4xi8>", cancelled("3", "3"), "return %v : vector<4xi8>");
  check_untouched("vector<4xi8>", cancelled("3", "4"));
  check_untouched("vector<4xi8>", cancelled("[1, 2, 3, 4]", "[1, 2, 3, 4]"));

  check_rewrite("f32", "%k = arith.constant 2.0 : f32 %r = arith.divf %x, %k : f32",
                "%k = arith.constant 0.5 : f32 %r = arith.mulf %x, %k : f32");
  check_untouched("f32", "%k = arith.constant 3.0 : f32 %r = arith.divf %x, %k : f32");
  check_rewrite("f32", "%k = arith.constant -0.0 : f32 %r = arith.subf %k, %x : f32",
                "%r = arith.negf %x : f32");
  check_untouched("f32", "%k = arith.constant 0.0 : f32 %r = arith.subf %k, %x : f32");
}

TEST_CASE("MLIR: attributes are captured, tested and given") {
  check_rewrite(
      "i1", "%s = arith.negf %x : f32 %t = arith.negf %y : f32 %r = arith.cmpf ule, %s, %t : f32",
      "%r = arith.cmpf ule, %y, %x : f32");
  check_rewrite("i8", R"(%k = arith.constant 3 : i8 %one = arith.constant 1 : i8
                         %p = arith.muli %a, %k : i8 %r = arith.shli %p, %one overflow<nuw> : i8)",
                "%k = arith.constant 6 : i8 %r = arith.muli %a, %k overflow<nuw> : i8");
  check_rewrite("f32", "%r = arith.remf %x, %x fastmath<fast> : f32",
                "%r = arith.constant 0.0 : f32");
  check_untouched("f32", "%r = arith.remf %x, %x fastmath<nnan> : f32");
  check_rewrite("i8", R"(%one = arith.constant 1 : index %j = arith.addi %i, %one : index
                         %r = memref.load %m[%j] {nontemporal = true} : memref<4xi8>)",
                "%r = memref.load %m[%i] {nontemporal = true} : memref<4xi8>");

  const auto calls = [](const std::string& inner, const std::string& outer) {
    return "%t = func.call @" + inner + "(%a) : (i8) -> i8 %r = func.call @" + outer +
           "(%t) : (i8) -> i8";
  };
  // The root goes with its effects. The inner call stays, since it may have some too.
  check_rewrite("i8", calls("twice", "twice"),
                "%t = func.call @twice(%a) : (i8) -> i8 return %a : i8");
  check_untouched("i8", calls("other", "twice"));
  check_untouched("i8", calls("other", "other"));
}

inline constexpr graft::op<"raw_store", 2> raw_store;
inline constexpr graft::field<"volatile_", bool> is_volatile;
inline constexpr graft::field<"volatile_", int> volatile_number;
inline constexpr auto stores = graft::rules(
    rule<"wrong-class">(raw_store(x + 1, y), raw_store(x, y)[volatile_number(1)]),
    rule<"keep">(raw_store(x + 0, y)[is_volatile(p)], raw_store(x, y)[is_volatile(p)]));

TEST_CASE("MLIR: a truth value becomes a unit attribute, and no attribute is silently dropped") {
  mlir::MLIRContext own(mlir::MLIRContext::Threading::DISABLED);
  own.loadDialect<arith::ArithDialect, mlir::func::FuncDialect, mlir::LLVM::LLVMDialect>();
  const auto module = mlir::parseSourceString<mlir::ModuleOp>(R"(
      func.func @f(%a: i8, %p: !llvm.ptr) {
        %zero = arith.constant 0 : i8 %one = arith.constant 1 : i8
        %b = arith.addi %a, %zero : i8 %c = arith.addi %a, %one : i8
        llvm.store volatile %b, %p : i8, !llvm.ptr
        llvm.store %b, %p : i8, !llvm.ptr
        llvm.store %c, %p : i8, !llvm.ptr
        return
      })",
                                                              &own);
  mlir::IRRewriter rewriter(&own);
  graft::mlir_editor editor(rewriter);
  using with_stores = graft::mlir_traits<graft::mlir_op<raw_store, mlir::LLVM::StoreOp>>;
  CHECK(graft::rewrite_in_place<stores>(graft::mlir_operations(module.get()), with_stores(editor))
            .steps == 2);
  std::vector<bool> kept;
  module.get()->walk([&](mlir::LLVM::StoreOp one) { kept.push_back(one.getVolatile_()); });
  CHECK(kept == std::vector{true, false, false});
}

TEST_CASE("MLIR: an integer attribute reads with its own sign, and does not wrap") {
  mlir::MLIRContext own(mlir::MLIRContext::Threading::DISABLED);
  own.loadDialect<arith::ArithDialect>();
  const auto read = [&](const std::string& attribute) {
    const auto module = mlir::parseSourceString<mlir::ModuleOp>(
        "%c = arith.constant {mine = " + attribute + "} 0 : i8", &own);
    return traits::payload(graft::field<"mine", int>{},
                           module.get().getBody()->front().getResult(0));
  };
  CHECK(read("200 : ui8") == 200);
  CHECK(read("-3 : i8") == -3);
  CHECK(read("true") == 1);
  CHECK(read("-4294967295 : i64") == INT32_MIN);
}

TEST_CASE("MLIR: like keeps attributes, but no overflow flags") {
  check_rewrite("i8",
                "%t = arith.andi %b, %b : i8 %r = arith.subi %a, %t overflow<nsw> {mine = 1} : i8",
                "%r = arith.subi %a, %b {mine = 1} : i8");
}

TEST_CASE("MLIR: a rule that declines leaves no trace") {
  const std::string widened = "%t = arith.extsi %c : i1 to i8 ";
  check_untouched("i8", widened + "%r = arith.subi %a, %t : i8");
  check_untouched("i8", widened + "%r = arith.maxsi %a, %t : i8");
  for (const char* name : {"maxui", "minsi", "minui", "ceildivui"})
    check_untouched("i8", std::string("%r = arith.") + name + " %a, %b : i8");
  check_untouched("index", "%r = arith.ceildivsi %i, %i : index");
  check_untouched("i8", R"(%no = arith.constant false
      %r = scf.if %no -> i8 { scf.yield %a : i8 } else { scf.yield %b : i8 })");
}

TEST_CASE("MLIR: a rule declines while the dialect of its result is not loaded") {
  mlir::MLIRContext bare(mlir::MLIRContext::Threading::DISABLED);
  bare.loadDialect<mlir::func::FuncDialect>();
  const auto module = mlir::parseSourceString<mlir::ModuleOp>(
      "func.func @f(%a: i8) -> i8 { %r = call @g(%a, %a) : (i8, i8) -> i8  return %r : i8 } "
      "func.func private @g(i8, i8) -> i8",
      &bare);
  mlir::IRRewriter rewriter(&bare);
  graft::mlir_editor editor(rewriter);
  const auto steps = [&] {
    return graft::rewrite_in_place<search_probes>(graft::mlir_operations(module.get()),
                                                  traits(editor))
        .steps;
  };
  CHECK(steps() == 0);
  bare.loadDialect<arith::ArithDialect>();
  CHECK(steps() == 1);
}

// Builds each kind from operands of every type. What is built must verify and read back as that
// kind, and what is refused must not verify when it is made by hand.
TEST_CASE("MLIR: each operation of arith has a tag, and is built just where it verifies") {
  using table = graft::detail::table_of<traits>;
  const auto module = mlir::parseSourceString<mlir::ModuleOp>(
      "func.func @f(%0: i1, %1: i8, %2: i32, %3: ui8, %4: index, %5: f32, %6: f64, %7: "
      "vector<2xi1>,"
      " %8: vector<2xi8>, %9: vector<3xi32>, %10: vector<2xf32>, %11: tensor<?xi8>) { return }",
      &context());
  mlir::Block& body = (*module.get().getOps<mlir::func::FuncOp>().begin()).front();
  mlir::IRRewriter rewriter(&context());
  graft::mlir_editor editor(rewriter);
  const traits own(editor);
  own.move_to(body.getTerminator());
  const mlir::ScopedDiagnosticHandler quiet(&context(), [](mlir::Diagnostic&) {});

  std::set<std::string> built = {"constant", "cmpf"};  // other tests build these two
  for (std::size_t kind = table::find(ops::add.id); kind < table::size; ++kind) {
    if (table::ids[kind] == cmpf.id) continue;
    INFO(table::symbols[kind]->name);
    std::vector<std::pair<mlir::Value, mlir::Value>> refused;
    mlir::Operation* model = nullptr;
    const auto operands_from = [&](mlir::Value first, mlir::Value other) {
      llvm::SmallVector<mlir::Value> values(static_cast<std::size_t>(table::arities[kind]), other);
      values[0] = first;
      return values;
    };
    for (const mlir::Value first : body.getArguments()) {
      for (const mlir::Value other : body.getArguments()) {
        auto operands = llvm::to_vector_of<graft::mlir_node>(operands_from(first, other));
        const auto made = graft::detail::build(own, kind, operands, {first, other.getType()});
        if (!made) refused.emplace_back(first, other);
        if (!made) continue;
        model = made->operation();
        REQUIRE(mlir::succeeded(mlir::verify(model)));
        REQUIRE(traits::kind(*made) == kind);
      }
    }
    REQUIRE(model != nullptr);
    const std::string name = model->getName().stripDialect().str();
    built.insert(name);
    if (kind >= table::find(addf.id)) CHECK(name == table::symbols[kind]->name);
    for (const auto& [first, other] : refused) {
      // MLIR's verifier crashes on a select between scalars under a shaped condition.
      if (name == "select" && !llvm::isa<mlir::ShapedType>(other.getType()) &&
          llvm::isa<mlir::ShapedType>(first.getType()))
        continue;
      const mlir::OwningOpRef<mlir::Operation*> copy = model->clone();
      copy.get()->setOperands(operands_from(first, other));
      for (mlir::Value result : copy.get()->getResults()) result.setType(other.getType());
      CHECK(mlir::failed(copy.get()->getName().verifyInvariants(copy.get())));
    }
    own.rollback(0);
  }
  for (const mlir::RegisteredOperationName name : context().getRegisteredOperations()) {
    if (name.getDialectNamespace() == "arith") CHECK(built.contains(name.stripDialect().str()));
  }
}

TEST_CASE("MLIR: after a result of the wrong type, a later rule has its turn") {
  CHECK(check_rewrite("i8", "%k = arith.constant 7 : i8 %r = arith.minsi %a, %k : i8",
                      "return %a : i8")
            .empty());
}

TEST_CASE("MLIR: guards and results that run the rules") {
  check_rewrite("i8", "%r = arith.floordivsi %a, %a : i8", "%r = arith.constant 1 : i8");
  check_untouched("i8", "%r = arith.floordivsi %a, %b : i8");
  check_rewrite("i8", "%r = arith.shrui %a, %a : i8",
                "%t = arith.constant true %r = arith.extui %t : i1 to i8");
  check_untouched("i8", "%r = arith.shrui %a, %b : i8");
}

TEST_CASE("MLIR: several results") {
  const auto three = [](const std::string& flag) {
    return "%k = arith.constant " + flag + R"(
        %r:3 = func.call @three(%a, %n, %k) : (i8, i128, i1) -> (i128, i32, i8)
        return %r#2, %r#1, %r#0 : i8, i32, i128)";
  };
  check_rewrite("i8, i32, i128", three("true"),
                "%k = arith.constant 1 : i32 return %a, %k, %n : i8, i32, i128");
  check_untouched("i8, i32, i128", three("false"));
  const std::string again = " : (i8, i128, i1) -> (i128, i32, i8) return %r#1 : i32";
  check_rewrite(
      "i32",
      "%k = arith.constant true %t = arith.xori %c, %k : i1 %r:3 = func.call @three(%a, %n, %t)" +
          again,
      "%r:3 = func.call @three(%a, %n, %c)" + again);

  const std::string pair = "%k = arith.constant 1 : i8 %p:2 = arith.mulsi_extended %a, %k : i8 ";
  const std::string sign = "%l = arith.constant 7 : i8 %s = arith.shrsi %a, %l : i8 ";
  check_rewrite("i8", pair + "return %p#1 : i8", sign + "return %s : i8");
  check_untouched("i8", pair + "return %p#0 : i8");
  check_rewrite("i8, i8", pair + "return %p#0, %p#1 : i8, i8",
                "%k = arith.constant 1 : i8 " + sign +
                    "%p:2 = arith.mulsi_extended %a, %k : i8 return %p#0, %s : i8, i8");
  check_rewrite("i8", "%k = arith.constant 3 : i8 %r = arith.remui %a, %k : i8",
                "%p:2 = arith.mului_extended %a, %a : i8 return %p#1 : i8");
}

TEST_CASE("MLIR: one class under tags of two arities") {
  check_rewrite("i8", "%r = memref.load %q[%i, %i] : memref<4x4xi8>", "%r = arith.constant 0 : i8");
  check_untouched("i8", "%r = memref.load %m[%i] : memref<4xi8>");
}

TEST_CASE("MLIR: operations with no result, and terminators") {
  const auto put = [](const std::string& value) {
    return " memref.store " + value + ", %m[%i] : memref<4xi8> ";
  };
  check_rewrite("", "%t = arith.ori %a, %b : i8" + put("%t") + "return",
                put("%a") + put("%b") + "return");
  const auto returning = [](const std::string& mask) {
    return "%k = arith.constant " + mask +
           " : i8 %t = arith.xori %b, %k : i8 return %a, %t : i8, i8";
  };
  check_rewrite("i8, i8", returning("5"), "return %a, %b : i8, i8");
  check_untouched("i8, i8", returning("6"));
}

TEST_CASE("MLIR: an inlined region is announced, and rewritten in its turn") {
  const std::string kept = "scf.if %c { memref.store %a, %m[%i] : memref<4xi8> } ";
  const auto inserted =
      check_rewrite("i8", "%yes = arith.constant true %r = scf.if %yes -> i8 { " + kept + R"(
          %t = memref.load %q[%i, %i] : memref<4x4xi8>  scf.yield %t : i8
        } else { %t = func.call @other(%b) : (i8) -> i8  scf.yield %t : i8 })",
                    kept + "%r = arith.constant 0 : i8");
  CHECK(inserted == std::vector<std::string>{"constant", "if", "store", "yield", "constant"});
}

TEST_CASE("MLIR: the worklist erases dead regions, and what only they used") {
  const parsed input("i8", R"(%s = arith.muli %a, %b : i8  %p:2 = arith.mului_extended %s, %b : i8
      %dead = scf.for %j = %i to %i step %i iter_args(%sum = %p#1) -> i8 {
        %t = arith.addi %sum, %s : i8  scf.yield %t : i8 }
      return %a : i8)");
  listener heard;
  CHECK(run_worklist(input.function(), heard).erased == 5);
  CHECK(input.text() == parsed("i8", "return %a : i8").text());

  const auto graph = mlir::parseSourceString<mlir::ModuleOp>(
      "%0 = arith.addi %1, %1 : i8  %1 = arith.addi %0, %0 : i8", &context());
  CHECK(run_worklist(graph.get(), heard).erased == 2);
  CHECK(graph.get().getBody()->empty());
}

struct by_hand : mlir::OpRewritePattern<arith::MulIOp> {
  using OpRewritePattern::OpRewritePattern;

  mlir::LogicalResult matchAndRewrite(arith::MulIOp product,
                                      mlir::PatternRewriter& rewriter) const override {
    rewriter.replaceOpWithNewOp<arith::OrIOp>(product, product.getLhs(), product.getRhs());
    return mlir::success();
  }
};

inline constexpr auto relay =
    graft::rules(rule<"before">(x - y, x* y).when([](const auto& m) { return m.context() == 42; }),
                 rule<"after">(x | y, (x ^ y) + 1));

TEST_CASE("MLIR: rules take turns with other patterns in the greedy driver") {
  const parsed input("i8", "%r = arith.subi %a, %b : i8 loc(\"here\":1:2)");
  const int answer = 42;
  graft::rule_counts counts(relay);
  mlir::RewritePatternSet patterns(&context());
  graft::add_mlir_patterns<relay>(patterns, 1, graft::with_context(answer),
                                  graft::observed_by(counts));
  CHECK(patterns.getNativePatterns().size() == 2);
  patterns.add<by_hand>(&context());
  const mlir::Location place = input.returned().getLoc();
  const mlir::FrozenRewritePatternSet frozen(std::move(patterns));
  REQUIRE(mlir::succeeded(mlir::applyPatternsAndFoldGreedily(input.function(), frozen)));
  CHECK(input.text() ==
        parsed("i8",
               "%k = arith.constant 1 : i8 %t = arith.xori %a, %b : i8 %r = arith.addi %t, %k : i8")
            .text());
  CHECK(input.returned().getLoc() == place);
  CHECK(counts.never_fired().empty());
}

inline constexpr auto endless = graft::rules(rule<"swap">(x + y, y + x));

TEST_CASE("MLIR: the worklist stops at its budget, with a valid function") {
  const parsed input("i8", "%r = arith.addi %a, %b : i8");
  mlir::IRRewriter rewriter(&context());
  graft::mlir_editor editor(rewriter);
  const auto result =
      graft::rewrite_in_place<endless>(graft::mlir_operations(input.function()),
                                       graft::mlir_traits<>(editor), graft::max_steps(101));
  CHECK(result.reason == graft::stop_reason::budget);
  CHECK(input.text() == parsed("i8", "%r = arith.addi %b, %a : i8").text());
}

// The reference is the operation's own folder.
template <class Kind>
void check_against_folder(support::random& random) {
  using entry = typename Kind::entry;
  mlir::OpBuilder builder(&context());
  const mlir::Location nowhere = builder.getUnknownLoc();
  INFO(Kind::op.name);
  int compared = 0;
  for (int round = 0; round < 200; ++round) {
    const unsigned width = random.pick(std::vector<unsigned>{3, 8, 64, 100});
    const mlir::Type type = builder.getIntegerType(width);
    const auto number = [&] {
      const auto small = static_cast<std::uint64_t>(random.between(-3, 9));
      return llvm::APInt(64, random.one_in(2) ? small : random.next()).sextOrTrunc(width);
    };
    const llvm::APInt left = number();
    const llvm::APInt right = number();
    const auto ours = graft::mlir_arithmetic::apply(entry::op, {left}, {right});
    mlir::Block arguments;
    const mlir::OwningOpRef<typename Kind::type> operation = builder.create<typename Kind::type>(
        nowhere, arguments.addArgument(type, nowhere), arguments.addArgument(type, nowhere));
    const mlir::Attribute given[] = {builder.getIntegerAttr(type, left),
                                     builder.getIntegerAttr(type, right)};
    llvm::SmallVector<mlir::OpFoldResult> folded;
    // Its folders negate operands, which goes wrong for the least number.
    if (left.isMinSignedValue() || right.isMinSignedValue() ||
        mlir::failed(operation.get()->fold(given, folded)) || folded.empty() ||
        !folded[0].is<mlir::Attribute>())
      continue;
    REQUIRE(ours);
    CHECK(llvm::cast<mlir::IntegerAttr>(folded[0].get<mlir::Attribute>()).getValue() == ours->bits);
    ++compared;
  }
  CHECK(compared > 20);
}

TEST_CASE("MLIR: each integer tag folds as its class does") {
  support::random random(1);
  boost::mp11::mp_for_each<
      boost::mp11::mp_rename<graft::mlir_reader<>::kinds, boost::mp11::mp_list>>(
      [&]<class Kind>(Kind) {
        if constexpr (requires {
                        requires Kind::entry::types == graft::detail::mlir_ir::signature::integers;
                      })
          check_against_folder<Kind>(random);
      });

  using arithmetic = graft::mlir_arithmetic;
  const auto byte = [](std::uint64_t bits) { return graft::mlir_constant{llvm::APInt(8, bits)}; };
  CHECK_FALSE(arithmetic::apply(ops::div, byte(128), byte(255)));
  CHECK_FALSE(arithmetic::apply(remui, byte(1), byte(0)));
  CHECK_FALSE(arithmetic::apply(ops::shl, byte(1), byte(8)));
  CHECK_FALSE(arithmetic::apply(ops::add, byte(1), {llvm::APInt(16, 1)}));
  CHECK(arithmetic::apply(extsi, byte(255))->at(16)->getZExtValue() == 0xffff);
  CHECK(arithmetic::apply(extui, byte(255))->at(16)->getZExtValue() == 0xff);
  CHECK(arithmetic::apply(trunci, byte(0x35))->at(4)->getZExtValue() == 5);
}

}  // namespace mlir_tests
