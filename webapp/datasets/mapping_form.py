"""The form in which a user says which tier is what."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.http import QueryDict
from pydantic import ValidationError

from lmde_core.annotations.mapping import SINGLE_PARTS, SpeakerTiers, Target, TierMapping
from lmde_core.annotations.tiers import normalise
from lmde_core.bounds import check_record
from lmde_core.corpus.checks.absent_labels import check_labels
from lmde_core.corpus.corpus import Corpus, TierOverview
from lmde_core.corpus.directions import check_mapping
from lmde_core.corpus.storage import Store
from lmde_core.corpus.suggest import suggest_counterparts, suggest_parts
from lmde_core.errors import InputError, explain
from lmde_core.features.leaks.survey import ListenerTiers, listener_in
from lmde_core.report.labels import MAPPING_LABELS, PART_LABELS
from lmde_core.wording import quoted
from webapp.common.forms import Form, ListField, field_code

_PARTS = {
    "tier": ("target", "words", "prosody", "visual", "pos", "syntax"),
    "audio": ("audio",),
    "face": ("face",),
    "series": ("pitch", "intensity", "threshold visual", "threshold prosody"),
}
_VALUES_OFFERED = 40
_SAMPLES_SHOWN = 6
_UNLABELLED = " "  # a form cannot tell an empty value from no value


class MappingForm(Form):
    """Starts from the saved mapping, else from dataset.toml, else from suggestions."""

    mapping: TierMapping

    words = ListField(
        help_text="If the target is the listener’s transcript. For example: mm-hm, yeah, I see.",
    )
    whole_utterance = forms.BooleanField(required=False)
    during = forms.ChoiceField(required=False)
    not_during = forms.ChoiceField(required=False)
    scope = forms.ChoiceField(required=False)
    scope_values = ListField(label="… where its label is", help_text="Empty: any label.")
    floor = forms.BooleanField(required=False)
    roles = forms.ChoiceField(
        choices={
            "fixed": "One speaks, the other listens",
            "swappable": "Swapped in some sessions",
            "both": "Both speak and listen",
        },
        help_text="With two people, map one direction and name each tier’s counterpart. "
        "“Swapped” offers counterparts even if no session is.",
    )
    language = forms.CharField(
        max_length=30,
        required=False,
        help_text="Such as en or nl, to parse the words for parts of speech and syntax.",
    )
    allow_listener_inputs = forms.BooleanField(required=False)
    same_person = ListField(
        help_text="Where files call a person differently. For example: f = Adult1, g = Adult2.",
    )

    def __init__(
        self, corpus: Corpus, store: Store, saved: TierMapping | None, data: QueryDict | None
    ) -> None:
        self._corpus, self._known = corpus, saved or corpus.settings.mapping
        if saved:
            self.source = "saved"
        elif self._known:
            self.source = "file"
        else:
            self.source = "suggested"
        self.edits_stored_values = saved is not None  # newer suggestions were never seen
        self.unknown: list[str] = []  # names in the mapping that no file has
        self._tiers = {field_code(key): corpus.tiers[key] for key in sorted(corpus.tiers)}
        self.sighting = self._sighting(store)
        answers = self._general_answers() | {"same_person": self._same_person()}
        super().__init__(data, initial=answers)
        for name, label in MAPPING_LABELS.items():
            self.fields[name].label = label
        spans = {t.name: t.name for t in self._tiers.values() if t.kind == "tier"}
        for name, nothing in [("during", "–"), ("not_during", "–"), ("scope", "Whole sessions")]:
            self.fields[name].choices = {"": nothing} | spans  # type: ignore[attr-defined]
        parts, values = self._parts()
        counterparts = suggest_counterparts(self._tiers.values())
        if self._known and self._known.counterparts:
            for pair in self._known.counterparts.items():
                one, other = map(self._listed, pair)
                counterparts |= {one: other, other: one}
        for code, tier in self._tiers.items():
            self._add_row(code, tier, parts.get(tier.name, ""), values, counterparts.get(tier.name))

    def _sighting(self, store: Store) -> ListenerTiers:
        """The tiers that hold the target although their names do not say so."""
        if self._known:
            target = self._known.target.model_copy(update={"during": None, "not_during": None})
        else:
            parts, values = suggest_parts(self._tiers.values())
            tiers = tuple(name for name, part in parts.items() if part == "target")
            if not tiers:
                return ListenerTiers()
            target = Target(tier=tiers, values=tuple(values))
        return listener_in(self._corpus, target, store)

    def proposed_people(self) -> list[tuple[str, str]]:
        """Names that the data shows to be one person, and that nobody has declared so yet."""
        proposed = []
        for alias, person in self.sighting.same_person.items():
            if not self._known or normalise(alias) not in self._known.names_of(person):
                proposed.append((person, alias))
        return proposed

    def _same_person(self) -> tuple[str, ...]:
        declared = self._known.same_person.items() if self._known else ()
        return tuple(f"{one} = {other}" for one, other in (*declared, *self.proposed_people()))

    def clean_same_person(self) -> dict[str, str]:
        pairs: dict[str, str] = {}
        for item in self.cleaned_data["same_person"]:
            names = [name.strip() for name in item.split("=")]
            if len(names) != 2 or not all(names):
                raise forms.ValidationError(f"Write {quoted(item)} as two names with = between.")
            one, other = names[::-1] if names[0] in pairs else names
            if one in pairs:
                raise forms.ValidationError(f"Both names in {quoted(item)} begin another pair.")
            pairs[one] = other
        return pairs

    def _listed(self, name: str | None) -> str:
        tier = self._corpus.tier_named(name) if name else None
        if name and not tier and name not in self.unknown:
            self.unknown.append(name)
        return tier.name if tier else ""

    def _general_answers(self) -> dict[str, Any]:
        known = self._known
        if known is None:
            return {"roles": "fixed", "language": self._corpus.settings.language}
        two_people = "swappable" if known.counterparts else "fixed"
        return {
            "words": known.target.words,
            "whole_utterance": known.target.whole_utterance,
            "during": self._listed(known.target.during),
            "not_during": self._listed(known.target.not_during),
            "scope": self._listed(known.scope.tier),
            "scope_values": known.scope.values,
            "floor": known.scope.floor,
            "roles": "both" if known.both_directions else two_people,
            "language": known.language,
            "allow_listener_inputs": known.allow_listener_inputs,
        }

    def _parts(self) -> tuple[dict[str, str], list[str]]:
        if self._known is None:
            return suggest_parts(self._tiers.values(), self.sighting.tiers)
        speaker, target = self._known.speaker, self._known.target
        parts = {tier: part for part, tiers in speaker.parts().items() for tier in tiers}
        parts |= {rule.track: f"threshold {rule.expert}" for rule in speaker.thresholds[::-1]}
        parts |= {name: part for part in SINGLE_PARTS if (name := getattr(speaker, part))}
        parts |= dict.fromkeys(target.tier, "target")
        listed = {self._listed(name): part for name, part in parts.items()}
        return listed, [normalise(value) for value in target.values]

    def _rules(self, tier: TierOverview) -> list[dict[str, Any]]:
        rules = self._known.speaker.thresholds if self._known else ()
        return [rule.model_dump() for rule in rules if self._listed(rule.track) == tier.name]

    def _add_row(
        self, code: str, tier: TierOverview, part: str, values: list[str], other: str | None
    ) -> None:
        parts = {name: PART_LABELS[name] for name in _PARTS[tier.kind]}
        fields: dict[str, forms.Field] = {
            "part": forms.ChoiceField(choices={"": "Not used"} | parts, initial=part),
            "counterpart": forms.CharField(
                initial=other, widget=forms.TextInput({"list": "tier-names"})
            ),
        }
        if tier.kind == "tier":
            ticked = values if part == "target" else []
            labels = [label for label, _ in tier.labels.most_common(_VALUES_OFFERED)] + ticked
            fields["values"] = forms.MultipleChoiceField(
                choices={
                    label or _UNLABELLED: f"{label[:40] or '(no label)'} ({tier.labels[label]:,})"
                    for label in labels
                },
                initial=[label or _UNLABELLED for label in ticked],
                widget=forms.CheckboxSelectMultiple,
            )
        elif tier.kind == "series":
            rule = next(iter(self._rules(tier)), {})
            fields |= {key: forms.FloatField(initial=rule.get(key)) for key in ("above", "below")}
        for key, field in fields.items():
            field.required = False
            if key == "values":
                field.label = f"Labels of {tier.name}"
            else:
                field.widget.attrs["aria-label"] = f"{key.capitalize()} of {tier.name}"
            self.fields[f"{key}-{code}"] = field

    def rows(self) -> Iterator[dict[str, Any]]:
        sessions = [session.name for session in self._corpus.included]
        for code, tier in self._tiers.items():
            keys = ("part", "counterpart", "values", "above", "below")
            fields = {key: self[f"{key}-{code}"] for key in keys if f"{key}-{code}" in self.fields}
            having = set(tier.sessions)
            yield {
                "tier": tier,
                "samples": tier.labels.most_common(_SAMPLES_SHOWN),
                "lacking": [name for name in sessions if name not in having],
                **fields,
            }

    def has_options(self) -> bool:
        """Whether any setting that is folded away is in use."""
        names = ("words", "during", "not_during", "scope", "floor", "allow_listener_inputs")
        return any(self[name].value() for name in names)

    def clean(self) -> None:
        if self.errors:
            return
        answers = self.cleaned_data
        used = {code: part for code in self._tiers if (part := answers[f"part-{code}"])}
        targets = [code for code, part in used.items() if part == "target"]
        if not targets:
            raise forms.ValidationError("Choose a tier as the backchannels to predict.")
        ticked = [bool(answers[f"values-{code}"]) for code in targets]
        if any(ticked) and not all(ticked) and not answers["words"]:
            raise forms.ValidationError(
                "With several target tiers, tick labels on each or on none."
            )
        values = [normalise(value) for code in targets for value in answers[f"values-{code}"]]
        target = {
            "tier": [self._tiers[code].name for code in targets],
            "values": list(dict.fromkeys(values)),
            "words": answers["words"],
            "whole_utterance": answers["whole_utterance"],
            "during": answers["during"] or None,
            "not_during": answers["not_during"] or None,
        }
        scope = {"tier": answers["scope"] or None, "values": answers["scope_values"]}
        try:
            self.mapping = TierMapping.model_validate(
                {
                    "target": target,
                    "speaker": self._speaker(used),
                    "scope": scope | {"floor": answers["floor"]},
                    "language": normalise(answers["language"]),
                    "counterparts": {} if answers["roles"] == "fixed" else self._counterparts(used),
                    "both_directions": answers["roles"] == "both",
                    "allow_listener_inputs": answers["allow_listener_inputs"],
                    "same_person": answers["same_person"],
                }
            )
            check_record(self.mapping)
            check_mapping(self._corpus, self.mapping)
            check_labels(self._corpus, self.mapping)
        except (ValidationError, InputError) as error:
            cause = explain(error, False) if isinstance(error, ValidationError) else str(error)
            raise forms.ValidationError(f"{cause[0].upper()}{cause[1:]}.") from None

    def _speaker(self, used: dict[str, str]) -> dict[str, Any]:
        speaker: dict[str, Any] = {
            part: [self._tiers[code].name for code in used if used[code] == part]
            for part in SpeakerTiers.model_fields
        }
        for part in SINGLE_PARTS:
            if len(speaker[part]) > 1:
                raise InputError(f"choose only one tier as the speaker’s {part}")
            speaker[part] = next(iter(speaker[part]), None)
        for code, part in used.items():
            tier = self._tiers[code]
            rules = self._rules(tier)
            if part.startswith("threshold"):
                bounds = {key: self.cleaned_data[f"{key}-{code}"] for key in ("above", "below")}
                rules[:1] = [{"track": tier.name, "expert": part.split()[1], **bounds}]
            # dataset.toml can give a track more rules than the page shows; they are kept.
            if part.startswith("threshold") or f"part-{code}" not in self.changed_data:
                speaker["thresholds"] += rules
        return speaker

    def _counterparts(self, used: dict[str, str]) -> dict[str, str]:
        conditions = [self.cleaned_data[key] for key in ("during", "not_during", "scope")]
        pairs: dict[str, str] = {}
        for code, tier in self._tiers.items():
            typed = self.cleaned_data[f"counterpart-{code}"]
            if typed and (code in used or tier.name in conditions):
                if not (other := self._corpus.tier_named(typed)):
                    raise InputError(f"no tier is named {quoted(typed)}")
                if pairs.get(other.name) != tier.name:
                    pairs[tier.name] = other.name
        return pairs
