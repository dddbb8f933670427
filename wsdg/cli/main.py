"""The ``wsdg`` command: its arguments and help. A command imports its work once its outputs are checked."""

import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer, echo

from wsdg.cli.options import (
    Cluster,
    Columns,
    Data,
    DataOptions,
    Descriptions,
    Force,
    Jobs,
    Names,
    Seed,
    Seeds,
    Settings,
    reads_data,
)
from wsdg.cli.outputs import check_outputs
from wsdg.cli.terminal import note, working
from wsdg.support.errors import SettingsError, WSDGError
from wsdg.support.imports import without_collection
from wsdg.support.output import recording_outputs

cli = Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        echo(f"wsdg {version('wsdg')}")
        raise Exit


@cli.callback()
def _root(
    _: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Train image and video classifiers on noisy web data, and see what was learned."""


@cli.command()
def app(
    path: Annotated[
        str | None,
        Argument(
            metavar="[PATH]", help="Data or a project to open: a folder, a zip, a table or a .wsdgproj."
        ),
    ] = None,
    test: Annotated[str | None, Option(metavar="PATH", help="A separate test set for that data.")] = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="For its pictures and clips. [default: dinov2-small]")
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="0.0.0.0 opens it to the whole network, with no login.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535, metavar="N", help="The port to listen on.")] = 8501,
    users: Annotated[
        str,
        Option(
            metavar="one|many",
            envvar="WSDG_USERS",
            help="one: only you can reach the app (your own container). many: others can (behind a proxy).",
        ),
    ] = "auto",
) -> None:
    """Start the app."""
    with without_collection():
        from wsdg.cli.launch import launch

    launch(host, port, path, test, encoder, users)


@cli.command()
@reads_data
def inspect(
    source: DataOptions,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with every skip.")] = False,
) -> None:
    """Show what loads, what is skipped, and why."""
    from wsdg.cli.inspect import inspect_data

    with working():
        inspect_data(source, as_json)


@cli.command()
@reads_data
def train(
    source: DataOptions,
    out: Annotated[Path, Option(metavar="MODEL", help="The model file to write.")],
    method: Annotated[
        str, Option(metavar="NAME", help="auto, wsdg, wsdg-pi, lre-svm, svm, or any other in wsdg.METHODS.")
    ] = "auto",
    settings: Settings = None,
    names: Names = False,
    describe: Descriptions = None,
    samples: Annotated[Path | None, Option(metavar="CSV", help="Also write each sample's results.")] = None,
    report: Annotated[Path | None, Option(metavar="HTML", help="Also write a report with galleries.")] = None,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Train a model, and test it beside a tuned SVM."""
    check_outputs([out, samples, report], [source.data, source.test], force)
    from wsdg.cli.inputs import parse_settings
    from wsdg.cli.train import train_model
    from wsdg.training.plans import Plan

    plan = Plan(method, parse_settings(settings), seed=seed, names={} if names or describe else None)
    with working():
        train_model(source, plan, out, samples, report, describe or [])


@cli.command()
def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model file.")],
    data: Data,
    out: Annotated[
        Path | None, Option(metavar="CSV", help="The table to write: class, domain and scores.")
    ] = None,
    folder: Annotated[
        Path | None,
        Option(metavar="PATH", help="Copy the files into a folder for each class: a new folder, or a .zip."),
    ] = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="Only for a model that does not know its encoder.")
    ] = None,
    columns: Columns = None,
    cluster: Cluster = None,
    force: Force = False,
) -> None:
    """Classify pictures, clips or rows of features, labelled or not."""
    if out is None and folder is None:
        raise SettingsError("Say what to write: a table with --out CSV, or folders with --folder PATH.")
    check_outputs([out], [model, data], force, folder)
    from wsdg.cli.predict import predict_data

    with working():
        predict_data(model, DataOptions(data, encoder=encoder, columns=columns, cluster=cluster), out, folder)


