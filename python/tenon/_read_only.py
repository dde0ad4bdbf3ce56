"""The lists and dicts of a property's value, which is a copy that nothing may change in vain."""

from typing import Any, NoReturn

from ._hooks import hook


def _raise(container: object, *arguments: object, **keywords: object) -> NoReturn:
    kind = "list" if isinstance(container, list) else "dict"
    raise TypeError(
        f"this {kind} is a copy of a property's value, so a change would be lost; "
        f"change {kind}(value) instead, and assign that to the property"
    )


_refuse: Any = _raise


# An operator such as += gives a new container, which Python then assigns to the property.
@hook
class ReadOnlyList(list[Any]):
    __slots__ = ()
    append = extend = insert = remove = pop = clear = sort = reverse = _refuse
    __setitem__ = __delitem__ = _refuse

    def __iadd__(self, other: Any) -> Any:  # type: ignore[misc]
        return [*self, *other]

    def __imul__(self, count: Any) -> Any:  # type: ignore[misc]
        return self * count

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


@hook
class ReadOnlyDict(dict[Any, Any]):
    __slots__ = ()
    update = setdefault = pop = popitem = clear = __setitem__ = __delitem__ = _refuse

    def __ior__(self, other: Any) -> Any:  # type: ignore[misc]
        return self | dict(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)
