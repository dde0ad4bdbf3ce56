"""Random instructions must leave the same registers, memory and traps as on QEMU."""
import collections
import os
import random

from machine import HERE, MachineTest

EDGES = [0, 1, 2, -1, -2, 31, 32, 33, 63, 64, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0x7fffffff, 0x80000000, 0xffffffff,
         1 << 32, -(1 << 31), (1 << 63) - 1, -(1 << 63), 1 - (1 << 63)]
REGISTERS = [n for n in range(32) if n != 4]
UNMAPPED = [0, 0x8, 0x88000000, 1 << 40, -8, -(1 << 63)]

# The kinds of instruction, by the method of Program that writes them.
MNEMONICS = {
    "registers": "add sub sll slt sltu xor srl sra or and addw subw sllw srlw sraw "
                 "mul mulh mulhsu mulhu div divu rem remu mulw divw divuw remw remuw",
    "immediate": "addi slti sltiu xori ori andi addiw",
    "shift": "slli srli srai slliw srliw sraiw",
    "upper": "lui auipc",
    "access": "lb lh lw ld lbu lhu lwu sb sh sw sd",
    "atomic": " ".join(f"amo{name}.{size}" for name in "swap add xor and or min max minu maxu".split() for size in "wd"),
    "reserve": "lr.w lr.d sc.w sc.d",
    "branch": "beq bne blt bge bltu bgeu",
    "jump": "jal jalr c.j c.jr c.jalr c.beqz c.bnez",
    "csr": "csrrw csrrs csrrc csrrwi csrrsi csrrci",
    "alone": "fence fence.tso fence.i ecall ebreak c.ebreak c.nop",
    "short_registers": "c.sub c.xor c.or c.and c.subw c.addw c.mv c.add",
    "short_immediate": "c.addi c.addiw c.li c.lui c.andi c.slli c.srli c.srai c.addi16sp c.addi4spn",
    "short_access": "c.lw c.ld c.sw c.sd c.lwsp c.ldsp c.swsp c.sdsp",
    "other": "raw-word raw-half wild-access wild-jump loop mret",
}
KINDS = {mnemonic: kind for kind, all in MNEMONICS.items() for mnemonic in all.split()}


