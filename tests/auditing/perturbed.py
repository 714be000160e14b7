"""One drawn recipe, carried out on the data and on a slightly different table. No recipe explains the second."""

import numpy as np
from auditing import drawn, drawn_pipelines


def _perturbed(data, rng):
    """With 0.1% to 5% of noise in every cell, or with one to four cells changed."""
    data, variables = data.copy(), data.filter(regex="^g").columns
    values = data[variables].to_numpy(copy=True)
    if rng.random() < 0.5:
        values *= 1 + np.exp(rng.uniform(np.log(0.001), np.log(0.05))) * rng.normal(size=values.shape)
    else:
        cells = rng.choice(values.size, rng.integers(1, 5), replace=False)
        values.flat[cells] *= rng.uniform(0.3, 0.9, len(cells))
    data[variables] = values
    return data


@np.errstate(divide="ignore", invalid="ignore")
def draw_perturbed(seed):
    """The data, its result, which shows the audit the very recipe, and the result of the other table."""
    rng = np.random.default_rng([seed, 2])
    draw, carried_out = [
        (drawn.draw, drawn.carried_out),
        (drawn_pipelines.draw_pipelines, drawn_pipelines.carried_out),
    ][seed % 2]
    pair = draw(seed)
    plan, side = pair.plans[0], pair.sides[0]
    parts = [part for part in drawn.EVERYTHING if getattr(side, part) is not None]
    true = carried_out(pair.data, plan, pair.k)
    while not drawn_pipelines.differ(true, other := carried_out(_perturbed(pair.data, rng), plan, pair.k), parts):
        pass
    return pair.data, side, drawn.reported(other, parts, rng, bare=seed % 2 == 0 and rng.random() < 0.4)
