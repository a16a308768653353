"""The form that applies a model to a dataset."""

from django import forms
from django.http import QueryDict

from lmde_core.annotations.mapping import TierMapping
from lmde_core.applying.inputs import likely_names
from webapp.common.forms import Form, field_code
from webapp.datasets.models import Dataset
from webapp.experiments.models import Application


class ApplyForm(Form):
    """Which of the dataset's tiers stands for each of the model's inputs."""

    edits_stored_values = False  # what is predicted is what the page showed

    def __init__(
        self,
        trained: TierMapping,
        dataset: Dataset,
        last: Application | None,
        data: QueryDict | None,
    ) -> None:
        """It starts from the choices of the `last` prediction of this dataset."""
        super().__init__(data)
        corpus = dataset.corpus()
        choices = [("", "Missing"), *sorted((t.name, t.name) for t in corpus.tiers.values())]
        self._inputs = {}
        names = last.tiers if last else likely_names(trained, dataset.known_mapping())
        for ours, theirs in names.items():
            tier = corpus.tier_named(theirs)
            self._inputs[ours] = f"tier-{field_code(ours)}"
            self.fields[self._inputs[ours]] = forms.ChoiceField(
                label=f"The model’s “{ours}” is here",
                choices=choices,
                initial=tier.name if tier else "",
                required=False,
                error_messages={"invalid_choice": "This dataset has no tier “%(value)s”."},
            )
        self.fields["expressiveness"] = forms.FloatField(
            min_value=0.01,
            max_value=100,
            initial=last.expressiveness if last else 1,
            required=False,
            help_text="Divides the validated threshold: above 1 predicts more, below 1 fewer.",
        )

    def tiers(self) -> dict[str, str]:
        return {ours: self.cleaned_data[field] for ours, field in self._inputs.items()}
