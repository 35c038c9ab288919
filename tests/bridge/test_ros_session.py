import sys

from processes import Child

INTERRUPTED_DESTRUCTOR = """
import signal, time
from slipstream_ros.session import running

class Doomed:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

with running("sleeper", ()):
    Doomed()
    time.sleep(20)
    raise SystemExit("the interrupt was lost")
"""


def test_ctrl_c_during_a_destructor_still_ends_the_node(tmp_path):
    node = Child([sys.executable, "-c", INTERRUPTED_DESTRUCTOR], tmp_path)
    assert node.wait(60) == 0, node.log
    assert "Traceback" not in node.log
