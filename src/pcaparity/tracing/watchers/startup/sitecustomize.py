"""Starts the watcher in a script and in its workers, which all have this folder on their PYTHONPATH.

So does any other Python that the script starts, however old. That one is left alone.
"""

import os
import sys
from importlib import import_module

sys.path[:] = [folder for folder in sys.path if folder != __file__.rpartition(os.sep)[0]]
if os.environ.get("PCAPARITY_TRACE_PYTHON") == sys.prefix:
    import_module("pcaparity.tracing.watchers.watch").start()

# The user's own module of this name, which this one hid. Python expects the error if there is none.
del sys.modules[__name__]
import_module(__name__)
