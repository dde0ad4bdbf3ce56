"""Runs tests/conformance/suite.c, with Python as the host."""

import ctypes
import enum
import traceback

import pytest
import tenon
from support import BUILT

Answer = ctypes.CFUNCTYPE(
    ctypes.c_void_p,
    ctypes.c_char_p,
    ctypes.c_int,
    ctypes.c_char_p,
    ctypes.c_char_p,
    ctypes.c_double,
)


class Host:
    def __init__(self, runtime):
        self.runtime = runtime
        self.objects = {}
        self.heard = []

    def ask(self, question, index, text, more, number):
        runtime, target = self.runtime, self.objects.get(index)
        match question:
            case "load":
                self.plugin = runtime.load_isolated(text) if number else runtime.load(text)
            case "reload":
                return self.plugin.reload(text).moved
            case "unload":
                return self.plugin.unload()
            case "types":
                return "".join(f"shop.{each.__name__} " for each in runtime.types(text))
            case "create":
                self.objects[index] = runtime.create(text)
            case "release":
                weak = tenon.Weak(target)
                del target, self.objects[index]
                return weak() is not None
            case "is":
                return isinstance(target, runtime.type(text))
            case "members":
                return "".join(
                    f"{each.origin}.{each.name} {each.signature}; " for each in target.members()
                )
            case "add":
                return target.add(int(number))
            case "describe":
                return target.describe()
            case "call":
                return getattr(target, text)(number)
            case "get":
                return getattr(target, text)
            case "set":
                target.set_text(text, more)
            case "attach":
                runtime.root.add_child(text, target)
                return target.path()
            case "unparent":
                target.unparent()
            case "connect":
                getattr(target, text).connect(self.hear)
            case "heard":
                heard, self.heard = self.heard, []
                return "".join(f"{each} " for each in heard)
        return ""

    def hear(self, value):
        self.heard.append(value)
        return isinstance(value, int) and value % 2 == 0

    def answer(self, question, index, text, more, number):
        try:
            result = self.ask(question.decode(), index, text.decode(), more.decode(), number)
        except tenon.Error as error:
            result = f"error {int(error.code)}: {error}"
        except Exception:  # noqa: BLE001 - The suite prints it as a wrong answer.
            result = traceback.format_exc()
        if isinstance(result, bool):
            result = str(result).lower()
        elif isinstance(result, enum.Enum):
            result = result.value
        elif isinstance(result, tenon.Object):
            result = result.path()
        self.text = ctypes.create_string_buffer(str(result).encode())
        return ctypes.addressof(self.text)


@pytest.mark.parametrize("place", [[], ["isolated"]])
@pytest.mark.parametrize("languages", [("c", "cpp"), ("cpp", "c")])
def test_the_suite_passes(runtime, languages, place):
    suite = ctypes.CDLL(BUILT / "python/libconformance_python.so")
    answer = Answer(Host(runtime).answer)
    ctypes.c_void_p.in_dll(suite, "python_answers").value = ctypes.cast(
        answer, ctypes.c_void_p
    ).value
    words = [
        "suite",
        *(str(BUILT / f"conformance/libmeter_{each}.so") for each in languages),
        *place,
    ]
    assert suite.main(len(words), (ctypes.c_char_p * len(words))(*map(str.encode, words))) == 0
