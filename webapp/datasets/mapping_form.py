"""The form in which a user says which tier is what."""

import hashlib
from collections.abc import Iterator
from typing import Any

from django import forms
from django.http import QueryDict
from pydantic import ValidationError

from lmde_core.annotations.corpus import Corpus
from lmde_core.annotations.mapping import SpeakerTiers, Target, TierMapping
from lmde_core.annotations.suggest import suggest_parts
from lmde_core.annotations.tiers import fold
from lmde_core.errors import explain

PARTS = {
    "": "Not used",
    "target": "Listener: backchannels to predict",
    "words": "Speaker: words",
    "prosody": "Speaker: prosody",
    "visual": "Speaker: gaze, face or gesture",
    "pos": "Speaker: parts of speech",
    "syntax": "Speaker: syntax",
}
_VALUES_OFFERED = 40
_SAMPLES_SHOWN = 6
_UNLABELLED = " "  # a form cannot tell an empty value from no value


class MappingForm(forms.Form):
    """Starts from the saved mapping, else from dataset.toml, else from suggestions."""

    mapping: TierMapping

    def __init__(self, corpus: Corpus, saved: TierMapping | None, data: QueryDict | None) -> None:
        super().__init__(data)
        known = saved or corpus.settings.mapping
        self.source = "saved" if saved else "file" if known else "suggested"
        if known:
            parts = {t: part for part, tiers in known.speaker.parts().items() for t in tiers}
            parts[known.target.tier] = "target"
            values = [fold(value) for value in known.target.values]
        else:
            parts, values = suggest_parts(corpus.tiers.values())
        parts = {fold(tier): part for tier, part in parts.items()}
        # Named by content, so that a form stays right if files arrive while it is open.
        self._tiers = {
            hashlib.sha256(key.encode()).hexdigest()[:10]: corpus.tiers[key]
            for key in sorted(corpus.tiers)
        }
        for code, tier in self._tiers.items():
            part = parts.get(fold(tier.name), "")
            ticked = values if part == "target" else []
            labels = [label for label, _ in tier.labels.most_common(_VALUES_OFFERED)] + ticked
            choices = {
                label or _UNLABELLED: f"{label[:40] or '(no label)'} ({tier.labels[label]:,})"
                for label in labels
            }
            self.fields[f"part-{code}"] = forms.ChoiceField(
                label=f"Part of {tier.name}", choices=PARTS, initial=part, required=False
            )
            self.fields[f"values-{code}"] = forms.MultipleChoiceField(
                choices=choices,
                initial=[label or _UNLABELLED for label in ticked],
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )

    def rows(self) -> Iterator[dict[str, Any]]:
        for code, tier in self._tiers.items():
            samples = tier.labels.most_common(_SAMPLES_SHOWN)
            fields = {"part": self[f"part-{code}"], "values": self[f"values-{code}"]}
            yield {"tier": tier, "samples": samples, **fields}

    def clean(self) -> None:
        codes = {
            part: [code for code in self._tiers if self.cleaned_data.get(f"part-{code}") == part]
            for part in PARTS
        }
        names = {part: [self._tiers[code].name for code in codes[part]] for part in PARTS}
        if len(names["target"]) != 1:
            raise forms.ValidationError("Choose exactly one tier as the backchannels to predict.")
        if len(names["words"]) > 1:
            raise forms.ValidationError("Choose only one tier as the speaker’s words.")
        values = self.cleaned_data.get(f"values-{codes['target'][0]}", [])
        speaker = {part: names[part] for part in SpeakerTiers.model_fields}
        try:
            self.mapping = TierMapping(
                target=Target(tier=names["target"][0], values=tuple(map(fold, values))),
                speaker=SpeakerTiers.model_validate(
                    speaker | {"words": next(iter(names["words"]), None)}
                ),
            )
        except ValidationError as error:
            raise forms.ValidationError(f"{explain(error).capitalize()}.") from None
