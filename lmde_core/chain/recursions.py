"""The forward-backward algorithm on one batch of lanes, in scaled probabilities.

Kernels take `states`, a tuple whose length is the number of states. numba compiles once for each
length, which lets LLVM unroll every loop over states.
"""

import math

from lmde_core.arrays import Floats, Integers
from lmde_core.chain.lanes import (
    LANES,
    exp,
    exponent,
    load,
    registers,
    rescaler,
    splat,
    store,
    total,
    where_equal,
    where_greater,
)
from lmde_core.optimise.compiled import kernel

# A score further than this below the best one counts as this far below. No product of a transition
# and an emission then underflows, and no partition function is zero.
SCORE_FLOOR = -300.0


@kernel
def exponentiate(states: tuple[int, ...], scores: Floats, shifts: Floats) -> None:
    """Turn (steps, states, LANES) scores into exp(score - shift), with shift the step's best."""
    size = len(states)
    floor = splat(SCORE_FLOOR)
    for step in range(len(scores)):
        best = load(scores, step * size)
        for state in range(1, size):
            score = load(scores, step * size + state)
            best = where_greater(score, best, score, best)
        store(shifts, step, best)
        for state in range(size):
            gap = load(scores, step * size + state) - best
            store(scores, step * size + state, exp(where_greater(floor, gap, floor, gap)))


@kernel
def forward(
    states: tuple[int, ...],
    transitions: Floats,
    emissions: Floats,
    linked: Integers,
    alphas: Floats,
    scales: Floats,
) -> float:
    """Fill `alphas` and `scales`, and return the log of the batch's partition function.

        alpha[t, j] = scale[t] * emission[t, j] * sum_i alpha[t - 1, i] * transition[i, j]

    Where a sequence starts every transition counts as 1, so the partition functions of a lane's
    sequences multiply. scale[t] is the power of two that brings sum_j alpha[t, j] into [1, 2).
    """
    size = len(states)
    zero = splat(0.0)
    before, now = registers(states, (0,)), registers(states, (0,))
    for state in range(size):
        store(before, state, zero)
    mass, doublings = splat(1.0), zero
    for step in range(len(linked)):
        link = load(linked, step)
        new_mass = zero
        for target in range(size):
            reach = load(before, 0) * splat(transitions[0, target])
            for source in range(1, size):
                reach = reach + load(before, source) * splat(transitions[source, target])
            alpha = where_equal(link, zero, mass, reach) * load(emissions, step * size + target)
            store(now, target, alpha)
            new_mass = new_mass + alpha if target else alpha
        scale = rescaler(new_mass)
        doublings = doublings + exponent(new_mass)
        mass = new_mass * scale
        store(scales, step, scale)
        for state in range(size):
            alpha = load(now, state) * scale
            store(before, state, alpha)
            store(alphas, step * size + state, alpha)
    store(now, 0, mass)
    log_partition = total(doublings) * math.log(2.0)
    for lane in range(LANES):
        log_partition += math.log(now[lane])
    return log_partition


@kernel
def backward(
    states: tuple[int, ...],
    transitions: Floats,
    emissions: Floats,
    linked: Integers,
    alphas: Floats,
    scales: Floats,
    pair_counts: Floats,
) -> None:
    """Turn `alphas` into state marginals, and add each state pair's expected count.

    arriving[t, j] = scale[t] * emission[t, j] * beta[t, j]
    beta[t - 1, i] = sum_j transition[i, j] * arriving[t, j]
    P(state[t] = j) = alpha[t, j] * beta[t, j]
    P(state[t - 1] = i, state[t] = j) = alpha[t - 1, i] * transition[i, j] * arriving[t, j]
    """
    size, last = len(states), len(linked) - 1
    zero = splat(0.0)
    betas, arriving = registers(states, (0,)), registers(states, (0,))
    pairs = registers(states, states)
    mass = zero
    for state in range(size):
        mass = mass + load(alphas, last * size + state)
    for state in range(size):
        store(betas, state, splat(1.0) / mass)
    for pair in range(size * size):
        store(pairs, pair, zero)
    for step in range(last, -1, -1):
        scale, link = load(scales, step), load(linked, step)
        mass = zero
        for state in range(size):
            slot, beta = step * size + state, load(betas, state)
            store(alphas, slot, load(alphas, slot) * beta)
            value = load(emissions, slot) * scale * beta
            store(arriving, state, value)
            mass = mass + value if state else value
        for source in range(size):
            alpha = load(alphas, max(step - 1, 0) * size + source) * link
            beta = zero
            for target in range(size):
                pair, value = source * size + target, load(arriving, target)
                store(pairs, pair, load(pairs, pair) + alpha * value)
                beta = beta + splat(transitions[source, target]) * value
            store(betas, source, where_equal(link, zero, mass, beta))
    for source in range(size):
        for target in range(size):
            expected = total(load(pairs, source * size + target))
            pair_counts[source, target] += expected * transitions[source, target]


@kernel
def keep_labelled(
    states: tuple[int, ...], hidden_states: int, labels: Integers, emissions: Floats
) -> None:
    """Zero the emissions of every state that does not belong to its frame's label."""
    size = len(states)
    owners = registers(states, (0,))
    for state in range(size):
        store(owners, state, splat(state // hidden_states))
    for step in range(len(labels)):
        label = load(labels, step)
        for state in range(size):
            slot = step * size + state
            kept = where_equal(label, load(owners, state), load(emissions, slot), splat(0.0))
            store(emissions, slot, kept)
