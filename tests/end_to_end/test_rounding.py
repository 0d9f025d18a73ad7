"""The exact modes, rebuilt from docs/rounding.md in rational arithmetic, against the program."""

from fractions import Fraction

import numpy as np
import pytest

BLOCK = 128


def rounded(exact, real, toward_zero=False):
    bits = np.finfo(real).nmant + 1
    if exact == 0:
        return real(0)
    exponent = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
    if abs(exact) >= Fraction(2) ** exponent:
        exponent += 1
    unit = Fraction(2) ** (exponent - bits)
    return real((int if toward_zero else round)(exact / unit) * unit)


def multiply_add(mode, real, a, b, c):
    if mode == "separate":
        return a * b + c
    product = Fraction(float(a)) * Fraction(float(b))
    if mode == "truncated":
        return rounded(product, real, toward_zero=True) + c
    return rounded(product + Fraction(float(c)), real)


def acceleration(mode, real, mass, position, i, softening):
    total = np.zeros(3, real)
    for first in range(0, len(mass), BLOCK):
        block = [real(0)] * 3
        for j in range(first, min(first + BLOCK, len(mass))):
            if j == i:
                continue
            d = position[j] - position[i]
            r2 = softening * softening
            for part in d:
                r2 = multiply_add(mode, real, part, part, r2)
            weight = mass[j] * (real(1) / (r2 * np.sqrt(r2)))
            block = [multiply_add(mode, real, d[k], weight, block[k]) for k in range(3)]
        total += np.array(block, real)
    return total


@pytest.mark.parametrize("mode", ["fused", "separate", "truncated"])
@pytest.mark.parametrize(("precision", "real"), [("single", np.float32), ("double", np.float64)])
def test_an_euler_step_has_the_documented_bits(orrery, tmp_path, mode, precision, real):
    random = np.random.default_rng(7)
    mass = random.uniform(0.5, 1.5, 300).astype(real)
    position = random.normal(size=(300, 3)).astype(real)
    table = np.column_stack([mass, position, np.zeros((300, 3))])
    np.savetxt(tmp_path / "in.txt", table, header="mass x y z vx vy vz")
    settings = ["--integrator", "euler", "--dt", 1, "--softening", 0.01, "--threads", 1]
    arithmetic = ["--precision", precision, "--rounding", mode]
    orrery("run", "in.txt", *settings, *arithmetic, "--steps", 1, "--final", "out.csv")
    velocity = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1)[:, 4:].astype(real)
    for i in (0, 127, 128, 299):
        assert list(velocity[i]) == list(acceleration(mode, real, mass, position, i, real(0.01)))
