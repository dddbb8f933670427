"""What the folders above each picture mean: its split, class, bag and domain."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import TypeAlias

from wsdg.data.readers.columns import plain, split_named
from wsdg.errors import SettingsError

Folders: TypeAlias = tuple[str, ...]

LAYOUTS = ("class", "class/bag", "domain/class", "class/domain", "domain/class/bag", "class/domain/bag")
_BAG_NAME = re.compile(
    r"(bag|batch|page|group|set|query|part|[bgpq])[ _-]*(\d+|[a-z])|[bgpq]?\d+", re.IGNORECASE
)
_DOMAIN_NAME = re.compile(
    "(photo|sketch|drawing|cartoon|clipart|painting|artpainting|real|realworld|quickdraw|infograph|synthetic"
    r"|amazon|dslr|webcam|caltech|google|bing|flickr|web|source|target|mnist|usps|svhn|domain.*)s?\d*"
)


def check_layout(layout: str) -> str:
    """Return the layout as ``LAYOUTS`` spells it; ``class/bag/image`` is ``class/bag``."""
    levels = str(layout).lower().replace(" ", "").strip("/").removesuffix("/image")
    if levels not in LAYOUTS:
        raise SettingsError(f"layout must be one of {', '.join(LAYOUTS)}, not {layout!r}.")
    return levels


def read_folders(
    names: Sequence[str], pictures: Collection[str], layout: str | None, classes: Collection[str] = ()
) -> tuple[dict[str, dict[str, str]], str]:
    """Return each file's roles, and the layout that was used.

    Only ``pictures``, the names that look like samples, have a say in the guess. ``classes`` are those of
    a training set, when the files are its separate test set. A file that lies outside the train and test
    folders, or above the class folders, gets no label.
    """
    folders = _below_shared({name: tuple(name.split("/")[:-1]) for name in names}, pictures, classes)
    level = _split_level([folders[name] for name in pictures])
    splits = dict.fromkeys(names, "")
    if level is not None:
        splits = {name: _split("".join(path[level : level + 1])) for name, path in folders.items()}
        pictures = [name for name in pictures if splits[name]]
        is_doubled = all(
            folders[name][level : level + 2].count(folders[name][level]) == 2 for name in pictures
        )
        end = level + 1 + is_doubled  # unpacking often makes train/train/cat
        inside = {name: path[:level] + path[end:] if splits[name] else () for name, path in folders.items()}
        folders = _below_shared(inside, pictures, classes, keep=1)
    training = [folders[name] for name in pictures if splits[name] in ("", "train")]
    testing = [folders[name] for name in pictures if splits[name] not in ("", "train")]
    if classes:
        layout = test_layout = _layout_for(training + testing, classes, layout)
    else:
        layout = layout or _guess(training, {path[0] for path in testing if len(path) == 1})
        test_layout = _layout_for(testing, _classes(training, layout), layout)
    roles = {}
    for name, split in splits.items():
        roles[name] = _roles(folders[name], layout if split in ("", "train") else test_layout)
        roles[name]["split"] = split
        if "bag" in roles[name]:
            roles[name]["bag"] = name.rpartition("/")[0]
    return roles, layout


def _below_shared(
    folders: dict[str, Folders], pictures: Collection[str], classes: Collection[str], keep: int = 0
) -> dict[str, Folders]:
    """Drop folders such as ``images/`` that hold every picture."""
    while pictures and all(len(folders[name]) > keep for name in pictures):
        tops = {folders[name][0] for name in pictures}
        if len(tops) > 1 or tops <= set(classes):
            break
        folders = {name: path[1:] if path and path[0] in tops else () for name, path in folders.items()}
    return folders


def _split(folder: str) -> str:
    """The split that ``Train``, ``test_set`` or ``val2017`` names; empty for any other folder."""
    return next(filter(None, map(split_named, [folder, *re.split(r"[\W_\d]+", folder)])), "")


def _split_level(paths: list[Folders]) -> int | None:
    """The depth of the train and test folders. ``train`` and ``test_tube`` may also be classes."""
    for level in range(3):
        names = {path[level] for path in paths if len(path) > level}
        found = set(map(_split, names))
        if "train" not in found or len(found - {""}) < 2:
            continue
        is_plain = len(set(map(split_named, names)) - {None}) > 1
        has_classes = any(len(path) > 1 and _split(path[0]) == "train" for path in paths)
        if "" not in found or (level == 0 and is_plain and has_classes):
            return level
    return None


def _guess(paths: list[Folders], test_classes: set[str]) -> str:
    depths = Counter(map(len, filter(None, paths)))
    depth = max(depths, key=lambda depth: (depths[depth], depth), default=1)
    if depth < 2:
        return "class"
    pairs = {path[:2] for path in paths if len(path) > 1}
    outer, inner = ({pair[level] for pair in pairs} for level in (0, 1))
    if len(inner) == 1:
        return "class"
    bags = "/bag" if depth > 2 else ""
    is_shared = len(pairs) >= 1.3 * len(inner)
    if test_classes & outer or test_classes & inner:
        class_is_outer = len(test_classes & outer) >= len(test_classes & inner)
    elif _are_domains(outer) != _are_domains(inner):
        class_is_outer = _are_domains(inner)
    else:
        class_is_outer = len(outer) > 1 and (not is_shared or all(map(_BAG_NAME.fullmatch, inner)))
    if not class_is_outer:
        return f"domain/class{bags}"
    return f"class/domain{bags}" if is_shared and _are_domains(inner) else "class/bag"


def _are_domains(names: set[str]) -> bool:
    return sum(bool(_DOMAIN_NAME.fullmatch(plain(name))) for name in names) >= len(names) / 2


def _classes(paths: list[Folders], layout: str) -> set[str]:
    return {_roles(path, layout)["label"] for path in set(paths)} - {""}


def _layout_for(test_paths: list[Folders], classes: Collection[str], preferred: str | None) -> str:
    """Test folders are often plainer than training folders: take the reading that finds the most classes."""
    options = [preferred or _guess(test_paths, set()), "class", "domain/class"]
    found = {layout: _classes(test_paths, layout) for layout in options}
    return max(options, key=lambda layout: (len(found[layout].intersection(classes)), bool(found[layout])))


def _roles(path: Folders, layout: str) -> dict[str, str]:
    levels = layout.replace("class", "label").split("/")
    return {"label": ""} | dict(zip(levels, path, strict=False))
