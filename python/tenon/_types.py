"""The Python classes that stand for Tenon's types and interfaces."""

import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _native
from ._annotations import Annotator
from ._errors import Code, Error
from ._hooks import hook
from ._members import LINKS, MemberInfo, MemberKind, find_member, read_members
from ._shapes import attribute_name, short_name
from ._state import RuntimeState, state_of_type

_SINGLETON = 64

# Has the class that gives the objects of each of Tenon's own types their Python methods.
built_in_bases: dict[str, type] = {}


class Type(type):
    """The class of the classes that stand for types. Calling one creates an object.

    A type's members may have any name, so these classes have no public attributes of their own.
    """

    _state: RuntimeState
    _handle: _native.Handle | None  # It is None for an interface that no plugin declares.
    _type_name: str
    _revision: int | None  # It says which version the class's attributes describe.

    def __init__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> None:
        super().__init__(name, bases, namespace)
        if not is_generated(cls) and not namespace["__module__"].startswith("tenon."):
            raise TypeError("a Python class cannot extend a C++ type; see Runtime.implement")

    def __call__(cls, /, *positional: object, **settings: object) -> Any:
        if positional:
            raise TypeError(
                f"{cls.__name__} takes keywords only: {cls.__name__}{cls.__signature__}"
            )
        return create(cls, settings, start=True)

    def __instancecheck__(cls, instance: object) -> bool:
        if not is_generated(cls):
            return super().__instancecheck__(instance)
        if isinstance(type(instance), Type):
            return _native.object_is(instance, cls._type_name)
        return issubclass(type(instance), cls)

    def __subclasscheck__(cls, other: type) -> bool:
        handle = (
            vars(other).get("_handle")
            if isinstance(other, Type)
            else _native.hooks["type_of_class"](other)
        )
        if is_generated(cls) and handle is not None and _native.type_is(handle, cls._type_name):
            return True
        return super().__subclasscheck__(other)

    def __dir__(cls) -> list[str]:
        _describe(cls)
        return list(super().__dir__())

    @property
    def __signature__(cls) -> inspect.Signature | None:
        """Has help() show the constructor's arguments."""
        if not is_generated(cls):
            return None
        kinds = inspect.Parameter
        keywords = {
            name: inspect.Parameter(
                name, kinds.KEYWORD_ONLY, annotation=_Text(Annotator().annotate(each._shape, True))
            )
            for each in _describe(cls)
            if each.kind == MemberKind.ARGUMENT
            and (name := attribute_name(each.name)).isidentifier()
        }
        rest = "properties" + "_" * ("properties" in keywords)
        return inspect.Signature([*keywords.values(), inspect.Parameter(rest, kinds.VAR_KEYWORD)])

    def __getattribute__(cls, name: str) -> Any:
        if (
            not name.startswith("_")
            and is_generated(cls)
            and vars(cls)["_revision"] != _revision(cls)
        ):
            _describe(cls)
        return super().__getattribute__(name)

    if TYPE_CHECKING:

        def __getattr__(cls, name: str) -> Any: ...

    def __repr__(cls) -> str:
        return f"<tenon.Type {cls._type_name}>" if is_generated(cls) else super().__repr__()


def is_generated(cls: type) -> bool:
    return "_type_name" in vars(cls)


def _revision(cls: Type) -> int:
    """Returns a number that changes whenever any plugin does, since a type may inherit from any."""
    try:
        return sum(map(_native.plugin_revision, _native.runtime_plugins(cls._state.handle)))
    except Error:  # The runtime has been closed.
        return 0


def _make_class(state: RuntimeState, name: str, handle: _native.Handle | None, base: type) -> Type:
    namespace = {
        "__slots__": (),
        "__module__": handle and _native.type_plugin(handle) or "tenon",
        "__doc__": _description(handle),
        "_state": state,
        "_handle": handle,
        "_type_name": name,
        "_revision": None,
    }
    own_base = built_in_bases.get(name)
    made = Type(short_name(name), (own_base, base) if own_base else (base,), namespace)
    return state.classes.setdefault(int(handle) if handle else name, made)  # type: ignore[no-any-return]


def _description(handle: _native.Handle | None) -> str:
    try:
        text = _native.type_description(handle) if handle else ""
    except Error:  # Objects outlive their type's plugin and their runtime.
        return ""
    return text.encode(errors="backslashreplace").decode()


