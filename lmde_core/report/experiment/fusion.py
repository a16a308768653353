"""The weights and transitions with which the experts are mixed."""

from lmde_core.report import figures
from lmde_core.report.sections import Exhibit, Section
from lmde_core.study.results import FusionWeights


def state_title(state: str) -> str:
    """Results name a hidden state by its label and its number, as in "none 2"."""
    label, _, number = state.rpartition(" ")
    return f"{'no backchannel' if label == 'none' else label}, state {number}"


def fusion_section(fusion: FusionWeights, whose: str) -> Section:
    states = [*map(state_title, fusion.states)]
    weights = figures.heat_map(fusion.weights, fusion.inputs, states, "Hidden state", "Expert")
    mixing = Exhibit("mixing-weights", "Mixing weights", weights)
    if not fusion.transitions:
        weights["layout"]["height"] = 140 + 22 * len(fusion.inputs)
        hint = f"How strongly each expert’s output, and its means, draw {whose} into each state."
        return Section("How the experts are mixed", hint, [mixing])
    moves = figures.heat_map(fusion.transitions, states, states, "To", "From")
    return Section(
        "How the experts are mixed",
        f"First: how strongly each expert’s output draws {whose} into each hidden state. Then: its "
        "scores for moving between states; a high diagonal makes a state last.",
        [
            mixing,
            Exhibit("transitions", "Transitions", moves),
        ],
        side_by_side=True,
    )
