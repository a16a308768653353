"""Sets of items that shared keys join, directly or not."""

from collections.abc import Iterable, Mapping


def linked(keys: Mapping[int, Iterable[object]]) -> list[list[int]]:
    """The sets, and each one's items, come in the order of `keys`."""
    leader = {index: index for index in keys}

    def find(index: int) -> int:
        while leader[index] != index:
            leader[index] = leader[leader[index]]
            index = leader[index]
        return index

    first_with: dict[object, int] = {}
    for index, own in keys.items():
        for key in own:
            leader[find(index)] = find(first_with.setdefault(key, index))
    groups: dict[int, list[int]] = {}
    for index in keys:
        groups.setdefault(find(index), []).append(index)
    return list(groups.values())
