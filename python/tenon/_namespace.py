"""Chooses the names that a plugin's definitions have in its module and in its stubs."""

from collections import Counter
from collections.abc import Iterable

from ._shapes import STRUCTS, Kind, Shape, identifier_for, shapes_within, short_name


def name_definitions(types: Iterable[str], shapes: Iterable[Shape]) -> dict[str, str | Shape]:
    """Names each of the types, and each struct and enum within the shapes.

    A definition has its short name, unless another shares that. "demo.Counter/1" then becomes
    demo_Counter_1.
    """
    named = [each for each in shapes_within(shapes) if each.kind in (Kind.ENUM, *STRUCTS)]
    named.sort(key=lambda each: (each.name, each.labels))
    definitions: list[tuple[str, str | Shape]] = [(name, name) for name in sorted(set(types))]
    definitions += [(each.name, each) for each in named]
    uses = Counter(short_name(name) for name, _ in definitions)
    chosen: dict[str, str | Shape] = {}
    for full, definition in definitions:
        name = short_name(full) if uses[short_name(full)] == 1 else identifier_for(full)
        while name in chosen:
            name += "_"
        chosen[name] = definition
    return chosen
