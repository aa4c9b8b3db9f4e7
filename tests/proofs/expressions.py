"""Generates random well-shaped expressions, and evaluates normal forms exactly."""

from fractions import Fraction
from functools import reduce
from math import prod
from operator import add, matmul

from mlr_teach.proofs.derivation.terms import build_zero
from mlr_teach.proofs.numeric.rational_matrix import RationalMatrix
from mlr_teach.proofs.symbolic.algebra import TRACE_PREFIX

# A shape is two characters, for rows and columns: n, k (p + 1), r (p + 1 - q), q or 1.
BASE_LEAVES = {
    "nn": ["H", "M", "J", "I_n", "(I - J/n)", "(H - J/n)"],
    "nk": ["X"],
    "kk": ["(X'X)^-1", "(X'X)"],
    "n1": ["y", "e", "one", "yhat", "eps"],
    "k1": ["b", "c", "betahat", "beta"],
    "11": ["n", "p", "2", "ybar", "SSE", "SSR", "SST", "sigma2"],
}
LEAVES_BY_ASSUMPTION = {
    "intercept": {},
    "intercept0": {"nn": ["H0", "M0"], "nr": ["X0"]},
    "nested": {"nn": ["H0", "M0", "(H - H0)"], "nr": ["X0"], "rr": ["(X0'X0)^-1"], "11": ["q"]},
    "split": {"nn": ["H1", "M2"], "nr": ["X1"], "nq": ["X2"], "q1": ["betahat2"], "kq": ["S2"]},
    "rival": {"kn": ["D", "L"], "k1": ["betatilde"]},
    "recoding": {"kk": ["A", "A^-1"], "nn": ["H_Z"], "k1": ["gammahat"]},
    "null": {"qk": ["C"], "q1": ["d"], "k1": ["betahat_R"]},
    "deletion": {"n1": ["u"], "k1": ["x_i", "betahat_del"], "11": ["h_i", "e_i"]},
    "new": {"k1": ["x0"], "11": ["y0"]},
    "weighted_errors": {"nn": ["W", "H_W"], "k1": ["betahat_W"]},
    "unequal": {"nn": ["Omega"]},
    "qr": {"nk": ["Q"], "kk": ["R", "R^-1"]},
    "ridge": {"nn": ["H_ridge"], "k1": ["betahat_ridge"], "11": ["lambda"]},
}


def generate_expression(rng, assumption_name, shape, depth):
    """Return the text of a random expression of `shape`, with operators nested up to `depth`."""
    extra_leaves = LEAVES_BY_ASSUMPTION.get(assumption_name, {})
    leaves = {
        key: BASE_LEAVES.get(key, []) + extra_leaves.get(key, [])
        for key in BASE_LEAVES | extra_leaves
    }
    sizes = sorted({size for key in leaves for size in key})

    def generate_leaf(shape):
        rows, columns = shape
        transposes = [f"({leaf}')" for leaf in leaves.get(columns + rows, []) if rows != columns]
        if candidates := leaves.get(shape, []) + transposes:
            return rng.choice(candidates)
        inner_size = "k" if "qk" in leaves else "n"
        return f"({generate_leaf(rows + inner_size)} {generate_leaf(inner_size + columns)})"

    def generate_tree(shape, depth):
        if not depth:
            return generate_leaf(shape)
        rows, columns = shape
        selector, inner_size = rng.random(), rng.choice(sizes)
        if selector < 0.45:
            left = generate_tree(rows + inner_size, depth - 1)
            return f"({left} {generate_tree(inner_size + columns, rng.randrange(depth))})"
        if selector < 0.62:
            left = generate_tree(shape, depth - 1)
            return f"({left} {rng.choice('+-')} {generate_tree(shape, rng.randrange(depth))})"
        if selector < 0.68:
            return f"({generate_tree(columns + rows, depth - 1)}')"
        if selector < 0.76:
            return f"({generate_tree(shape, depth - 1)}{rng.choice('*/')}{generate_leaf('11')})"
        if selector < 0.84:
            return f"E({generate_tree(shape, depth - 1)})"
        if selector < 0.88:
            return f"Cov({generate_tree(rows + '1', depth - 1)}, {generate_leaf(columns + '1')})"
        if shape == "11":
            return f"tr({generate_tree(inner_size * 2, depth - 1)})"
        if rows == columns:
            return f"(2I + {generate_tree(shape, depth - 1)})^(-1)"
        return generate_leaf(shape)

    return generate_tree(shape, depth)


def evaluate_normal_form(normal_form, shape, normalizer, example):
    """Evaluate `normal_form` on `example`. An inverse letter is evaluated from its matrix."""
    algebra = normalizer.algebra
    values = {letter: example[name] for name, letter in normalizer.letter_by_name.items()}

    def evaluate_letter(letter):
        if letter not in values and algebra.transpose_word(letter) in values:
            return values[algebra.transpose_word(letter)].T
        if letter not in values:
            pair = next(pair for pair in algebra.inverse_pairs if pair.inverse.keys() == {letter})
            matrix = evaluate_sum(pair.matrix, (pair.size, pair.size))
            values[letter] = (matrix @ evaluate_scalar(pair.inverse[letter])).compute_inverse()
        return values[letter]

    def evaluate_word(word):
        return reduce(matmul, map(evaluate_letter, word))

    def evaluate_atom(atom):
        if atom in example.sizes:
            return Fraction(example.sizes[atom])
        return evaluate_word(atom.removeprefix(TRACE_PREFIX)).compute_trace().get_entry(0, 0)

    def evaluate_polynomial(terms):
        total = Fraction(0)
        for monomial, coefficient in terms:
            powers = (evaluate_atom(atom) ** exponent for atom, exponent in monomial)
            total += coefficient * prod(powers)
        return total

    def evaluate_scalar(scalar):
        value = evaluate_polynomial(scalar.numerator.items())
        for factor, multiplicity in scalar.denominator.items():
            value /= evaluate_polynomial(factor) ** multiplicity
        return RationalMatrix.from_rows([[value]])

    def evaluate_sum(terms, shape):
        identity = RationalMatrix.build_identity(shape[0].compute_value(example.sizes))
        summands = [
            evaluate_scalar(coefficient) @ (evaluate_word(word) if word else identity)
            for word, coefficient in terms.items()
        ]
        return reduce(add, summands, example.evaluate_node(build_zero(shape)))

    return evaluate_sum(normal_form, shape)
