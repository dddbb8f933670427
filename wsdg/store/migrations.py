"""Reading the earlier versions of the formats. The names here are those versions', whatever the code's are.

A field that a later version added has a default, and needs nothing here.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from wsdg.cleaning.review.decisions import Review, Source, Step, resolved
from wsdg.store.archive import Manifest
from wsdg.store.fingerprint import fingerprint
from wsdg.store.table import MODELS
from wsdg.store.workspace import Workspace
from wsdg.training.plans import Plan
from wsdg.training.runs import Run

# Version 1 also stored what the pages drew. These are the results that are read.
_RESULTS = {"Run", "Dataset", "Domains", "SweepResult", "ComparisonResult", *MODELS}
# These methods trained on the domains that were chosen on the Domains page.
_TOOK_DOMAINS = ("wsdg", "wsdg-sim2", "wsdg-pi")
# What Compare ran unless told otherwise.
_QUICK_METHODS = ("auto", "wsdg", "wsdg-sim1", "smil", "gong-ensemble")
_OLD = "version 1 "
# The setting in which projects of version 2, and saved work of version 1, kept the draw of a random check.
_DRAWN = "outliers.spot-check"


def models_from_1(manifest: Manifest) -> None:
    """Version 1 stored whatever was attached to a model."""
    for name, state in manifest["objects"]:
        if name in MODELS:
            for field in state.keys() - MODELS[name].fields:
                del state[field]
        if name == "AutoWSDG" and "classes_" in state:
            state["no_signal_"] = False


def project_from_1(manifest: Manifest) -> None:
    """The workspace was an object, and becomes the content itself."""
    models_from_1(manifest)
    objects = manifest["objects"]
    content = manifest["content"] = objects[manifest["content"]["object"]][1]
    _migrate_results(objects, whole=objects[content["dataset"]["object"]][1])
    results = {name: objects[tree["object"]][1] for name, tree in content["results"]["dict"]}
    content["results"] = {
        name: {"value": result["value"], "inputs": result["inputs"] and _OLD + result["inputs"]}
        for name, result in results.items()
        if _holds_result(result["value"], objects)
    }
    settings = dict(content["settings"]["dict"])
    if "train" in results and (method := settings.get("train.method")) in _TOOK_DOMAINS:
        chosen = _domain_params(settings).items()
        content["settings"]["dict"] += [[f"train.{method}.{name}", value] for name, value in chosen if value]


def _holds_result(tree: Any, objects: list[Any]) -> bool:
    parts = tree.get("tuple", [tree]) if isinstance(tree, dict) else []
    names = {objects[part["object"]][0] for part in parts if isinstance(part, dict) and "object" in part}
    return bool(names & _RESULTS)


def _migrate_results(objects: list[Any], whole: dict[str, Any]) -> None:
    objects.append(["SharedMedia", {}])
    for entry in objects:
        match entry:
            case "Dataset", {"media": dict()} as state if (
                state is not whole and state["media"] == whole["media"]
            ):
                state["media"] = {"object": len(objects) - 1}
            case "Run", {"accuracy": _, "svm_accuracy": _} as state:
                del state["accuracy"], state["svm_accuracy"]
            case "Point", {"trial": _} as state:
                state["plan"] = state.pop("trial")
            case "Trial", {"params": {"tuple": pairs}} as state:
                entry[0], state["params"] = "Plan", {"dict": pairs}


def _domain_params(settings: dict[str, Any]) -> dict[str, Any]:
    method, cap = settings.get("domains.method", "auto"), settings.get("domains.cap")
    cap = float(cap) if cap and method == "mmd" else None
    return {"n_domains": settings.get("domains.count", 2), "discovery": method, "cap": cap}


def renew_fingerprints(workspace: Workspace) -> None:
    """Find the inputs that each result of version 1 had, so that it is current if they are still in force."""
    data = workspace.dataset
    for name, result in workspace.results.items():
        if not result.inputs.startswith(_OLD):
            continue
        value, key = result.value, None
        if isinstance(value, Run):
            value, key = _run_and_key(value, result.inputs.removeprefix(_OLD), workspace)
        elif name in ("sweep", "comparison") and "data.as_loaded" not in workspace.results:
            key = data, getattr(value, name)  # it holds its own settings, and the bags were never changed
            if name == "comparison" and key[1].methods == ("svm", *_QUICK_METHODS):
                workspace.settings.setdefault("compare.methods-quick", list(_QUICK_METHODS))
        workspace.results[name] = replace(result, value=value, inputs=fingerprint(key))


def _run_and_key(run: Run, old_fingerprint: str, workspace: Workspace) -> tuple[Run, Any]:
    """Try the calls that the saved settings and decisions allow, as version 1 spelled them."""
    data, seed = workspace.dataset, workspace.seed
    no_decisions: dict[str, Any] = {}
    for domains, decisions in product(
        [{}, _domain_params(workspace.settings)], [no_decisions, workspace.review.decisions]
    ):
        choice = [b"wsdg.experiments.plans.DomainChoice", *domains.values()] if domains else None
        plan = [b"wsdg.experiments.plans.Plan", run.method, run.params, choice, seed]
        made = {
            sample: [b"wsdg.experiments.review.Decision", decision.action, decision.label]
            for sample, decision in decisions.items()
        }
        call = [b"wsdg.experiments.plans.run_plan", [data.digest.encode(), plan, made], {}]
        if hashlib.sha256(b"".join(part + b"\0" for part in _flat(call))).hexdigest() == old_fingerprint:
            today = Plan(run.method, run.params | domains, seed)
            return replace(run, params=dict(today.params)), (data, today, resolved(data, decisions))
    return run, None


def _flat(value: Any) -> Iterator[bytes]:
    if isinstance(value, dict):
        value = sorted(value.items(), key=lambda item: repr(item[0]))
    if isinstance(value, list | tuple):
        yield f"'[{len(value)}'".encode()
        for item in value:
            yield from _flat(item)
    else:
        yield value if isinstance(value, bytes) else ascii(value).encode()


def models_from_2(manifest: Manifest) -> None:
    """Every new field has a default."""


def project_from_2(manifest: Manifest) -> None:
    """A step was a dictionary of decisions, and becomes an object."""
    objects = manifest["objects"]
    for state in [state for name, state in objects if name == "Review" and "steps" in state]:
        first, steps = len(objects), state["steps"]["tuple"]
        objects += [["Step", {"decisions": step, "source": source_of(len(step["dict"]))}] for step in steps]
        state["steps"] = {"tuple": [{"object": place} for place in range(first, len(objects))]}


def source_of(n_decisions: int) -> Source:
    """Steps did not say who made them. A person made all, and one of several samples was made in bulk."""
    return "person" if n_decisions == 1 else "bulk"


def move_random_check(workspace: Workspace) -> None:
    """The draw of a random check was a setting. It becomes a step, before the first decision on it."""
    steps = workspace.review.steps
    if drawn := workspace.settings.pop(_DRAWN, None):
        place = next((at for at, step in enumerate(steps) if step.decisions.keys() & drawn), len(steps))
        workspace.review = Review((*steps[:place], Step(drawn=list(drawn)), *steps[place:]))
