from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import multivariate_normal, norm

from orangecontrib.fca.core.completion import fitting as completion
from orangecontrib.fca.core.completion import latent
from orangecontrib.fca.core.completion.coding import Feature
from orangecontrib.fca.core.completion.em import EMTrainer
from orangecontrib.fca.core.completion.errors import assess, held_out_cells
from orangecontrib.fca.core.completion.fitting import Settings, fit_completion
from orangecontrib.fca.core.completion.latent import LatentModel, unpack
from orangecontrib.fca.core.completion.sgd import SGDTrainer, descend

seeds = st.integers(0, 10**6)


def carry_on():
    pass


def random_problem(seed, n_rows=None):
    rng = np.random.default_rng(seed)
    widths = rng.integers(1, 4, rng.integers(1, 7))
    n_rows, n_factors, n_groups = n_rows or rng.integers(1, 40), *rng.integers(1, (20, 4))
    cells = np.column_stack(
        [rng.integers(0, w, n_rows) if w > 1 else rng.normal(size=n_rows) for w in widths]
    ).astype(float)
    cells[rng.random(cells.shape) < rng.random((n_rows, 1))] = np.nan
    roots, n_columns = rng.normal(size=(n_groups, n_factors, n_factors)), widths.sum()
    model = LatentModel(
        np.cumsum([0, *widths]),
        rng.normal(size=(n_columns, n_factors)) / n_factors,
        rng.normal(size=n_columns),
        rng.uniform(0.5, 3, n_columns),
        rng.dirichlet(np.ones(n_groups)),
        rng.normal(size=(n_groups, n_factors)),
        roots @ roots.transpose(0, 2, 1) + np.eye(n_factors),
    )
    return cells, model


def spelled_out(row, starts):
    parts = [
        [cell] * width if width == 1 or np.isnan(cell) else np.eye(width)[int(cell)]
        for cell, width in zip(row, np.diff(starts), strict=True)
    ]
    return np.concatenate(parts)


def moments_by_definition(values, model):
    """Condition each group's joint Gaussian of factors and cells on the known cells."""
    known = ~np.isnan(values)
    loadings, logs, moments = model.column_factors[known], np.log(model.group_shares), []
    for group, mean in enumerate(model.group_means):
        covariance = model.group_covariances[group]
        if known.any():
            offset = values[known] - model.bias[known] - loadings @ mean
            joint = loadings @ covariance @ loadings.T + np.diag(1 / model.precision[known])
            gain = covariance @ loadings.T @ np.linalg.inv(joint)
            logs[group] += multivariate_normal(cov=joint).logpdf(offset)
            mean, covariance = mean + gain @ offset, covariance - gain @ loadings @ covariance
        moments.append(np.outer([*mean, 1], [*mean, 1]) + np.pad(covariance, (0, 1)))
    return softmax(logs)[:, None, None] * moments


@given(seeds)
def test_posterior_agrees_with_gaussian_conditioning(seed):
    cells, model = random_problem(seed)
    values = np.array([spelled_out(row, model.starts) for row in cells])
    by_group = np.array([moments_by_definition(row, model) for row in values])
    by_row, size = by_group.sum(1), by_group.shape[-1]
    factors, sums = model.infer(cells, carry_on)
    of_features = unpack(sums.of_features[:-1] + sums.of_features[-1], size)
    for found, expected in (
        (factors, by_row[:, -1, :-1]),
        (unpack(sums.of_groups, size), by_group.sum(0)),
        (of_features, np.einsum("rf,rij->fij", ~np.isnan(cells), by_row)),
        (sums.with_columns, np.nan_to_num(values).T @ by_row[:, -1]),
    ):
        np.testing.assert_allclose(found, expected, atol=1e-7)


@given(seeds)
def test_estimates_and_errors_come_from_the_product(seed):
    cells, model = random_problem(seed)
    factors = model.row_factors(cells, carry_on)
    product = factors @ model.column_factors.T + model.bias
    rows, features = np.nonzero(~np.isnan(cells))
    estimates = model.estimate(factors, rows, features, carry_on)
    errors = model.squared_errors(factors, rows, features, cells[rows, features], carry_on)
    for row, feature, estimate, error in zip(rows, features, estimates, errors, strict=True):
        own = slice(*model.starts[feature : feature + 2])
        block, truth = product[row, own], spelled_out(cells[row], model.starts)[own]
        assert estimate == pytest.approx(block.argmax() if len(block) > 1 else block[0])
        block = block.clip(0, 1) if len(block) > 1 else block
        assert error == pytest.approx(((block - truth) ** 2).sum())


def test_parts_and_batches_change_nothing(monkeypatch):
    cells, model = random_problem(3, n_rows=300)
    factors, sums = model.infer(cells, carry_on)
    monkeypatch.setattr(latent, "_ROWS_PER_PART", 70)
    monkeypatch.setattr(latent, "_WORK_PER_CALL", 1)
    in_parts, sums_of_parts = model.infer(cells, carry_on)
    np.testing.assert_array_equal(in_parts, factors)
    for found, expected in zip(sums_of_parts, sums, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-8)


@given(seeds)
def test_descent_follows_the_papers_update(seed):
    rng = np.random.default_rng(seed)
    matrix, known = rng.normal(size=(5, 4)), rng.permutation(20)[:14]
    w, h = rng.normal(size=(5, 3)), rng.normal(size=(4, 3))
    found_w, found_h = w.copy(), h.copy()
    descend(known, matrix.ravel()[known], found_w, found_h, 0.01, 0.1)
    for i, j in zip(*np.unravel_index(known, matrix.shape), strict=True):
        e = matrix[i, j] - w[i] @ h[j]
        w[i], h[j] = w[i] + 0.02 * (e * h[j] - 0.1 * w[i]), h[j] + 0.02 * (e * w[i] - 0.1 * h[j])
    np.testing.assert_allclose(found_w, w)
    np.testing.assert_allclose(found_h, h)


