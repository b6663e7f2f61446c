"""The statistics, against SciPy and against values worked out from their textbook formulas."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from host.study.statistics import difference, estimate, holm

# Student's sleep data: the hours that ten patients gained with each of two drugs.
FIRST_DRUG = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
SECOND_DRUG = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]


def compared(first, second, is_yes_no=False):
    return difference(dict(enumerate(first)), dict(enumerate(second)), is_yes_no)


@pytest.mark.parametrize("runs", [2, 3, 10])
def test_a_mean_has_students_interval(runs):
    values = FIRST_DRUG[:runs]
    found = estimate(values, False)
    assert (found.runs, found.mean) == (runs, approx(sum(values) / runs))
    assert found.interval == approx(tuple(stats.ttest_1samp(values, 0).confidence_interval(0.95)))


@pytest.mark.parametrize(("yeses", "runs"), [(0, 20), (1, 29), (81, 263), (20, 20)])
def test_a_share_has_wilsons_interval(yeses, runs):
    z = 1.959964
    centre, reach = yeses + z**2 / 2, z * math.sqrt(yeses * (runs - yeses) / runs + z**2 / 4)
    found = estimate([1.0] * yeses + [0.0] * (runs - yeses), True)
    assert found.mean == approx(yeses / runs)
    assert found.interval == approx(((centre - reach) / (runs + z**2), (centre + reach) / (runs + z**2)), abs=1e-6)


def test_too_few_runs_give_no_interval_and_no_comparison():
    assert estimate([], False) == estimate([], True) == (0, None, None)
    assert estimate([4.0], False) == (1, 4, None)
    assert difference({1: 1.0, 2: 2.0}, {2: 5.0, 3: 1.0}, False) is None


def test_the_sleep_data_give_the_known_paired_result():
    found = compared(FIRST_DRUG, SECOND_DRUG)
    assert (found.pairs, found.mean) == (10, approx(-1.58))
    assert found.interval == approx((-2.4598858, -0.7001142))
    assert found.p == approx(0.002833, abs=1e-6)


def test_hedges_g_is_cohens_d_without_its_bias():
    d = stats.ttest_ind(FIRST_DRUG, SECOND_DRUG).statistic * math.sqrt(2 / 10)
    exact_correction = math.gamma(9) / (math.sqrt(9) * math.gamma(8.5))  # for 18 degrees of freedom
    assert compared(FIRST_DRUG, SECOND_DRUG).effect == approx(d * exact_correction, rel=2e-4)


def test_runs_are_paired_by_seed_and_those_without_a_partner_are_left_out():
    first, second = dict(enumerate(FIRST_DRUG)), dict(reversed(list(enumerate(SECOND_DRUG))))
    assert difference({-1: 99.0} | first, {50: -99.0} | second, False) == compared(FIRST_DRUG, SECOND_DRUG)


def test_shares_get_mcnemars_exact_test_and_cohens_h():
    first, second = np.array([(1, 0)] * 8 + [(0, 1)] * 2 + [(1, 1)] * 7 + [(0, 0)] * 3, float).T
    found = compared(first, second, is_yes_no=True)
    assert (found.pairs, found.mean, found.interval) == (20, approx(0.75 - 0.45), None)
    assert found.p == approx(2 * (1 + 10 + 45) / 2**10)  # two or fewer of ten disagreements, either way
    assert found.effect == approx(2.094 - 1.471, abs=1e-3)  # twice the arcsine of the root, of 0.75 and of 0.45


def test_equal_gaps_get_a_sign_test_since_the_t_test_has_no_answer():
    assert compared([2, 3, 4, 5, 6], [1, 2, 3, 4, 5]).p == approx(2 / 2**5)
    assert compared([1, 2, 3], [1, 2, 3]) == (3, 0, (0, 0), 0, 1)


def test_only_two_constant_conditions_have_no_effect_size():
    assert compared([2, 2, 2], [1, 1, 1]).effect is None
    assert compared([2, 2, 2], [0, 1, 2]).effect == approx(0.8 * math.sqrt(2))


@pytest.mark.parametrize(
    ("ps", "adjusted"),
    [([0.01, 0.04, 0.03, 0.005], [0.03, 0.06, 0.06, 0.02]), ([0.7, 0.6], [1, 1]), ([0.2], [0.2]), ([], [])],
)
def test_holms_method_keeps_the_order_of_the_p_values_and_stays_within_one(ps, adjusted):
    assert holm(ps) == approx(adjusted)
