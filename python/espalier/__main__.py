"""The `espalier` command, which hands over to the program in this package."""

import os
import signal
import sys
from importlib.util import find_spec
from pathlib import Path


def libtorch_folder() -> Path | None:
    """That of the conda environment that Python comes from, or else that of pip's PyTorch."""
    folders = [Path(sys.base_prefix, "lib")]
    if (torch := find_spec("torch")) and torch.origin:
        folders.append(Path(torch.origin).with_name("lib"))
    return next((folder for folder in folders if (folder / "libtorch.so").exists()), None)


def main() -> None:
    if folder := libtorch_folder():
        folders = [os.environ.get("LD_LIBRARY_PATH"), str(folder)]
        os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(Path(__file__).with_name("bin") / "espalier", ["espalier", *sys.argv[1:]])


if __name__ == "__main__":
    main()
