"""Runs the commands of docs/tutorial.md, and compares what it quotes. Usage: tutorial_test.py PROGRAM"""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MODELS = ROOT / "models" / "tutorial"
PROGRAM = Path(sys.argv.pop(1)).resolve()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.M | re.S)


def exchanges():
    """Each command, the lines quoted from its output, and its exit code: 0 unless `echo $?` shows another."""
    for block in blocks("tutorial.md", "console"):
        for exchange in re.split(r"^\$ bondsim ", block, flags=re.M)[1:]:
            text, _, code = exchange.partition("$ echo $?\n")
            command, *quoted = text.splitlines()
            yield command, quoted, int(code or 0)


def bondsim(arguments, folder, model=""):
    return subprocess.run([PROGRAM, *arguments], cwd=folder, input=model, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, encoding="utf-8", timeout=120)


class Tutorial(unittest.TestCase):
    def test_commands_give_what_is_quoted(self):
        self.assertGreater(len(list(exchanges())), 10)
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(MODELS, folder, dirs_exist_ok=True)
            for command, quoted, code in exchanges():
                with self.subTest(command):
                    result = bondsim(shlex.split(command), folder)
                    self.assertEqual(result.returncode, code, result.stdout)
                    rest = iter(result.stdout.splitlines())  # Shared, so that the lines must come in order.
                    for line in filter(lambda line: line != "…", quoted):
                        pattern = ".*".join(map(re.escape, line.split("…")))
                        self.assertTrue(any(re.fullmatch(pattern, each) for each in rest), f"{line}\n{result.stdout}")
                    for written in re.findall(r"(?:-o|--report) (\S+)", command):
                        self.assertGreater((Path(folder) / written).stat().st_size, 0)

    def test_quoted_models_are_those_in_the_files(self):
        models = [path.read_text("utf-8") for path in MODELS.glob("*.yaml")]
        for block in blocks("tutorial.md", "yaml"):
            self.assertTrue(any(block in model for model in models), block)

    def test_models_of_the_library_page_pass(self):
        for block in blocks("std.md", "yaml"):
            result = bondsim(["check", "-", "--stop", "1"], MODELS, block)
            self.assertEqual(result.returncode, 0, result.stdout)


if __name__ == "__main__":
    unittest.main()