class Program(random.Random):
    def text(self, cases, length):
        self.used = collections.Counter()
        self.spared = set()
        self.labels = 0
        lines = [(HERE / "harness.S").read_text(), ".balign 2", ".option norelax", "cases:"]
        for _ in range(cases):
            self.favourites = self.sample(REGISTERS, self.choice([3, 8, 31]))
            lines += [f"li x{n}, {self.value()}" for n in REGISTERS if n]
            lines += [self.any() for _ in range(length)] + ["keep_registers"]
        return "\n".join(lines + ["tail print", ""])

    def any(self):
        mnemonic = self.choice(list(KINDS))
        self.used[mnemonic] += 1
        form = "rvc" if mnemonic.startswith(("c.", "raw-half")) or self.random() < 0.3 else "norvc"
        return f".option push; .option {form}; {getattr(self, KINDS[mnemonic])(mnemonic)}; .option pop"

    def value(self):
        return self.choice(EDGES) if self.random() < 0.6 else self.getrandbits(self.choice([8, 32, 64]))

    def between(self, low, high, step=1):
        return self.choice([low, high, *(self.randrange(low, high + 1, step) for _ in range(4))])

    def register(self, among=None, but=()):
        among = among or self.favourites + self.sample(REGISTERS, 4)
        return self.choice([f"x{n}" for n in among if n not in self.spared and f"x{n}" not in but] or ["x9"])

    def nonzero(self, *but):
        return self.register([n for n in REGISTERS if n], but)

    def short(self):
        return self.register(range(8, 16))

    def label(self):
        self.labels += 1
        return f".Lrandom{self.labels}"

    def a_few(self):
        return "; ".join(self.registers(self.choice(MNEMONICS["registers"].split())) for _ in range(self.randrange(1, 40)))

    def registers(self, name):
        first, second = self.register(), self.register()
        fresh = f"li {first}, {self.value()}; li {second}, {self.value()}; " if self.random() < 0.4 else ""
        return f"{fresh}{name} {self.register()}, {first}, {second}"

    def immediate(self, name):
        return f"{name} {self.register()}, {self.register()}, {self.choice([0, -1, self.between(-2048, 2047)])}"

    def shift(self, name):
        return f"{name} {self.register()}, {self.register()}, {self.between(0, 31 if name[-1] == 'w' else 63)}"

    def upper(self, name):
        return f"{name} {self.register()}, {self.between(0, 0xfffff)}"

    def access(self, name):
        base, offset = self.nonzero(), self.between(-2048, 2047)
        return f"la {base}, memory + {self.between(0, 1016) - offset}; {name} {self.register()}, {offset}({base})"

    def aligned(self, name):
        base = self.nonzero()
        return base, f"la {base}, memory + {self.between(0, 56, 4 if name[-1] == 'w' else 8)}"

    def atomic(self, name):
        base, setup = self.aligned(name)
        return f"{setup}; {name}{self.choice(['', '.aq', '.rl', '.aqrl'])} {self.register()}, {self.register()}, ({base})"

    def reserve(self, name):
        base, setup = self.aligned(name)
        load = f"lr.{name[-1]} {self.register(but=[base])}, ({base})" if name[0] == "l" else ""
        return f"{setup}; {load}; sc.{name[-1]} {self.register()}, {self.register()}, ({base})"

    def branch(self, name):
        past = self.label()
        return f"{name} {self.register()}, {self.register()}, {past}; {self.a_few()}; {past}:"

    def jump(self, name):
        target, back, past, base, offset = self.label(), self.label(), self.label(), self.nonzero(), self.between(-2048, 2047)
        jump = {"jal": f"jal {self.register()}, {target}",
                "jalr": f"la {base}, {target} + {self.randrange(2) - offset}; jalr {self.register()}, {offset}({base})",
                "c.j": f"c.j {target}",
                "c.jr": f"la {base}, {target}; c.jr {base}",
                "c.jalr": f"la {base}, {target}; c.jalr {base}"}.get(name, f"{name} {self.short()}, {target}")
        gap = f".skip {self.between(2, 200 if name.startswith('c.b') else 1900, 2)}"
        if self.random() < 0.5:
            return f"{jump}; j {past}; {gap}; {target}: addi x9, x9, 1; {past}:"
        return f"j {back}; {target}: addi x9, x9, 1; j {past}; {gap}; {back}: {jump}; {past}:"

    def csr(self, name):
        source = self.between(0, 31) if name[-1] == "i" else self.register()
        number = self.choice(["mscratch", "mscratch", "mcause", "mtval", "mhartid", "0x7ff", "0x800"])
        if number == "mhartid" and name in ["csrrs", "csrrc"]:
            source = "x0"  # With another register that holds zero, QEMU 7.2 omits the trap.
        return f"{name} {self.register()}, {number}, {source}"

    def alone(self, name):
        return name

    def short_registers(self, name):
        pick = self.nonzero if name in ["c.mv", "c.add"] else self.short
        return f"{name} {pick()}, {pick()}"

    def short_immediate(self, name):
        small = self.between(-32, 31) or 1
        if 2 in self.spared and "sp" in name:
            return ""
        return f"{name} " + {"c.lui": f"{self.nonzero('x2')}, {small & 0xfffff}", "c.andi": f"{self.short()}, {small}",
                             "c.slli": f"{self.nonzero()}, {small & 63}", "c.srli": f"{self.short()}, {small & 63}",
                             "c.srai": f"{self.short()}, {small & 63}", "c.addi16sp": f"sp, {16 * small}",
                             "c.addi4spn": f"{self.short()}, sp, {self.between(4, 1020, 4)}"}.get(name, f"{self.nonzero()}, {small}")

    def short_access(self, name):
        size, on_stack = 4 if name[3] == "w" else 8, name.endswith("sp")
        base, other = ("sp", self.nonzero()) if on_stack else (self.short(), self.short())
        offset = self.between(0, (63 if on_stack else 31) * size, size)
        return f"la {base}, memory + {self.between(0, 512)}; {name} {other}, {offset}({base})"

    def other(self, name):
        base, past = self.nonzero(), self.label()
        if name == "raw-word":  # Mostly illegal, and never a jump or an access.
            opcode, funct3 = self.choice([(each, self.randrange(8)) for each in [0x13, 0x1b, 0x33, 0x3b, 0x07, 0x53, 0x0b]] +
                                         [(0x03, 7), (0x23, 4), (0x63, 2), (0x67, 1), (0x0f, 3), (0x2f, 0), (0x73, 4)])
            funct7 = self.choice([0, 1, 2, 0x20, 0x21, self.getrandbits(7)])
            return f".4byte {funct7 << 25 | self.getrandbits(10) << 15 | funct3 << 12 | int(self.register()[1:]) << 7 | opcode}"
        if name == "raw-half":  # The same, with the hints and the reserved forms.
            quadrant, funct3 = self.choice([(0, 0), (0, 1), (0, 4), (0, 5), (1, 0), (1, 1), (1, 2), (1, 3), (1, 4), (2, 0), (2, 1)])
            return f".2byte {funct3 << 13 | self.getrandbits(1) << 12 | self.choice([0, int(base[1:])]) << 7 | self.choice([0, self.getrandbits(5)]) << 2 | quadrant}"
        if name == "wild-access":
            return f"li {base}, {self.choice(UNMAPPED)}; {self.choice(MNEMONICS['access'].split())} {self.register()}, 0({base})"
        if name == "wild-jump":
            return f"la {base}, {past}; sd {base}, RESUME(tp); li {base}, {self.choice(UNMAPPED)}; jalr {self.register()}, {base}; {past}:"
        if name == "mret":
            return f"la {base}, {past}; csrw mepc, {base}; li {base}, 0x1800; csrs mstatus, {base}; mret; unimp; {past}:"
        if self.spared:
            return ""
        counter = self.randrange(16, 32)
        self.spared = {counter}
        body = "; ".join(self.any() for _ in range(self.randrange(1, 12)))
        self.spared = set()
        return f"li x{counter}, {self.randrange(1, 9)}; {past}: {body}; addi x{counter}, x{counter}, -1; bnez x{counter}, {past}"


class RandomPrograms(MachineTest):
    def test_end_as_on_qemu(self):
        used = collections.Counter()
        for seed in range(int(os.environ.get("RV64_SEEDS", "6"))):
            program = Program(seed)
            image = self.build(program.text(cases=60, length=40), ".S")
            used += program.used
            expected = self.on_qemu(image).splitlines()
            self.assertGreater(len(expected), 60 * 32)
            ours = self.on_each_engine(image, "--set", f"machine.slice={[16, 1000, 500000][seed % 3]}").splitlines()
            at = next((i for i, pair in enumerate(zip(ours, expected)) if pair[0] != pair[1]), len(expected))
            self.assertEqual(ours[max(at - 2, 0):at + 3], expected[max(at - 2, 0):at + 3], f"seed {seed}, word {at}")
        self.assertGreater(min(used[each] for each in KINDS), 50)
