import subprocess
import sys


def test_the_language_the_outline_compiler_and_the_agenda_check_load_no_django():
    modules = "formulas.language, formulas.compiling.outline, formulas.compiling.agenda_check"
    program = f"import sys, {modules}; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
