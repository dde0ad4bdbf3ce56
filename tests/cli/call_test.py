from support import CommandTest, plugin


class Call(CommandTest):
    tally = ("call", plugin("tally1"), "demo.Tally")
    part = ("call", plugin("house"), "house.Part")

    def test_prints_the_result_alone(self):
        self.assertEqual(self.tenon(*self.tally, "add", "20", "--set", "step=2", "--set", "count=-1"), "39\n")
        self.assertEqual(self.err, "")
        self.assertEqual(self.tenon(*self.tally, "--set", "count=3", "demo.Counter/1.describe"), "1.0.0 counts 3\n")
        self.assertEqual(self.tenon(*self.part, "ring"), "")

    def test_reads_arguments_and_settings_by_their_types(self):
        self.assertEqual(self.tenon(*self.part, "join", '[a, "b, c"]', "0x10", "/tenon"), "32/tenon\n")
        self.assertEqual(self.tenon(*self.part, "show", "--set", "label=a=b é", "--set", "mode=eco",
                                    "--set", "steps=[1, 2]", "--set", "spot={x: 1, y: -2}"),
                         "a=b é|0.5|0|1|house.Spot{x: 1, y: -2}|[1, 2]\n")
        for text in ["-5", "run", "", "[", "[a,b]", "++"]:
            self.assertEqual(self.tenon(*self.part, "hear_text", text), f"/object hears {text}\n")
        self.assertEqual(self.tenon("call", "--", *self.part[1:], "hear_text", "--help"), "/object hears --help\n")

    def test_the_object_starts_after_its_settings_and_may_choose_the_status(self):
        self.tenon(*self.part, "leave", "--set", "level=7", "--set", "talks=yes", status=7)
        self.assertRegex(self.out, "^start /object .*\nstop /object\n$")

    def test_refuses_mistakes(self):
        self.assert_fails("No such file", "call", "libnone.so", "T", "m")
        self.assert_fails("did you mean demo.Tally?", "call", plugin("tally1"), "Tally", "add")
        self.assert_fails("no method ad; did you mean add?", *self.tally, "ad")
        self.assert_fails("count is a property of demo.Tally, not a method", *self.tally, "count")
        self.assert_fails("add, which is i64(i64), takes 1 argument, not 0", *self.tally, "add")
        self.assert_fails("argument 1 of add: expected i64", *self.tally, "add", "many")
        self.assert_fails("times is negative", *self.tally, "add", "-1")
        self.assert_fails("did you mean step?", *self.tally, "describe", "--set", "stpe=1")


class Ffi(CommandTest):
    def test_calls_real_libraries(self):
        for library, signature, arguments, result in [
                ("libm.so.6", "f64 pow(f64, f64)", ["-2", "3"], "-8\n"),
                ("libc.so.6", "u64 strlen(str)", ["naïve"], "6\n"),
                ("libc.so.6", "str strchr(str, int)", ["a=b", "61"], "=b\n"),
                ("libc.so.6", "void srand(u32)", ["1"], ""),
                ("libc.so.6", "int mblen(opt<str>, u64)", ["none", "0"], "0\n"),
                ("libz.so.1", "u64 crc32(u64, list<u8>, u32)", ["0", "123456789", "9"], "3421780262\n"),
                ("libz.so.1", "u64 crc32(u64, list<u8>, u32)", ["0", "[0, 0, 0, 0]", "4"], "558161692\n")]:
            self.assertEqual(self.tenon("ffi", library, signature, *arguments), result)

    def test_shows_a_buffer_apart_from_the_result(self):
        self.assertEqual(self.tenon("ffi", "libc.so.6", "int snprintf(buffer<u8>, u64, str, ..., f64)",
                                    "16", "16", "%.1f", "2.25"), "3\n")
        self.assertEqual(self.err, "argument 1: 2.2\n")

    def test_refuses_mistakes(self):
        self.assert_fails("cannot load libnone.so", "ffi", "libnone.so", "void f()")
        self.assert_fails("at column 13", "ffi", "libm.so.6", "f64 pow(f64 f64)")
        self.assert_fails("no symbol pwo", "ffi", "libm.so.6", "f64 pwo()")
        self.assert_fails("takes 1 argument, not 2", "ffi", "libm.so.6", "f64 sin(f64)", "1", "2")
        self.assert_fails("argument 1: expected f64", "ffi", "libm.so.6", "f64 sin(f64)", "1,5")
