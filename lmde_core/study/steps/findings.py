"""The steps that estimate the effects of cues, and collect the findings."""

from typing import TYPE_CHECKING

from lmde_core.analysis.estimates import CueFindings, LagCurve
from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.errors import InputError
from lmde_core.interruption import checkpoint
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Key, Step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.findings import Findings, FindingsSetup
from lmde_core.study.steps.check_leaks import removal_notes
from lmde_core.study.training.extracted import ExtractedSessions
from lmde_core.study.training.observed import clock_of, common_cues

if TYPE_CHECKING:
    from lmde_core.analysis.effects import Cues, RateModels


class _OnCues(Step):
    extracts: tuple[Key, ...]
    speaker: SpeakerTiers
    groups: tuple[int, ...]  # each session's

    def _load(self, workspace: Workspace) -> tuple["RateModels", "Cues", int]:
        from lmde_core.analysis.effects import RateModels

        data = ExtractedSessions(self.extracts, workspace)
        if not any(len(onsets) for onsets in data.onsets):
            raise InputError(
                "No annotation on the target tier counts as a backchannel, so there is nothing to "
                "analyse. Check the target in the tier mapping."
            )
        clock = clock_of(data, self.groups)
        return RateModels(clock), *common_cues(data, clock, self.speaker)


class EstimateLags(_OnCues):
    """The lag curves of one share of the cues."""

    share: int
    shares: int

    def run(self, workspace: Workspace) -> Bundle:
        from lmde_core.analysis.effects import lag_curve

        models, cues, _ = self._load(workspace)
        tasks = [(cue, anchor) for cue in cues.values() for anchor in cue.anchors()]
        own, curves = tasks[self.share :: self.shares], []
        for done, (cue, anchor) in enumerate(own):
            checkpoint(done / len(own))
            curves.append(lag_curve(models, cue, anchor).model_dump())
        return Bundle({"curves": curves})


class CollectFindings(_OnCues):
    setup: FindingsSetup
    lags: tuple[Key, ...]
    description: Key

    def run(self, workspace: Workspace) -> Bundle:
        models, cues, rare = self._load(workspace)
        notes = (*self.setup.notes, *removal_notes(self.extracts, workspace))
        findings = Findings(
            setup=self.setup.model_copy(update={"notes": notes}),
            backchannels=len(models.clock.onsets),
            seconds=models.clock.session_seconds.sum(),
            cues=self._cue_findings(models, cues, rare, workspace),
            **workspace.load(self.description).facts,
        )
        return Bundle({"findings": findings.model_dump(mode="json")})

    def _cue_findings(
        self, models: "RateModels", cues: "Cues", rare: int, workspace: Workspace
    ) -> CueFindings:
        from lmde_core.analysis.combinations import candidates, combined
        from lmde_core.analysis.conditions import LISTENER, breakdowns
        from lmde_core.analysis.effects import judged, supported_effects

        found = [
            LagCurve(**each) for key in self.lags for each in workspace.load(key).facts["curves"]
        ]
        places = {name: place for place, name in enumerate(cues)}
        found.sort(key=lambda curve: (places[curve.expert, curve.cue], curve.anchor == "end"))
        curves = judged(found)
        effects = supported_effects(curves, cues, models.clock)
        columns = [{LISTENER: each.listener} | each.columns for each in self.setup.sessions]
        return CueFindings(
            groups=len(set(self.groups)),
            has_timing=models.has_timing,
            rare_cues=rare,
            curves=curves,
            effects=effects,
            combinations=combined(models, candidates(effects, cues), cues),
            breakdowns=breakdowns(models, columns, curves, cues),
        )
