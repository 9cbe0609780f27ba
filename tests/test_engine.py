"""Each walk and the scheduler, on their own."""

import math
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import cem_jax
from cem_jax import noise, threads
from cem_jax.api import make_plans
from cem_jax.engine.protocols import Patience
from cem_jax.engine.scheduler import Scheduler
from cem_jax.engine.tuning import FUSING, RESTARTS
from cem_jax.engine.walkers import Walkers
from cem_jax.options import SweepOptions

KEYS = noise.model_keys(0, 2)


def planned(**options):
    options = SweepOptions(**{"models": 2, **options})
    return make_plans(options)[0][1], options


def first_family(patience=0.0, **options):
    plan, _ = planned(symmetry="none", **options)
    return plan.families(plan.orders, np.random.default_rng(0), Patience(patience))[0]


def walked(family, work, goal=math.inf, hurry=False):
    space, rng = next(family.spaces), np.random.default_rng(0)
    models = [family.walk.init(space, rng) for _ in KEYS]
    return models, family.walk.step(models, KEYS, work, goal, hurry)


def best_graphs(walkers):
    return [nx.from_numpy_array(walkers.space.graph(word)) for word in walkers.positions.best_words.T]


@pytest.mark.parametrize("patience", [math.inf, 0], ids=["stepwise", "fused"])
def test_annealing_climbs_and_reports_true_scores(patience):
    models, spent = walked(
        first_family(patience, maximize="wiener", connected=True, n=7, space="graphs"), 3e7
    )
    for walkers, evaluations in zip(models, spent.evaluations):
        assert walkers.positions.best.tolist() == [nx.wiener_index(graph) for graph in best_graphs(walkers)]
        assert walkers.positions.best.max() == nx.wiener_index(nx.path_graph(7)) and evaluations > 1000


def test_annealing_keeps_the_first_word_at_the_goal_and_hurries_only_if_told():
    options = {"patience": math.inf, "maximize": "wiener", "n": 7, "space": "graphs"}
    (patient, all_steps), (_, few) = (
        walked(first_family(**options), 3e7, 45, hurry) for hurry in (False, True)
    )
    assert few.evaluations[0] < all_steps.evaluations[0] / 10
    assert np.median(patient[0].positions.best) in range(45, 56)


def test_where_a_fused_turn_is_parted_changes_nothing(tune):
    tune(FUSING, shortest_turn=0)
    whole, _ = walked(first_family(maximize="wiener", n=7, space="graphs"), 1e6)
    tune(FUSING, call_seconds=0)
    parted, _ = walked(first_family(maximize="wiener", n=7, space="graphs"), 1e6)
    np.testing.assert_equal(whole[1].positions, parted[1].positions)


def test_a_loop_is_compiled_only_once_stepping_has_wasted_enough(tune):
    tune(FUSING, patience=3e7)
    family = first_family(math.inf, maximize="wiener", n=7, space="graphs")
    models, _ = walked(family, 1e7)
    widths = [len(models[0])]
    for _ in range(2):
        family.walk.step(models, KEYS, 1e7, math.inf, False)
        widths.append(len(models[0]))
    assert widths[0] == widths[1] == FUSING.walkers < widths[2]


def test_who_restarts():
    space, rng = next(first_family(maximize="edges", n=5, space="graphs").spaces), np.random.default_rng(0)
    walkers = Walkers(space, np.zeros((space.length, 4), np.uint8), 1)
    walkers.moved(walkers.positions._replace(best=np.array([5.0, 9.0, 0.0, 1.0])), 1)
    spent, tight = np.eye(4, dtype=bool)[[1, 2]]

    def restarted(steps):
        walkers.moved(walkers.positions, steps)
        walkers.restart(spent & (steps == 0), tight, rng, lambda count: np.ones((space.length, count)))
        return np.flatnonzero(walkers.positions.best == -np.inf).tolist()

    assert restarted(0) == [1]
    assert restarted(RESTARTS.patience + 1) == [1, 3]  # the impatient one
    assert restarted(RESTARTS.at_equality) == [1, 2, 3]
    assert restarted(RESTARTS.patience * space.length) == [0, 1, 2, 3]


@pytest.mark.parametrize(("comparable", "turns"), [(False, 150), (True, 200)])
def test_the_leading_family_gets_more_work_only_where_scores_compare(comparable, turns):
    family = first_family(maximize="edges", n=9, space="graphs")
    space = next(family.spaces)
    scheduler = Scheduler([replace(family, spaces=iter([space])) for _ in range(2)], comparable)
    leader, other = scheduler.next(2, 1.0)
    leader.best, other.best = 2.0, 1.0
    assert sum(scheduler.next(1, 1.0) == [leader] for _ in range(300)) == pytest.approx(turns, abs=2)


@pytest.mark.parametrize("work", [1e6, 1e10], ids=["a fast score", "a slow one"])
def test_every_order_and_space_gets_a_turn_early(work):
    plan, _ = planned(claim=cem_jax.Function(len, "numpy"), n="5-18")
    scheduler = Scheduler(plan.families(plan.orders, np.random.default_rng(0), Patience(0)), False)
    tried = {trial.space.name for _ in range(50) for trial in scheduler.next(8, work)}
    assert {f"{kind} n={n}" for kind in ("graphs", "trees") for n in range(5, 19)} <= tried


def test_a_shared_out_task_s_own_error_is_raised():
    assert threads.share_out([lambda k=k: k * k for k in range(5)], 2) == [0, 1, 4, 9, 16]
    with pytest.raises(IndexError, match="empty list"):
        threads.share_out([list().pop], 2)