@hook
def class_of_type(handle: _native.Handle) -> Type:
    state = state_of_type(handle)
    if known := state.classes.get(int(handle)):
        return known  # type: ignore[no-any-return]
    try:
        ancestors = _native.type_ancestors(handle)[1:]
    except Error:
        ancestors = []
    base = class_of_type(ancestors[0]) if ancestors else _native.hooks["Object"]
    return _make_class(state, _native.type_name(handle), handle, base)


def class_named(state: RuntimeState, name: str) -> Type:
    try:
        return class_of_type(_native.runtime_type(state.handle, name))
    except Error as error:
        if error.code != Code.WRONG_TYPE:  # This code means an interface that nothing declares.
            raise
    return state.classes.get(name) or _make_class(state, name, None, _native.hooks["Object"])


def members_of_class(cls: Type) -> list[MemberInfo]:
    """Lists a type's members. An interface that no plugin declares has its implementers' methods."""
    if cls._handle:
        return read_members(_native.type_members(cls._handle))
    found: dict[str, MemberInfo] = {}
    for each in _native.runtime_types(cls._state.handle, cls._type_name, True):
        # A Python class may describe an earlier version, and a scanned plugin need not be loaded.
        plugin = _native.type_plugin(each)
        is_loaded = not plugin or _native.plugin_is_loaded(
            _native.runtime_plugin(cls._state.handle, plugin)
        )
        if int(each) not in cls._state.python_classes and (is_loaded or not found):
            for member in read_members(_native.type_members(each)):
                if member.origin == cls._type_name:
                    found.setdefault(member.name, member)
    return list(found.values())


def create(cls: Type, settings: Mapping[str, object], start: bool) -> Any:
    if not is_generated(cls) or cls._handle is None:
        raise TypeError(f"{cls.__name__} objects cannot be created in this way")
    if _native.type_traits(cls._handle) & _SINGLETON and not settings:
        return _native.type_singleton(cls._handle)
    members = members_of_class(cls) if settings else []
    prepared = []
    for name, value in settings.items():
        member = find_member(members, name, MemberKind.ARGUMENT) or find_member(
            members, name, MemberKind.PROPERTY, *LINKS
        )
        context = f"cannot create {cls._type_name}: {name}"
        prepared.append(
            (member.name, member._typed(value), context) if member else (name, value, context)
        )
    return _native.type_create(cls._handle, prepared, start)


class _Text(str):
    """An annotation that help() shows without quotes."""

    def __repr__(self) -> str:
        return str(self)


def _describe_method(member: MemberInfo) -> Any:
    def method(self: object, /, *arguments: object) -> Any:
        return getattr(self, attribute_name(member.name))(*arguments)

    annotator, positional = Annotator(), inspect.Parameter.POSITIONAL_ONLY
    parameters = [
        inspect.Parameter(name, positional, annotation=_Text(text))
        for name, text in annotator.parameters(member._shape)
    ]
    vars(method)["__signature__"] = inspect.Signature(
        [inspect.Parameter("self", positional), *parameters],
        return_annotation=_Text(annotator.annotate(member._shape.parts[0], False)),
    )
    method.__name__ = method.__qualname__ = attribute_name(member.name)
    method.__doc__ = member.description
    return method


def _describe_attribute(member: MemberInfo) -> property:
    name, annotator = attribute_name(member.name), Annotator()
    if member.kind == MemberKind.SIGNAL:
        arguments = ", ".join(annotator.annotate(each, False) for each in member._shape.parts[1:])
        summary = f"Signal({arguments})"
    else:
        summary = annotator.annotate(member._shape, False) + " | None" * (member.kind in LINKS)
    return property(
        lambda self: getattr(self, name),
        (lambda self, value: setattr(self, name, value)) if member.writable else None,
        doc=f"{summary}\n\n{member.description}".strip(),
    )


def _describe(cls: Type) -> list[MemberInfo]:
    """Gives the class an attribute for each member that its type has now, for help() and dir().

    Objects never use these attributes, since an object may run another version of the type.
    Returns the members.
    """
    if not is_generated(cls):
        return []
    cls._revision = _revision(cls)
    try:
        members = members_of_class(cls)
    except Error:
        return []
    described: dict[str, object] = {}
    for each in members:
        if each.kind != MemberKind.ARGUMENT and not each.name.startswith("_"):
            describe = _describe_method if each.kind == MemberKind.METHOD else _describe_attribute
            described.setdefault(attribute_name(each.name), describe(each))
    for name in list(vars(cls)):
        if not name.startswith("_") and name not in described:
            delattr(cls, name)
    for name, attribute in described.items():
        setattr(cls, name, attribute)
    cls.__doc__ = _description(cls._handle)
    return members
