"""Where the private copies of plugins lie, and what happens when there is no place for them."""
import os
import stat

from workbench import Workbench, use


class Copies(Workbench):
    def setUp(self):
        super().setUp()
        self.plugin("libp.so", "return 7;")

    def copies(self):
        return sorted(self.store.glob("*/libp.so"))

    def test_they_are_private_and_later_processes_use_them_again(self):
        self.shell(*use("libp.so"))
        first = [(each, each.stat().st_ino) for each in self.copies()]
        self.shell(*use("libp.so"))
        self.assertEqual([(each, each.stat().st_ino) for each in self.copies()], first)
        self.assertEqual(len(first), 1)
        self.assertEqual(stat.S_IMODE(self.store.stat().st_mode), 0o700)

    def test_a_damaged_one_is_replaced(self):
        self.shell(*use("libp.so"))
        copy = self.copies()[0]
        copy.chmod(0o600)
        copy.write_bytes(bytes(copy.stat().st_size))
        self.assertEqual(self.shell(*use("libp.so")), ["7"])

    def test_old_ones_are_deleted_when_another_is_made(self):
        self.shell(*use("libp.so"))
        old = self.copies()[0]
        for each in [old, old.parent]:
            os.utime(each, (0, 0))
        self.plugin("libp.so", "return 8;")
        self.shell(*use("libp.so"))
        self.assertFalse(old.parent.exists())
        self.assertEqual(len(self.copies()), 1)

    def test_a_directory_that_others_can_enter_is_not_used(self):
        self.store.mkdir()
        self.store.chmod(0o777)
        self.assertEqual(self.shell(*use("libp.so"), "reload p", "call p probe"), ["7", "7"])
        self.assertEqual(self.copies(), [])

    def test_overwriting_the_original_is_harmless(self):
        self.plugin("libp.so", 'fclose(fopen("libp.so", "w")); return 7;')
        self.assertEqual(self.shell(*use("libp.so"), "call p probe"), ["7", "7"])

    def test_a_limit_on_the_size_of_files_is_an_error(self):
        self.shell("load libp.so", before=["prlimit", "--fsize=1024"], status=1)
        self.assertIn("`ulimit -f` allows 1024", self.err)
        self.assertEqual(list(self.store.iterdir()), [])
