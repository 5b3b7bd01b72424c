// Each algorithm as a lowering pass of real pipelines, whose output must stay the same.
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "adapt/halide_rules.hpp"

namespace halide_test {

using transform = std::function<Stmt(const Stmt&)>;

class lowering_pass : public hi::IRMutator {
 public:
  explicit lowering_pass(transform own) : transform_(std::move(own)) {}

  using IRMutator::mutate;
  Stmt mutate(const Stmt& whole) override {
    Stmt result = transform_(whole);
    changed = changed || !result.same_as(whole);
    return result;
  }

  bool changed = false;

 private:
  transform transform_;
};

// It has an input, vectors, a parallel loop, a sliding window, a tuple and an atomic reduction.
std::vector<std::int32_t> output_with(lowering_pass* pass, bool asserts) {
  constexpr int side = 21;  // no multiple of a vector or a tile
  Halide::Buffer<std::uint8_t> image(side, side, "image");
  image.for_each_element(
      [&](int i, int j) { image(i, j) = static_cast<std::uint8_t>(i * 37 + j * j * 11); });
  Halide::ImageParam input(Halide::UInt(8), 2, "input");
  input.set(image);
  Halide::Param<int> gain("gain");
  gain.set(3);

  const Halide::Var i("i");
  const Halide::Var j("j");
  const Halide::Var strip("strip");
  const Halide::RDom all(0, side, 0, side);
  Halide::Func clamped = Halide::BoundaryConditions::repeat_edge(input);
  Halide::Func rows("rows");
  Halide::Func counts("counts");
  Halide::Func output("output");
  const Expr pixel = Halide::cast<int>(clamped(i, j));
  rows(i, j) = {pixel + clamped(i + 1, j), Halide::select(i > j, pixel * gain, i - j)};
  counts(i) = 0;
  counts(Halide::cast<int>(input(all.x, all.y)) % 8) += 1;
  output(i, j) = rows(i, j)[0] * gain + rows(i, j + 1)[1] + counts(rows(i, j)[0] % 8);
  output.split(j, strip, j, 8).parallel(strip).vectorize(i, 4);
  rows.store_at(output, strip)
      .compute_at(output, j)
      .vectorize(i, 4, Halide::TailStrategy::GuardWithIf);
  counts.compute_root().update().atomic().parallel(all.y);

  if (pass != nullptr) output.add_custom_lowering_pass(pass, nullptr);
  Halide::Target target = Halide::get_host_target();
  target.set_feature(Halide::Target::NoAsserts, !asserts);
  const Halide::Buffer<std::int32_t> result = output.realize({side, side}, target);
  return {result.begin(), result.end()};
}

// Halide has simplified the code already, so this makes work for the other rules.
inline constexpr auto expanding =
    graft::rules(rule<"mirror">(x<y, y> x),
                 rule<"pad">(min(x, y), x + 0 + y - max(x, y)).when(is_integer(type_of(x))));

TEST_CASE("a pipeline computes the same after each pass") {
  static const std::vector<std::int32_t> expected = output_with(nullptr, true);
  const bool asserts = GENERATE(true, false);
  const std::pair<std::string, transform> passes[] = {
      {"rewrite",
       [](const Stmt& whole) {
         return graft::rewrite<vector_rules>(graft::rewrite<expanding>(whole).node).node;
       }},
      {"inline_lets", [](const Stmt& whole) { return graft::inline_lets(whole); }},
      {"introduce_lets", [](const Stmt& whole) { return graft::introduce_lets(whole); }},
      {"simplify_lets", [](const Stmt& whole) { return graft::simplify_lets(whole); }},
      // The value uses a name that the pipeline binds, so that binder is renamed.
      {"substitute",
       [](const Stmt& whole) {
         return hi::LetStmt::make("counts", var("gain"),
                                  graft::substitute(whole, "gain", var("counts")));
       }},
      // The copy that comes second, and is the one to run, has all its binders renamed.
      {"make_names_unique", [](const Stmt& whole) {
         return graft::make_names_unique(hi::Fork::make(whole, whole)).as<hi::Fork>()->rest;
       }}};
  for (const auto& [name, own] : passes) {
    CAPTURE(name, asserts);
    lowering_pass pass(own);
    CHECK(output_with(&pass, asserts) == expected);
    CHECK(pass.changed);
  }
}

}  // namespace halide_test