@cli.command()
@reads_data
def clean(
    source: DataOptions,
    out: Annotated[Path, Option(metavar="CSV", help="The table to write: a verdict on each label.")],
    folder: Annotated[
        Path | None, Option(metavar="PATH", help="Also write a cleaned copy: a new folder, or a .zip.")
    ] = None,
    convert: Annotated[
        bool,
        Option("--convert", help="In the copy, write JPEG or PNG in place of formats that trainers skip."),
    ] = False,
    report: Annotated[
        Path | None, Option(metavar="HTML", help="Also write a report: what was dropped, why and by whom.")
    ] = None,
    names: Names = False,
    describe: Descriptions = None,
    cutoff: Annotated[
        float, Option(min=0, max=1, metavar="0..1", help="Suspect the labels below this quality.")
    ] = 0.5,
    relabel: Annotated[
        bool, Option(help="Move a suspect that looks like another class there, or else drop it too.")
    ] = True,
    drop: Annotated[
        list[str] | None,
        Option(metavar="copies,unusable", help="Also drop these. [default: only report them]"),
    ] = None,
    decisions: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE", help="Apply earlier decisions: a verdicts CSV or a project. The last file wins."
        ),
    ] = None,
    rename: Annotated[
        list[str] | None,
        Option(metavar="OLD=NEW", help="Rename a class before judging. Classes of one name are merged."),
    ] = None,
    drop_class: Annotated[
        list[str] | None, Option(metavar="CLASS", help="Leave out a whole class, also from the test set.")
    ] = None,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Find wrong labels, junk, copies and unusable pictures."""
    check_outputs([out, report], [source.data, source.test, *(decisions or ())], force, folder)
    if convert and folder is None:
        raise SettingsError("--convert changes the files of a cleaned copy. Name one with --folder.")
    from wsdg.cli.clean import clean_data, write_results

    options = {"names": names, "cutoff": cutoff, "relabel": relabel, "decisions": decisions, "seed": seed}
    with working():
        result = clean_data(
            source, describe or [], rename or [], drop_class or [], drop=",".join(drop or ()), **options
        )
        write_results(result, out, folder, report, convert)


@cli.command()
@reads_data
def compare(
    source: DataOptions,
    methods: Annotated[
        str | None, Option(metavar="A,B", help="The methods, besides the SVM. [default: auto,wsdg,lre-svm]")
    ] = None,
    preset: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The methods of a published table: table-1, table-3, table-4, table-5, "
            "poster-generalisation or poster-adaptation.",
        ),
    ] = None,
    sources: Annotated[
        list[str] | None, Option("--source", metavar="DOMAIN", help="Train on this domain. Repeatable.")
    ] = None,
    targets: Annotated[
        list[str] | None, Option("--target", metavar="DOMAIN", help="Test on this domain. Repeatable.")
    ] = None,
    leave_one_out: Annotated[bool, Option("--leave-one-out", help="Test on each domain in turn.")] = False,
    tune: Annotated[bool, Option("--tune", help="Choose settings on the training rows alone.")] = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Also write a .csv, .md or .tex file.")] = None,
    seeds: Seeds = 3,
    seed: Seed = 0,
    jobs: Jobs = None,
    force: Force = False,
) -> None:
    """Build the papers' tables on your data."""
    check_outputs([out], [source.data, source.test], force)
    from wsdg.cli import experiments as work
    from wsdg.cli.inputs import read_data
    from wsdg.experiments.compare import Comparison

    work.check_format(out)
    names = work.chosen_methods(methods, preset) or work.USUAL
    with working():
        dataset = read_data(source)
        splits = work.chosen_splits(dataset, sources, targets, leave_one_out)
        work.compare_methods(dataset, Comparison(names, seeds, splits, tune, seed), out, source.cluster, jobs)


@cli.command()
@reads_data
def sweep(
    source: DataOptions,
    over: Annotated[
        str,
        Option(
            metavar="NAME",
            help="What to vary: eta, C1, C2, n_domains, bag_size, C3, lam, lambda1, lambda2, top_k, C, "
            "noise or n_samples.",
        ),
    ] = "eta",
    values: Annotated[str | None, Option(metavar="X,Y", help="The values. [default: a usual grid]")] = None,
    methods: Annotated[
        str | None, Option(metavar="A,B", help="The methods, besides the SVM. [default: the setting's own]")
    ] = None,
    settings: Settings = None,
    out: Annotated[Path | None, Option(metavar="CSV", help="Also write every point.")] = None,
    seeds: Seeds = 3,
    seed: Seed = 0,
    jobs: Jobs = None,
    force: Force = False,
) -> None:
    """Measure accuracy against a setting, the noise or the data's size."""
    check_outputs([out], [source.data, source.test], force)
    from wsdg.cli.experiments import chosen_methods, sweep_variable
    from wsdg.cli.inputs import parse_numbers, parse_settings, read_data
    from wsdg.experiments.sweeps import Sweep

    plan = Sweep(over, chosen_methods(methods), parse_numbers(values), seeds, parse_settings(settings), seed)
    with working():
        sweep_variable(read_data(source), plan, out, source.cluster, jobs)


@cli.command()
def export(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model file.")],
    out: Annotated[Path, Option(metavar="ONNX", help="The file to write.")],
    force: Force = False,
) -> None:
    """Write a model as one ONNX file, from pixels to class probabilities."""
    check_outputs([out], [model], force)
    from wsdg.cli.export import export_model

    with working():
        export_model(model, out)


@cli.command()
def cache(clear: Annotated[bool, Option("--clear", help="Empty it first.")] = False) -> None:
    """Show where the cache of features is, and its size."""
    from wsdg.cli.cache import show_cache

    show_cache(clear)


def main() -> None:
    """Run the command line. What the user can put right ends in one message and exit status 1."""
    with recording_outputs() as written:
        try:
            cli(prog_name="wsdg")
            return
        except (WSDGError, OSError) as error:
            note(f"Error: {error}")
        except MemoryError:
            note("Error: The memory ran out. Use fewer samples, or a linear kernel.")
    for path in written:
        note(f"Wrote {path} before that, and it is complete.")
    sys.exit(1)
