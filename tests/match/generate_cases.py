"""Write seeded random rule sets as C++, and what a rule-by-rule search gives on random terms.

usage: generate_cases.py RULES.hpp CASES.tsv
"""

import random
import sys
from dataclasses import dataclass

from rule_maker import ARITY, FEATURES, PLAIN_FEATURES, PRELUDE, RuleMaker, spell_rule
from rule_model import Rule, first_that_applies, variants_of


@dataclass(frozen=True)
class Recipe:
    name: str
    features: list[str]
    operators: list[str]
    rules: int
    terms: int
    most_variants: int = 12
    looks_through: bool = False


RECIPES = [
    Recipe("everything", FEATURES, list(ARITY), 70, 2500),
    Recipe("looking", FEATURES, list(ARITY), 25, 1000, looks_through=True),
    # Enough overlapping rules on one root for several runs of groups, families and sieves.
    Recipe("crowded", ["guard"], ["-", "-", "-", "-", "min"], 190, 1500),
    # Few enough variants for `apply` to inline them.
    Recipe("small", PLAIN_FEATURES, ["+", "-", "min"], 12, 600, most_variants=4),
]

# What the must-simplify results and provable guards of the random rules rewrite with.
SIMPLIFIERS = ['rule<"f">(f(x, x), x)', 'rule<"same">(same(x, x), true)']


def make_rules(recipe: Recipe, maker: RuleMaker) -> list[tuple[Rule, set[str]]]:
    """Each feature is wanted in turn. General rules go last, or few others would ever fire."""
    made: list[tuple[Rule, set[str]]] = []
    while len(made) < recipe.rules:
        rule = maker.rule(f"r{len(made)}")
        wanted = recipe.features[len(made) % len(recipe.features)]
        fits = (
            0 < len(variants_of(rule)) <= recipe.most_variants
            and len(list(rule.pattern.walk())) < 20
        )
        if fits and maker.names and (wanted in maker.used or len(made) >= 2 * len(recipe.features)):
            made.append((rule, maker.used))
    return sorted(
        made, key=lambda pair: -len(list(pair[0].pattern.walk())) - maker.rng.randint(0, 4)
    )


def main(rules_path: str, cases_path: str) -> None:
    header = ["#pragma once", "namespace generated {", PRELUDE]
    cases = []
    for seed, recipe in enumerate(RECIPES):
        maker = RuleMaker(random.Random(seed), recipe.features, recipe.operators)
        made = make_rules(recipe, maker)
        rules = [rule for rule, _ in made]
        variants = [variant for rule in rules for variant in variants_of(rule)]
        # Each in a list of its own, because rules may shadow each other only across lists.
        spelt = [spell_rule(rule) for rule in rules] + (
            SIMPLIFIERS if recipe.features == FEATURES else []
        )
        lists = ",\n".join(f"    graft::rules({text})" for text in spelt)
        header.append(f"inline constexpr auto {recipe.name} = graft::rules(\n{lists});")
        fired = set()
        for _ in range(recipe.terms):
            term = maker.instance(maker.rng.choice(variants).pattern, {}, recipe.looks_through)
            name, result = first_that_applies(variants, term, recipe.looks_through)
            fired.add(name)
            cases.append("\t".join([recipe.name, term.text(marks=True), name, result]))
        idle = set(recipe.features).difference(*(used for rule, used in made if rule.name in fired))
        if idle and not recipe.looks_through:
            sys.exit(f"in {recipe.name}, no rule with {idle} fired")
    with open(rules_path, "w", encoding="utf-8") as out:
        out.write("\n".join([*header, "}  // namespace generated\n"]))
    with open(cases_path, "w", encoding="utf-8") as out:
        out.write("\n".join(cases) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
