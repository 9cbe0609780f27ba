import flax.linen as nn
import jax
import jax.numpy as jnp
import networkx as nx
import numpy as np
import optax
import pytest

import cem_jax
from cem_jax import backend, clock, noise
from cem_jax.api import make_plans
from cem_jax.engine import policy as policies
from cem_jax.engine.cem import CrossEntropy
from cem_jax.engine.networks import Networks
from cem_jax.engine.tuning import ACCELERATOR, NETWORKS
from cem_jax.history import History
from cem_jax.options import LoopOptions


class Wrapped(policies.Policy):
    """The same network, but run the plain way, on whole observations."""


@pytest.mark.parametrize(("symbols", "hidden"), [(2, (8, 4)), (3, (8,)), (7, (8, 4, 3))])
def test_the_running_sum_is_the_plain_network(symbols, hidden):
    fast, plain = policies.Policy(hidden, symbols), Wrapped(hidden, symbols)
    uniforms = np.random.default_rng(0).random((11, 50), np.float32)

    @jax.jit
    def run():
        weights = fast.init(jax.random.key(0), jnp.zeros((1, 11 * symbols)))
        weights = jax.tree.map(lambda w: 3 * w + 0.05, weights)
        words = [policies.sample(p, weights, uniforms, 0.1, 9, symbols) for p in (fast, plain)]
        arguments = weights, words[0], 9, symbols
        return words, [
            (policies.loss(p, *arguments), policies.gradient(p, *arguments)) for p in (fast, plain)
        ]

    with jax.default_matmul_precision("highest"):
        words, losses = run()
    assert (words[0] == words[1]).all() and len(np.unique(words[0])) > 1
    for ours, expected in zip(*map(jax.tree.leaves, losses)):
        np.testing.assert_allclose(ours, expected, atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize("logits", [[2.0], [1.0, -1.0]])
def test_symbols_follow_the_softmax_mixed_with_random_actions(logits):
    symbols, uniforms = len(logits) + 1, (jnp.arange(10_000)[None] + 0.5) / 10_000
    drawn = policies._drawer(uniforms, 0.3, symbols)(jnp.array(logits)[:, None], 0)
    chances = np.exp([0, *logits]) / np.exp([0, *logits]).sum()
    np.testing.assert_allclose(np.bincount(drawn) / 10_000, 0.7 * chances + 0.3 / symbols, atol=1e-3)


def test_noise_is_uniform_and_independent():
    keys = noise.model_keys(0, 2)
    assert (keys == noise.model_keys(0, 5)[:2]).all()
    variants = [
        (keys[0], 0),
        (keys[1], 0),
        (keys[0], 1),
        (noise.fold(keys[0], 1), 0),
        (noise.fold(keys[0], 2), 0),
    ]
    draws = np.array([noise.uniform(jnp.asarray(key), stream, (40_001,)) for key, stream in variants])
    assert draws.min() > 0 and draws.max() < 1
    assert np.abs(np.corrcoef([*draws[:, 1:], draws[0, :-1]]) - np.eye(6)).max() < 0.02
    assert np.abs(np.histogram(draws, 20, (0, 1))[0] / 10_000 - 1).max() < 0.04


def history(loop, generations):
    def step(state, _):
        state, info = loop.step(state)
        return state, (state.scores, state.randomness, info.scores)

    return jax.jit(lambda key: jax.lax.scan(step, loop.init(key), length=generations))(jax.random.key(0))


def test_the_network_learns_survivors_are_kept_and_randomness_grows_in_a_stall():
    loop = cem_jax.cross_entropy(maximize="edges", n=7, learning_rate=0.03)
    state, (survivors, randomness, samples) = jax.tree.map(np.asarray, history(loop, 260))
    assert samples[0].mean() < 13 and samples[-1].mean() > 20
    assert (np.diff(survivors, axis=0) >= 0).all() and survivors.shape[1] == 5
    stalled = np.arange(260 - (last := np.argmax(survivors[:, 0])))
    np.testing.assert_allclose(
        randomness[last:], np.minimum(0.005 * 1.1 ** (stalled // 10), 0.025), rtol=1e-4
    )
    assert loop.check(loop.decode(state.survivors[:, 0])).score == 21


def test_a_users_policy_and_optimiser():
    options = {
        "minimize": "edges",
        "n": 8,
        "target": 0,
        "method": "cem",
        "models": 2,
        "policy": nn.Sequential([nn.Dense(2)]),
        "quiet": True,
    }
    assert cem_jax.search(**options, optimizer=optax.sgd(5.0), generations=100).found


def test_a_large_batch_in_tiles_is_the_same_as_whole(tune):
    def stepped():
        loop = cem_jax.cross_entropy(avoid="K3,K4", n=7, batch_size=600, hidden=[4], optimizer=optax.sgd(1.0))
        state, info = jax.jit(lambda: loop.step(loop.init(jax.random.key(0))))()
        return jax.tree.leaves((state.weights, info))

    tiled = stepped()
    tune(NETWORKS, samples_at_once=600, elites_at_once=60)
    for ours, expected in zip(tiled, stepped()):
        np.testing.assert_allclose(ours, expected, atol=1e-5)


def test_a_step_is_ask_then_tell():
    loop = cem_jax.cross_entropy(maximize="edges", n=6, hidden=[4])

    @jax.jit
    def both(key):
        state = loop.init(key)
        words = loop.ask(state)
        return loop.step(state)[0], loop.tell(state, words, words.sum(0).astype(float))

    for ours, expected in zip(*map(jax.tree.leaves, both(jax.random.key(0)))):
        np.testing.assert_allclose(ours, expected, atol=1e-6)


SMALL = {"n": 6, "hidden": 4, "batch_size": 20, "learn_share": 0.25, "survive_share": 0.05}


def networks_for(models, **problem):
    options = LoopOptions(**problem, **SMALL)
    ((_, plan),) = make_plans(options)
    keys = noise.model_keys(0, models)
    return Networks(*plan.plain(plan.orders)[0], options.learning, keys, whole=plan.scale.whole)


@pytest.mark.parametrize("fused", [True, False])
def test_the_means_are_of_the_true_values_of_the_graphs_that_count(fused, monkeypatch):
    monkeypatch.setattr("cem_jax.engine.networks.fuses", lambda *_: fused)
    networks = networks_for(1, minimize="max_degree", connected=True)
    assert networks._whole
    ask, survivor = jax.jit(CrossEntropy.ask, static_argnums=0), []
    for _ in range(3):
        state = jax.tree.map(lambda array: array[0], networks._groups[0])
        words = np.asarray(ask(networks._method, state, 15), np.uint8)[:15]
        graphs = [nx.from_numpy_array(networks.space.graph(word)) for word in words.T]
        values = [max(dict(graph.degree).values()) for graph in graphs if nx.is_connected(graph)]
        elites = sorted(values + survivor)[:5]
        best, *means = -networks.step(1, np.inf).course[:, 0, 0]
        assert len(values) < 20 and np.floor(best) == elites[0]
        np.testing.assert_allclose(means, [np.mean(elites), np.mean(values)], atol=1e-3)
        survivor = elites[:1]


def test_the_figures_of_models_that_are_ahead_outlast_a_checkpoint(tune, monkeypatch):
    tune(NETWORKS, group=1)
    tune(ACCELERATOR, group_bytes=1)
    whole, parted, resumed = (networks_for(len(backend.host().devices) + 1, maximize="edges") for _ in "abc")
    with monkeypatch.context() as patch:
        patch.setattr(clock, "expired", lambda: True)
        assert parted.step(50, np.inf).course.shape[1] == 0
    resumed.load(parted.save())
    course = np.hstack([resumed.step(most, np.inf).course for most in (20, 50, 10)])
    np.testing.assert_equal(course, np.hstack([whole.step(most, np.inf).course for most in (50, 10)]))


def test_the_history_has_every_generation_whether_or_not_the_run_was_resumed(tmp_path):
    options = {"maximize": "edges", "method": "cem", "models": 2, "pictures": False, "quiet": True, **SMALL}
    whole = cem_jax.search(**options, generations=120).history
    assert whole.generations.tolist() == list(range(1, 121))
    assert (whole.scores >= whole.elites).all() and (whole.elites >= whole.means).all()
    assert whole.means[0].max() < 10 < whole.means[-1].min()
    cem_jax.search(**options, generations=37, out=tmp_path)
    resumed = cem_jax.search(**options, generations=120, out=tmp_path, resume=True).history
    np.testing.assert_equal(resumed.arrays(), whole.arrays())
    (file,) = tmp_path.glob("*/history.csv")
    np.testing.assert_allclose(History.from_csv(file.read_text()).means, whole.means)


def test_a_thinned_history_is_the_same_however_it_came():
    def gathered(turn):
        history = History.empty(100)
        for generations in np.arange(1, 1001).reshape(-1, turn):
            history.extend(History(generations, np.zeros((turn, 100))))
        return history.generations.tolist()

    assert gathered(1) == gathered(50) == gathered(1000) == [1, *range(16, 1000, 16), 1000]
