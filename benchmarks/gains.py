"""Rebuild sample_data/gains.json: the maps and the ablation that the app shows at once on the demos."""

import argparse
import json
import time
from itertools import combinations

from wsdg.data.dataset import Dataset
from wsdg.data.demo import DEMOS, load_demo
from wsdg.experiments import ablation
from wsdg.experiments.maps import factors_of, gain_map
from wsdg.experiments.studies import FORMAT, SHIPPED, VERSION, Contrast, Study, as_row, run_study

PARTS = ("ablation", "wsdg", "wsdg-modern")


def contrasts(demo: Dataset, part: str) -> tuple[Contrast, ...]:
    """The ablation at each share of added noise, or every cell of every map of one method."""
    if part == "ablation":
        found = [ablation.contrasts_of(ablation.changes(demo, noise)) for noise in ablation.NOISES]
    else:
        found = [gain_map(demo, part, *pair).contrasts for pair in combinations(factors_of(demo), 2)]
    return tuple(dict.fromkeys(contrast for some in found for contrast in some))


def write(gains: dict[str, dict[str, list[float]]]) -> None:
    """A line for each gain, so that a change shows in a diff."""
    demos = (
        f'"{demo}": {{\n' + ",\n".join(json.dumps({key: rows[key]})[1:-1] for key in sorted(rows)) + "\n}"
        for demo, rows in gains.items()
    )
    head = f'{{"format": "{FORMAT}", "version": {VERSION}, "gains": {{\n'
    SHIPPED.write_text(head + ",\n".join(demos) + "\n}}\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, help="rebuild only these, and keep the rest")
    parser.add_argument("--jobs", type=int, help="the most cores to use")
    arguments = parser.parse_args()
    kept = json.loads(SHIPPED.read_text(encoding="utf-8"))["gains"] if arguments.parts else {}
    gains = {name: kept.get(name, {}) for name in DEMOS}
    for part in arguments.parts or PARTS:
        for name in DEMOS:
            demo, start = load_demo(name), time.process_time()
            result = run_study(demo, Study(contrasts(demo, part)), n_jobs=arguments.jobs, use_shipped=False)
            gains[name] |= {contrast.key: as_row(gain) for contrast, gain in result.gains.items()}
            write(gains)
            seconds = time.process_time() - start
            print(
                f"{name}, {part}: {len(result.gains)} gains, {seconds:.0f} s", *result.problems(), flush=True
            )


if __name__ == "__main__":
    main()
