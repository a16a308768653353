"""`lmde inspect`."""

import json
from argparse import Namespace
from collections import Counter

from lmde_core.annotations.readers import read_document
from lmde_core.errors import InputError
from lmde_core.wording import counted


def inspect(arguments: Namespace) -> None:
    try:
        tiers = read_document(arguments.file).tiers
    except InputError as error:
        raise InputError(f"{arguments.file}: {error}") from None
    if arguments.json:
        print(json.dumps({"tiers": {name: tier.annotations for name, tier in tiers.items()}}))
        return
    for name, tier in tiers.items():
        labels = Counter(annotation.label for annotation in tier.annotations)
        samples = ", ".join(f"{label[:30]!r} ×{count}" for label, count in labels.most_common(5))
        print(f"{name!r}: {counted(len(tier.annotations), 'annotation')}  {samples}".rstrip())