def planted(n_rows=200, n_columns=15, rank=3):
    rng = np.random.default_rng(1)
    truth = rng.normal(size=(n_rows, rank)) @ rng.normal(size=(rank, n_columns))
    return truth, np.where(rng.random(truth.shape) < 0.2, np.nan, truth)


def test_a_rows_descent_is_at_rest_at_its_factors():
    cells = planted()[1]
    trainer = SGDTrainer(cells, 3, 0.02, 0.1, seed=0)
    for _ in range(10):
        trainer.advance(carry_on)
    w, h = trainer.row_factors(carry_on), trainer.model.column_factors
    steps = np.nan_to_num(cells - w @ h.T) @ h - 0.1 * w * (~np.isnan(cells)).sum(1)[:, None]
    np.testing.assert_allclose(steps, 0, atol=1e-5)


def test_each_pass_raises_the_likelihood():
    truth, cells = planted(60, 6, 2)
    cells += np.random.default_rng(0).normal(0, 0.5, truth.shape)
    trainer, likelihoods = EMTrainer(cells, np.arange(7), 2, 1, 0.0, 0, carry_on), []
    for _ in range(6):
        trainer.advance(carry_on)
        model = trainer.model
        joint = model.column_factors @ model.column_factors.T + np.diag(1 / model.precision)
        likelihoods.append(
            sum(
                multivariate_normal(model.bias[known], joint[known][:, known]).logpdf(row[known])
                for row, known in zip(cells, ~np.isnan(cells), strict=True)
            )
        )
    assert (np.diff(likelihoods) > 0).all()


@pytest.mark.parametrize(
    "settings",
    [Settings("posterior", 3, 0.01, 20), Settings("paper", 3, 0.001, 100, learning_rate=0.01)],
)
def test_recovers_a_planted_matrix(settings):
    truth, cells = planted()
    fitted, _ = fit_completion(cells, [Feature()] * 15, settings)
    errors = (fitted.complete(cells) - truth)[np.isnan(cells)]
    assert np.median(np.abs(errors)) < 0.01


def test_groups_follow_a_curve():
    x = np.random.default_rng(0).uniform(-2, 2, 600)
    cells = np.column_stack([x, np.where(np.arange(600) < 100, np.nan, x**2)])

    def error(groups):
        fitted, _ = fit_completion(cells, [Feature()] * 2, Settings("posterior", 2, 1, 20, groups))
        fitted = replace(fitted, predictor=replace(fitted.predictor, neighbours=None))
        return np.abs(fitted.complete(cells)[:100, 1] - x[:100] ** 2).mean()

    assert error(8) < error(1) / 4


def test_a_large_matrix_is_finished_on_all_its_rows(monkeypatch):
    monkeypatch.setattr(completion, "LARGE_SAMPLE", (1, 40))
    truth, cells = planted(1000)
    cells[:-10, 0] = np.nan  # a sample would hardly see this column
    cells[-10:, 0] = truth[-10:, 0]
    fitted, _ = fit_completion(cells, [Feature()] * 15, Settings("posterior", 3, 0.01, 10))
    assert np.median(np.abs(fitted.complete(cells) - truth)[:-10, 0]) < 0.1


def test_assessment_is_the_error_of_a_fit_without_the_held_out_cells():
    matrix = planted()[1]
    matrix[:, 0] = np.where(np.isnan(matrix[:, 0]), np.nan, matrix[:, 0] > 0.5)
    features = [Feature(np.arange(2.0))] + [Feature()] * 14
    settings = Settings("posterior", 2, 1.0, 5)
    held_out = held_out_cells(~np.isnan(matrix), 0)
    training = np.where(held_out, np.nan, matrix)
    filled = fit_completion(training, features, settings)[0].complete(training)
    simple = np.append(0, np.nanmean(training, 0)[1:])
    found = assess(matrix, features, held_out, settings)
    for errors, estimates in ((found.errors, filled), (found.baseline_errors, simple)):
        squares = np.nanmean(np.where(held_out, (estimates - matrix) ** 2, np.nan), 0)
        np.testing.assert_allclose(errors, [squares[0], *np.sqrt(squares[1:])])
    assert found.passes.tolist() == [1, 2, 3, 4, 5]
    assert found.training_curve[-2] < found.held_out_curve[-2] < 1 and found.relative_error < 1
    assert assess(matrix, features, held_out, replace(settings, passes=100)).passes[-1] == 100


@given(seeds)
def test_quantiles_invert_the_mixture_of_conditional_gaussians(seed):
    cells, model = random_problem(seed)
    wanted = np.isnan(cells) & (np.diff(model.starts) == 1)
    levels = np.random.default_rng(seed).uniform(0.01, 0.99, (wanted.sum(), 2))
    found = model.quantiles(cells, wanted, levels, carry_on)
    for row, feature, points, own in zip(*np.nonzero(wanted), found, levels, strict=True):
        column, below = model.starts[feature], 0
        weights = np.append(model.column_factors[column], model.bias[column])
        for moments in moments_by_definition(spelled_out(cells[row], model.starts), model):
            if (share := moments[-1, -1]) > 1e-12:
                mean = moments[-1] @ weights / share
                variance = weights @ moments @ weights / share - mean**2
                deviation = np.sqrt(variance + 1 / model.precision[column])
                below += share * norm.cdf(points, mean, deviation)
        np.testing.assert_allclose(below, own, atol=1e-3)
