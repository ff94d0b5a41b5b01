"""The experiments against an independent run. Each entry is a mean and its standard error, which
is that of 200 trials."""

import numpy as np
import omp_vs_lars
import penalty_sweep
import pytest

# By penalty: the error, the residual's energy over the noise's, and the non-zeros.
SWEEP = {
    0.01: [(0.364, 0.004), (0.017, 0.001), (91.1, 0.2)],
    0.02: [(0.319, 0.003), (0.057, 0.001), (83.0, 0.3)],
    0.05: [(0.238, 0.003), (0.227, 0.002), (61.8, 0.3)],
    0.10: [(0.180, 0.003), (0.523, 0.004), (36.4, 0.3)],
    0.15: [(0.164, 0.003), (0.775, 0.006), (21.2, 0.3)],
    0.20: [(0.171, 0.003), (0.981, 0.007), (12.5, 0.2)],
    0.30: [(0.219, 0.003), (1.306, 0.010), (5.7, 0.1)],
    0.50: [(0.349, 0.004), (1.996, 0.013), (4.05, 0.02)],
    1.00: [(0.676, 0.006), (4.957, 0.030), (3.61, 0.04)],
}
PENALTIES = {"best lambda": (0.156, 0.002), "discrepancy principle": (0.210, 0.002)}
ERRORS = {
    "best lambda": (0.161, 0.003),
    "discrepancy principle": (0.177, 0.003),
    "OMP": (0.100, 0.004),
    "true support": (0.062, 0.002),
}

# By count of non-zeros: omp_vs_lars.MEASURES.
COMPARISON = {
    1: [(0.126, 0.008), (0.182, 0.006), (0.219, 0.020), (0.506, 0.025), (0.203, 0.009)],
    2: [(0.108, 0.006), (0.173, 0.005), (0.156, 0.014), (0.561, 0.017), (0.185, 0.005)],
    3: [(0.093, 0.004), (0.169, 0.004), (0.102, 0.011), (0.551, 0.013), (0.171, 0.005)],
    4: [(0.089, 0.005), (0.175, 0.004), (0.075, 0.009), (0.535, 0.010), (0.164, 0.004)],
    5: [(0.107, 0.011), (0.193, 0.005), (0.087, 0.011), (0.526, 0.009), (0.167, 0.004)],
    6: [(0.162, 0.018), (0.217, 0.007), (0.138, 0.015), (0.520, 0.008), (0.179, 0.006)],
    7: [(0.220, 0.022), (0.234, 0.008), (0.185, 0.017), (0.511, 0.007), (0.188, 0.007)],
    8: [(0.316, 0.026), (0.262, 0.010), (0.255, 0.019), (0.503, 0.007), (0.206, 0.009)],
    9: [(0.422, 0.029), (0.297, 0.011), (0.319, 0.019), (0.499, 0.007), (0.238, 0.012)],
    10: [(0.573, 0.029), (0.348, 0.013), (0.404, 0.018), (0.500, 0.007), (0.286, 0.014)],
    11: [(0.694, 0.028), (0.388, 0.014), (0.458, 0.016), (0.496, 0.007), (0.327, 0.016)],
    12: [(0.794, 0.024), (0.455, 0.015), (0.498, 0.013), (0.499, 0.007), (0.407, 0.018)],
    13: [(0.859, 0.021), (0.505, 0.014), (0.509, 0.012), (0.495, 0.006), (0.466, 0.018)],
    14: [(0.918, 0.019), (0.541, 0.014), (0.523, 0.010), (0.485, 0.006), (0.518, 0.018)],
    15: [(0.964, 0.017), (0.595, 0.013), (0.525, 0.009), (0.482, 0.006), (0.581, 0.017)],
}


def near(mean, standard_error):
    return pytest.approx(mean, abs=4 * standard_error)


def means(measures, column):
    return [values[:, column].mean() for values in measures.values()]


@pytest.fixture(scope="module")
def sweep():
    return penalty_sweep.experiment()


@pytest.fixture(scope="module")
def comparison():
    return omp_vs_lars.experiment()


@pytest.mark.parametrize("penalty", SWEEP)
def test_sweep(sweep, penalty):
    column = list(penalty_sweep.PENALTIES).index(penalty)
    assert means(sweep.sweep, column) == [near(*entry) for entry in SWEEP[penalty]]


@pytest.mark.parametrize("rule", PENALTIES)
def test_chosen_penalty(sweep, rule):
    assert sweep.penalties[rule].mean() == near(*PENALTIES[rule])


@pytest.mark.parametrize("estimate", ERRORS)
def test_error(sweep, estimate):
    assert sweep.errors[estimate].mean() == near(*ERRORS[estimate])


def test_irls_reaches_the_minimum_at_the_same_penalty():
    trial = penalty_sweep.draw(100, 200, 4, np.random.default_rng(0))
    objectives = penalty_sweep.irls_objectives(trial, 0.15)
    least = penalty_sweep.least_objective(trial, 0.15)
    assert objectives[0] > 1.1 * least
    assert objectives[-1] == pytest.approx(least, rel=1e-4)


@pytest.mark.parametrize("nonzeros", COMPARISON)
def test_omp_against_lars(comparison, nonzeros):
    column = omp_vs_lars.COUNTS.index(nonzeros)
    assert means(comparison, column) == [near(*entry) for entry in COMPARISON[nonzeros]]
