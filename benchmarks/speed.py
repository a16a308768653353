"""Every speed figure in one run: python -m benchmarks.speed [CORPUS ...] [--only PART ...]"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import estimators, studies
from lmde_core.demo.files import write_demo

PARTS = [
    estimators.fit,
    estimators.real_valued,
    estimators.hidden,
    estimators.predict,
    estimators.growth,
    estimators.ranking,
    studies.recipes,
    studies.interfaces,
    studies.waits,
    studies.scaling,
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", type=Path, help="beside the simulated one")
    parser.add_argument("--only", nargs="+", choices=[part.__name__ for part in PARTS])
    parser.add_argument("--seed", type=int, default=0, help="of the simulated corpus")
    parser.add_argument("--sessions", type=int, default=45)
    parser.add_argument("--seconds", type=float, default=120)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        demo = Path(folder, "demo")
        write_demo(demo, arguments.sessions, arguments.seconds, arguments.seed)
        corpora = {"Simulated": demo} | {path.name: path for path in arguments.corpora}
        for part in PARTS:
            if not arguments.only or part.__name__ in arguments.only:
                part(corpora, Path(folder))


if __name__ == "__main__":
    main()
